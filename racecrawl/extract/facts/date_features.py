"""What the model sees of a date: its role and cues, its form, the words around it, and its standing among the rest."""

import re
from bisect import bisect_left
from collections import Counter
from datetime import date
from typing import NamedTuple

from racecrawl.extract.dates.resolve import Dated
from racecrawl.extract.facts.context import Context
from racecrawl.extract.facts.roles import ENTRY_ROLES, Role

_TOKEN = re.compile(r"[a-z]+|[一-鿿]|[:|]")
_NEAR = 8  # tokens
# Words are many and each is rare. At a smaller value, training holds their share closer to zero than the cues'.
_WORD_VALUE = 0.4
_DAYS_AHEAD = (-200, -2, 0, 240)
_AHEAD = ("long past", "already past", "the day of writing", "ahead", "far ahead")
_LONG_BEFORE = 270  # days
_DAYS_LONG = (3, 150)
_LENGTHS = ("a short period", "a period", "a long period")


class Standing(NamedTuple):
    day: date
    purpose: str
    is_marked: bool  # by a word about entering, and a sign that it ends something


def purpose_of(role: str) -> str:
    return "entering" if role in ENTRY_ROLES else role or "no role"


def own_features(dated: Dated, role: Role, purpose: str, cues: list[str]) -> list[str]:
    form = "a period" if dated.start else "one day"
    found = ["any date", purpose, f"{purpose}, {form}"]
    if role.name:
        found.append(f"{purpose_of(role.name)} by its {role.place}")
    for name in cues:
        found += [f"cue {name}", f"cue {name}, {purpose}"]
    if dated.start:
        found.append(f"length: {_LENGTHS[bisect_left(_DAYS_LONG, (dated.day - dated.start).days)]}, {purpose}")
    if dated.mention.is_doubtful:
        found.append("may be no date")
    if dated.mention.last.time:
        found.append("has a time")
    return found


def distance_feature(day: date, written: date | None) -> str:
    return _AHEAD[bisect_left(_DAYS_AHEAD, (day - written).days)] if written else "in an undated notice"


def word_features(context: Context, role: Role) -> dict[str, float]:
    """A word of English or two characters of Chinese, by where they stand."""
    before = _TOKEN.findall(context.clause_before[-64:])[-_NEAR:] or _TOKEN.findall(context.label)[-_NEAR:]
    after = _TOKEN.findall(context.clause_after[:64])[:_NEAR]
    found = [f"just before: {' '.join(before[-2:])}", f"just after: {' '.join(after[:1])}", f"role word: {role.word}"]
    found += [f"near: {word}" for tokens in (before, after) for word in _words(tokens)]
    if context.headings:
        found += [f"under: {word}" for word in _words(_TOKEN.findall(context.headings[0])[:_NEAR])]
    return dict.fromkeys(found, _WORD_VALUE)


def _words(tokens: list[str]) -> list[str]:
    pairs = zip(tokens, [*tokens[1:], ""], strict=False)
    return [one if "a" <= one < "{" else one + two for one, two in pairs if "a" <= one < "{" or min(one, two) >= "一"]


def standing_features(dates: list[Standing]) -> list[list[str]]:
    """A date that says little may be the deadline where nothing says more, and seldom is where something does."""
    marked = [each.day for each in dates if each.is_marked]
    has_entering = any(each.purpose == "entering" for each in dates)
    mentions = Counter(each.day for each in dates)
    first_marked, last_marked = min(marked, default=None), max(marked, default=None)
    found = []
    for day, purpose, is_marked in dates:
        if is_marked:
            own = ["marked", "the last that is marked" if day == last_marked else "a later one is marked"]
            own += ["an earlier one is marked"] * (day != first_marked)
        elif marked:
            own = ["another is marked", f"another is marked, {purpose}"]
        else:
            own = [f"none is marked, {purpose}" if has_entering else f"none is about entering, {purpose}"]
        own += ["long before the last that is marked"] * bool(last_marked and (last_marked - day).days > _LONG_BEFORE)
        found.append(own + ["the only day"] * (len(mentions) == 1) + ["said again"] * (mentions[day] > 1))
    return found
