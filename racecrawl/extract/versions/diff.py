"""What differs between two versions of a notice, for a person to read."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from racecrawl.extract.versions import is_same_picture
from racecrawl.extract.versions.digest import steady_link, steady_text
from racecrawl.items import Notice, to_record

# The others are shown as text, or only repeat or explain these.
_FIELDS = (
    *("title", "kind", "published", "deadline", "deadline_time", "deadline_zone", "organizers", "category"),
    *("eligibility", "level", "fee", "prize", "place", "contact", "registration_url", "flags", "images", "attachments"),
)
_MOST_ALIGNED = 2000  # lines; aligning more could take minutes, so they are shown as replaced whole


@dataclass
class FieldChange:
    name: str
    before: Any  # as in a record
    after: Any


@dataclass
class Passage:
    """Lines of the text that were replaced. Either side may be empty."""

    line: int  # where it begins in the newer text, from 1
    removed: list[str]
    added: list[str]


@dataclass
class Diff:
    fields: list[FieldChange]
    text: list[Passage]


def diff(old: Notice, new: Notice) -> Diff:
    """Counters, clocks, spacing and the signatures in addresses are left out."""
    changed = [name for name in _FIELDS if _differs(name, getattr(old, name), getattr(new, name))]
    fields = [FieldChange(name, to_record(getattr(old, name)), to_record(getattr(new, name))) for name in changed]
    return Diff(fields, _passages(old.text or "", new.text or ""))


def _differs(name: str, before: Any, after: Any) -> bool:
    if name == "images":
        return len(before) != len(after) or not all(map(is_same_picture, before, after))
    if name == "deadline_zone" and not before:  # an older reading left it out
        return False
    if name == "attachments":
        before, after = ([(steady_text(one.name), steady_link(one.url)) for one in each] for each in (before, after))
    return bool(before != after)


def _passages(old_text: str, new_text: str) -> list[Passage]:
    old, new = old_text.splitlines(), new_text.splitlines()
    before, after = [steady_text(line) for line in old], [steady_text(line) for line in new]
    head = _shared_start(before, after)
    tail = _shared_start(before[head:][::-1], after[head:][::-1])
    before, after = before[head : len(before) - tail], after[head : len(after) - tail]
    spans = [(0, len(before), 0, len(after))]
    if max(len(before), len(after)) <= _MOST_ALIGNED:
        spans = [each[1:] for each in SequenceMatcher(None, before, after).get_opcodes()]
    return [
        Passage(head + start + 1, old[head + old_start : head + old_stop], new[head + start : head + stop])
        for old_start, old_stop, start, stop in spans
        if "".join(before[old_start:old_stop]) != "".join(after[start:stop])
    ]


def _shared_start(one: list[str], other: list[str]) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
