"""A contest's rounds and schedule as a form's fields, such as `round.campus.contact` and `row.due-campus.date`.

The first round's deadline has the contest's own names: `deadline`, `deadline_time` and `deadline_zone`.
"""

import re
from typing import Any

from racecrawl.catalog import overlay
from racecrawl.catalog.overlay import Record, Timing
from racecrawl.items import MOMENT

PART_FIELDS = {
    "round": ("level", *MOMENT, "registration_url", "contact", "how_to_enter", "attachments", "removed"),
    "row": ("role", "start", "date", "time", "removed"),
}
_NAME = re.compile(r"(round|row)\.[a-z0-9-]{1,40}\.(\w+)")


def is_of_part(name: str) -> bool:
    return bool((match := _NAME.fullmatch(name)) and match[2] in PART_FIELDS[match[1]])


def part_of(name: str) -> str:
    """Such as `round.campus`. A field of the contest itself has none."""
    return name.rpartition(".")[0]


def field_of(name: str) -> str:
    return name.rpartition(".")[2]


class Timetable:
    def __init__(self, crawled: Record, edits: Record) -> None:
        self.timing, self._source = overlay.timing_of(crawled, edits), overlay.timing_of(crawled, {})
        self.parts, self.source_parts = _parts(self.timing), _parts(self._source)
        self._patches = {"round": overlay.round_patches(crawled, edits), "row": overlay.row_patches(crawled, edits)}

    def name(self, part: str, field: str) -> str:
        return field if field in MOMENT and part == f"round.{self.timing.first}" else f"{part}.{field}"

    def _in_full(self, name: str) -> str:
        return f"round.{self.timing.first}.{name}" if name in MOMENT else name

    def value(self, name: str, *, at_source: bool = False) -> Any:
        parts = self.source_parts if at_source else self.parts
        return getattr(parts.get(part_of(self._in_full(name))), field_of(name), None)

    def edit_behind(self, name: str) -> Any:
        """Of a field or a whole part. False where it follows the source."""
        kind, key, field = [*self._in_full(name).split("."), ""][:3]
        patch = self._patches[kind].get(key, {})
        if kind == "round" and field not in ("", "removed"):
            return patch.get(field, False)
        closed = self._patches["round"].get(self.timing.closes.get(key, ""), {}) if kind == "row" else {}
        return patch | {each: closed[each] for each in MOMENT if each in closed} or False

    def is_edited(self, name: str) -> bool:
        """Whether it could follow the source again. A blank over a blank is no edit to speak of."""
        if name.startswith("row."):
            return name in self.source_parts and bool(self._patches["row"].get(name.removeprefix("row.")))
        edit = self.edit_behind(name)
        is_sourced = part_of(self._in_full(name)) in self.source_parts
        return is_sourced and edit is not False and bool(edit or self.value(name, at_source=True))

    def removed(self, kind: str) -> dict[str, Any]:
        """The source's rounds or rows that the editor took out."""
        gone = [f"{kind}.{key}" for key, patch in self._patches[kind].items() if patch.get("removed")]
        return {part: self.source_parts[part] for part in gone if part in self.source_parts and part not in self.parts}


def _parts(timing: Timing) -> dict[str, Any]:
    rounds = {f"round.{key}": each for key, each in timing.rounds.items()}
    return rounds | {f"row.{key}": each for key, each in timing.schedule.items()}
