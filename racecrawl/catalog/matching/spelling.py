"""Reduces a title or a name to the words that stay the same from year to year."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from racecrawl.catalog.matching.names import without_edition
from racecrawl.extract.lexicon import compile_words, fold

LONGEST = 200
_WORD = re.compile(r"[a-z0-9]+\+?|[^\W_a-z0-9]+\+?")
_HEAD = re.compile(r"(?:大奖|大|竞|比)赛")
# Titles drop and swap the conjunctions in a long name. The first of a word, as in 和平, is left alone.
_CONJUNCTION = re.compile(r"(?<=[一-鿿]{2})(?:[与及和暨](?=[一-鿿]{2}))")


@dataclass(frozen=True)
class Spelling:
    text: str  # folded, with no edition, year, mark or space, and with 赛 for 大赛, 竞赛 and 比赛
    breaks: frozenset[int]  # where a word is known to begin or end


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "series_words.toml").read_text(encoding="utf-8"))


@cache
def words(name: str, template: str = "{}") -> re.Pattern[str]:
    return compile_words(_lists()[name], template)


@lru_cache(maxsize=256)
def spell(title: str) -> Spelling:
    text = without_edition(fold(title[:LONGEST]))
    for spelling, usual in _lists()["same"].items():
        text = text.replace(spelling, usual)
    text = _CONJUNCTION.sub(" ", _HEAD.sub(" 赛", re.sub(r" \+", "+", text)))
    parts, breaks = _WORD.findall(text), [0]
    for part in parts:
        breaks.append(breaks[-1] + len(part))
    return Spelling("".join(parts), frozenset(breaks))
