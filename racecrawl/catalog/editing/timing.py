"""Turns changes to the deadline, the rounds and the schedule into the edits that overlay.py reads."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from racecrawl.catalog import overlay
from racecrawl.catalog.overlay import BASIS, TIMING, Patches, Record, Timing, due_key
from racecrawl.extract.facts.roles import ENTRY_ROLES
from racecrawl.items import MOMENT, to_record

MAX_ROWS = 60
ROW_MOMENT = {"date": "deadline", "time": "deadline_time"}
PROBLEMS = {
    "differs": "The form gives this deadline twice, with different values.",
    "no_day": "Give its day, or take the row out.",
    "backwards": "It begins after it ends.",
    "no_level": "Say which round it is.",
    "same_level": "Another round has this level.",
    "no_round": "Leave at least one round.",
    "long": "A schedule has at most 60 rows.",
}


class Revision:
    """Its changes are named as the form's fields: `deadline`, `round.campus.contact`, `row.due-campus.date`."""

    def __init__(self, crawled: Record, edits: Record) -> None:
        self._crawled, self._edits = crawled, edits
        self._source = overlay.source_rounds(crawled)
        self._before = overlay.timing_of(crawled, edits)
        self._rounds, self._rows = overlay.round_patches(crawled, edits), overlay.row_patches(crawled, edits)
        self._moments: Patches = {}  # those that this form sets, by round
        self._removed: set[str] = set()  # the rounds that it takes out
        self.problems: dict[str, str] = {}

    def follow_source(self, name: str) -> None:
        kind, _, key = name.partition(".")
        if name in MOMENT:
            kind, key = "round", f"{self._before.first}.{name}"
        key, _, field = key.partition(".")
        if kind == "round" and field:
            self._release(key, MOMENT if field == "deadline" else (field,))
        elif kind == "round":
            self._release(key, MOMENT)
            self._rounds.pop(key, None)
        elif kind == "row":
            self._rows.pop(key, None)
            if stage := self._before.closes.get(key) or key.partition("due-")[2]:
                self._release(stage, MOMENT)

    def _release(self, key: str, names: tuple[str, ...]) -> None:
        for name in names:
            self._rounds.get(key, {}).pop(name, None)
        if "deadline" in names:
            for mark in ("moves", "removed", "date", "time", "evidence"):
                self._rows.get(due_key(key), {}).pop(mark, None)

    def change(self, values: Mapping[str, Any]) -> None:
        """A round or row that the contest lacks comes with all its fields."""
        parts: dict[str, Patches] = {"round": {}, "row": {}}
        for name, value in to_record(dict(values)).items():
            if name in MOMENT:
                self._set_moment(self._before.first, name, value, name)
            else:
                kind, key, field = name.split(".")
                parts[kind].setdefault(key, {})[field] = value
        for key, patch in parts["round"].items():
            self._change_round(key, patch)
        moved = [key for key, patch in parts["row"].items() if self._change_row(key, patch)]
        for key, moment in self._moments.items():
            self._move(key, moment)
        for key, stage in self._before.closes.items():
            # Another row stands on the deadline's day, but the editor did not choose that one.
            taker = next((row for row, each in self._timing().closes.items() if each == stage), key)
            is_chosen = "deadline" in self._moments.get(stage, ()) and taker in self._before.schedule
            is_removed = self._rows.get(key, {}).get("removed")
            if key == due_key(stage) != taker and (key in moved or not is_chosen) and not is_removed:
                self._rows.setdefault(key, {})["moves"] = True
        self._check(parts)

    def _set_moment(self, key: str, name: str, value: Any, field: str) -> None:
        if self._moments.setdefault(key, {}).setdefault(name, value) != value:
            self.problems[field] = PROBLEMS["differs"]

    def _change_round(self, key: str, patch: dict[str, Any]) -> None:
        typed = key
        if patch.pop("removed", False):
            self._rounds[key] = {"removed": True} if key in self._source else {}
            self._removed.add(key)
            patch.clear()
            return
        if key.startswith("new-"):  # under the key that it would have, were the source to announce it
            key = overlay.key_of_level(patch.get("level"))
            key = _unused(self._rounds) if key in self._source or self._rounds.get(key) else key
        if typed not in self._before.rounds:
            self._rounds[key] = {name: value for name, value in patch.items() if value}
            return
        for name, value in patch.items():
            if name in MOMENT:
                self._set_moment(key, name, value, f"round.{key}.{name}")
            else:
                self._rounds.setdefault(key, {})[name] = value

    def _change_row(self, key: str, patch: dict[str, Any]) -> bool:
        """Returns whether it moved the row that is keyed by its round."""
        old, stage = to_record(self._before.schedule.get(key)), self._before.closes.get(key)
        if patch.pop("removed", False):
            self._rows[key] = {} if key.startswith("added-") else {"removed": True}
            if stage:
                self._moments[stage] = self._next_closing(key, stage) | self._moments.get(stage, {})
            return False
        row = {"evidence": "", **(old or {}), **patch}
        if not row.get("date"):
            self.problems.setdefault(f"row.{key}.date", PROBLEMS["no_day"])
            return False
        if row.get("start") and row["start"] > row["date"] and (not stage or "start" in patch):
            self.problems[f"row.{key}.start"] = PROBLEMS["backwards"]
        for field in ROW_MOMENT.keys() & patch.keys() if stage else ():
            self._set_moment(str(stage), ROW_MOMENT[field], patch[field], f"row.{key}.{field}")
        if stage and key == due_key(stage):
            self._rows.setdefault(key, {}).update({name: patch[name] for name in patch.keys() - ROW_MOMENT})
            return "date" in patch
        row |= {"role": row.get("role") or "other"} | ({"evidence": ""} if patch.keys() - {"role"} else {})
        self._rows[_unused(self._rows) if not old and key.startswith(("new-", "due-")) else key] = row
        first = self._before.first
        if row["role"] in ENTRY_ROLES and len(self._before.rounds) == 1 and not self._before.rounds[first].deadline:
            known = self._moments.setdefault(first, {})  # a contest that had no deadline has one now
            known |= {"deadline": row["date"], "deadline_time": row.get("time")} | known
        return False

    def _next_closing(self, removed: str, stage: str) -> dict[str, Any]:
        """Where there are several rounds, only a round's own row is known to concern it."""
        others = {key: row for key, row in self._before.schedule.items() if key != removed and row.role in ENTRY_ROLES}
        if rows := [row for key, row in others.items() if len(self._before.rounds) == 1 or key == due_key(stage)]:
            return {"deadline": to_record(rows[0].date), "deadline_time": rows[0].time}
        return {"deadline": None, "deadline_time": None}

    def _move(self, key: str, moment: dict[str, Any]) -> None:
        if key in self._removed:
            return
        patch, stage = self._rounds.setdefault(key, {}), self._before.rounds[key]
        patch |= moment
        if "deadline" not in moment:
            return
        for name in MOMENT[1:]:  # the editor saw the time and the zone, and left them
            patch.setdefault(name, getattr(stage, name) if moment["deadline"] else None)
        own = due_key(key)
        self._rows.get(own, {}).pop("moves", None)
        was, now = self._before.schedule.get(own), self._timing()
        left = now.schedule.get(own)
        if not moment["deadline"] and was and key in self._source:
            self._rows.setdefault(own, {})["removed"] = True  # or it would return beside a later deadline
        if was and left and own in self._before.closes and own not in now.closes and left != was:
            # It is no longer the deadline, but keeps what the editor had corrected.
            kept = {name: to_record(getattr(was, name)) for name in ("date", "time", "evidence")}
            self._rows.setdefault(own, {}).update(kept)
        # A row that the editor chose as the deadline goes with it, unless yet another has been chosen.
        chosen = next((row for row, each in self._before.closes.items() if each == key and row != own), None)
        if not chosen or self._rows.get(chosen, {}).get("removed") or chosen not in self._timing().schedule:
            return
        if not moment["deadline"]:
            self._rows[chosen] = {} if chosen.startswith("added-") else {"removed": True}
        elif moment["deadline"] not in to_record([self._source.get(key, stage).deadline, was and was.date]) and (
            self._timing().closes.get(own) == key
        ):
            row = to_record(self._timing().schedule[chosen])
            self._rows[chosen] = row | {"date": moment["deadline"], "evidence": ""}

    def _check(self, parts: dict[str, Patches]) -> None:
        timing = self._timing()
        levels = [each.level for each in timing.rounds.values()]
        for key, patch in parts["round"].items():
            if ("level" in patch or key not in self._before.rounds) and patch:
                if not patch.get("level"):
                    self.problems[f"round.{key}.level"] = PROBLEMS["no_level"]
                elif levels.count(patch["level"]) > 1:
                    self.problems[f"round.{key}.level"] = PROBLEMS["same_level"]
        if all(self._rounds.get(key, {}).get("removed") for key in timing.rounds):
            self.problems["rounds"] = PROBLEMS["no_round"]
        if parts["row"] and len(timing.schedule) > MAX_ROWS:
            self.problems["schedule"] = PROBLEMS["long"]

    def _timing(self) -> Timing:
        return overlay.timing_of(self._crawled, self.edits())

    def edits(self) -> dict[str, Any]:
        """All the contest's edits. Where the source has one round, its deadline is stored as the contest's own."""
        edits = {name: value for name, value in self._edits.items() if name not in TIMING}
        rounds = {key: dict(patch) for key, patch in self._rounds.items()}
        if len(self._source) == 1:
            [(key, stage)] = self._source.items()
            own = {name: rounds[key].pop(name) for name in MOMENT if name in rounds.get(key, ())}
            follows = [name for name in MOMENT if name not in own and "deadline" in own]
            edits |= {name: value for name, value in own.items() if value or name == "deadline" or getattr(stage, name)}
            if edits.keys() & MOMENT and self._crawled.get("lead_id"):
                edits[BASIS] = {"round": key, "follows": follows}
        return edits | _kept("rounds", rounds) | _kept("schedule", self._rows)


def _kept(name: str, patches: Patches) -> dict[str, Patches]:
    kept = {key: patch for key, patch in patches.items() if patch}
    return {name: kept} if kept else {}


def _unused(patches: Patches) -> str:
    return next(key for number in count(1) if (key := f"added-{number}") not in patches)
