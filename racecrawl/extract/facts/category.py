"""Which field a contest belongs to. A learnt model weighs each category's listed words, and the text's own."""

import math
import re
from functools import lru_cache

from racecrawl.extract.facts.ngrams import opening, title_words, weighed, words_of
from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.model import Features, probabilities
from racecrawl.extract.search import WordSearch

_BODY_READ = 1500
_WORDS_READ = 150
_LISTED, _TITLE, _BODY = 2.0, 1.5, 2.0
_ENOUGH = 30  # per cent
# With no listed word, a lesser chance tells only which category the labels had most of.
_ENOUGH_UNLISTED = 0.7
# Who holds it says little: a college of engineering also holds singing contests.
_INSTITUTION = re.compile(r"(?:(?![办展于加织])[\u4e00-\u9fff]){2,10}?(?:大学(?!生)|学院|学校|研究院|图书馆)")


def category_labels(lexicon: Lexicon) -> dict[str, tuple[str, str]]:
    """Each category's Chinese and English label, an operator's own included."""
    return {key: (each["zh"], each["en"]) for key, each in lexicon.section("categories").items()}


@lru_cache(maxsize=16)
def _patterns(lexicon: Lexicon) -> list[tuple[str, str, WordSearch]]:
    categories = lexicon.section("categories").items()
    return [(key, level, WordSearch(each.get(level, ()))) for key, each in categories for level in ("words", "hints")]


def category_evidence(title: str, body: str, lexicon: Lexicon) -> tuple[Features, dict[str, dict[str, float]]]:
    """The text's words, and how each category's lists match. Those weigh alike for all, an operator's included."""
    title, body = _INSTITUTION.sub("", title[:200]), body[: _BODY_READ * (2 if body[:200].isascii() else 1)]
    listed: dict[str, dict[str, float]] = {key: {} for key in lexicon.section("categories")}
    ends: dict[str, int] = {}
    for key, level, pattern in _patterns(lexicon):
        if end := max((match.end() for match in pattern.finditer(title)), default=0):
            listed[key][f"{level} in title"] = _LISTED
            if level == "words":
                ends[key] = end
        if in_body := [match[0] for match in pattern.finditer(body)]:
            listed[key][f"{level} in body"] = _LISTED * math.log1p(len(in_body) * len(set(in_body)) ** 0.5)
    if ends:  # a Chinese name ends with what the thing is
        listed[max(ends, key=ends.__getitem__)]["last of the words in title"] = _LISTED
    words = weighed(title_words(title), _TITLE, "title ") | weighed(words_of(opening(body, _WORDS_READ)), _BODY)
    if not any(name.startswith("words") for each in listed.values() for name in each):
        words["no listed word"] = _LISTED
    return words, listed


def score_categories(title: str, body: str, lexicon: Lexicon) -> dict[str, float]:
    """Takes folded text, and gives each category's chance in per cent."""
    words, listed = category_evidence(title, body, lexicon)
    model = lexicon.model("category")
    by_words = zip(listed.values(), model.scores(words, listed), strict=True)
    chances = probabilities([model.score(each) + score if each else score for each, score in by_words])
    if not any(listed.values()) and max(chances) < _ENOUGH_UNLISTED:
        return {}
    return {key: round(100 * chance, 1) for key, chance in zip(listed, chances, strict=True)}


def best_category(scores: dict[str, float]) -> str:
    best = max(scores, key=scores.__getitem__, default="other")
    return best if scores.get(best, 0) >= _ENOUGH else "other"
