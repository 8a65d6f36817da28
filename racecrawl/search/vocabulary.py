"""The words that search knows: its word list, the labels of categories and levels, and the names of series."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.search.text import comparable

Fact = tuple[str, str | int]  # category, level, series or year, with its value
SeriesNames = tuple[tuple[int, tuple[str, ...]], ...]  # each id with all its names

_SEPARATOR = re.compile("[,，、;；|=]")
_PUNCTUATION = re.compile(r"[^\w+#]+")


@dataclass
class Meaning:
    equivalents: list[str] = field(default_factory=list)
    narrower: list[str] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    is_ignored: bool = False


def key_of(word: str) -> str:
    return comparable(_PUNCTUATION.sub(" ", comparable(fold(word)))).strip()


def _written(words: Iterable[str]) -> list[str]:
    return [each for word in words if (each := comparable(fold(word)).strip())]


def _headed(line: str) -> tuple[str, list[str]]:
    head, _, rest = fold(line).partition(":")
    return head.strip(), _written(_SEPARATOR.split(rest))


@lru_cache(maxsize=4)
def known_words(lexicon: Lexicon) -> dict[str, Meaning]:
    lists = lexicon.section("search")
    known: defaultdict[str, Meaning] = defaultdict(Meaning)
    for line in lists["equivalents"]:
        group = _written(_SEPARATOR.split(line))
        for word in group:
            known[key_of(word)].equivalents += group
    for head, words in map(_headed, lists["narrower"]):
        narrower = [each for word in words for each in (word, *known[key_of(word)].equivalents)]
        for word in {head, *known[key_of(head)].equivalents}:
            known[key_of(word)].narrower += narrower
    for name, lines in (("category", lists["categories"]), ("level", lists["levels"])):
        for value, words in map(_headed, lines):
            for word in words:
                known[key_of(word)].facts.append((name, value))
    for value, category in lexicon.section("categories").items():
        for label in (category["zh"], category["en"]):
            known[key_of(label)].facts.append(("category", value))
    for word in lists["words"]:
        known.setdefault(key_of(word), Meaning())
    for word in lists["ignored"]:
        known[key_of(word)].is_ignored = True
    return {word: meaning for word, meaning in known.items() if word}


@lru_cache(maxsize=4)
def known_series(series: SeriesNames) -> dict[str, Meaning]:
    known: defaultdict[str, Meaning] = defaultdict(Meaning)
    for series_id, names in series:
        written = _written(names)
        for name in filter(None, map(key_of, names)):
            known[name].equivalents += written
            known[name].facts.append(("series", series_id))
    return dict(known)
