"""How sure the reader is of a contest, from how sure it is of the contest's notices. No database or clock."""

from datetime import date
from typing import Any

from racecrawl.extract.doubts import DOUBTS
from racecrawl.items import MOMENT, Notice

# These tell of our reading, and not of the contest.
CERTAINTY = ("contest_probability", "is_sure", "doubts", "second_reading")
CONTEST_DOUBTS = {**DOUBTS, "disagree": "Its notices give different deadlines."}
_NOT_OF_THE_DEADLINE = ("kind", "unread")


def certainty_of(calls: list[Notice], deadline: date | None) -> dict[str, Any]:
    """The lead comes first. One sure call is enough, unless another gives another day or time."""
    givers = [each for each in calls if each.deadline == deadline] or calls
    best = min(givers, key=lambda each: (not each.is_sure, each.contest_probability is None, len(each.doubts)))
    dated = [each for each in calls if each.deadline]
    disagree = any(len({getattr(each, name) for each in dated} - {None}) > 1 for name in MOMENT)
    known = [each.contest_probability for each in calls if each.contest_probability is not None]
    return {
        "contest_probability": max(known, default=None),
        "is_sure": best.is_sure and not disagree,
        "doubts": ["disagree"] * disagree + best.doubts,
    }


def beside_the_deadline(doubts: list[str]) -> list[str]:
    """Those that remain once an editor has set the deadline."""
    return [each for each in doubts if each in _NOT_OF_THE_DEADLINE]


def substance(crawled: dict[str, Any]) -> dict[str, Any]:
    """What the notices say. A blank field and one that an earlier release did not have are the same."""
    return {name: value for name, value in crawled.items() if value and name not in (*CERTAINTY, "notices")}
