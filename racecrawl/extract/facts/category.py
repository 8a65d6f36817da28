"""Which field a contest belongs to."""

import math
import re
from functools import cache

from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.search import WordSearch

_BODY_READ = 1500
_IN_TITLE = {"words": 10.0, "hints": 3.0}
_IN_BODY = {"words": 1.5, "hints": 0.4}
_ENOUGH = 2.0
# Who holds it says little: a college of engineering also holds singing contests.
_INSTITUTION = re.compile(r"(?:(?![办展于加织])[\u4e00-\u9fff]){2,10}?(?:大学(?!生)|学院|学校|研究院|图书馆)")


def category_labels(lexicon: Lexicon) -> dict[str, tuple[str, str]]:
    """Each category's Chinese and English label, an operator's own included."""
    return {key: (each["zh"], each["en"]) for key, each in lexicon.section("categories").items()}


@cache
def _patterns(lexicon: Lexicon) -> list[tuple[str, str, WordSearch]]:
    categories = lexicon.section("categories").items()
    return [(key, level, WordSearch(each.get(level, ()))) for key, each in categories for level in _IN_TITLE]


def score_categories(title: str, body: str, lexicon: Lexicon) -> dict[str, float]:
    """Takes folded text. A Chinese name ends with what the thing is, so later words in the title weigh more."""
    title, body = _INSTITUTION.sub("", title[:200]), body[: _BODY_READ * (2 if body[:200].isascii() else 1)]
    scores: dict[str, float] = {}
    for key, level, pattern in _patterns(lexicon):
        in_title = max((1 + 0.5 * match.end() / len(title) for match in pattern.finditer(title)), default=0)
        in_body = [match[0] for match in pattern.finditer(body)]
        score = _IN_TITLE[level] * in_title + _IN_BODY[level] * math.log2(1 + len(in_body) * len(set(in_body)) ** 0.5)
        if score:
            scores[key] = round(scores.get(key, 0) + score, 1)
    return scores


def best_category(scores: dict[str, float]) -> str:
    best = max(scores, key=scores.__getitem__, default="other")
    return best if scores.get(best, 0) >= _ENOUGH else "other"
