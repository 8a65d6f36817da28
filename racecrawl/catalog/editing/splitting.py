"""What a split gives back. A merged contest keeps its row, and the log of actions tells whose edit each one was."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.editing.merging import Edits, by_field, joined, merged_edits
from racecrawl.store.actions import merge_actions
from racecrawl.store.contests import merged_contests


@dataclass
class Parting:
    revived: int  # the merged contest that lives again
    notice_ids: set[int]  # those that it gets
    changes: dict[int, dict[str, Any]]


class Family:
    """A contest, and all that have been merged into it or into those."""

    def __init__(self, connection: Connection, row: Row[Any]) -> None:
        self.head, self.rows = row, {row.id: row}  # the nearest first
        parents = [row.id]
        while found := [each for each in merged_contests(connection, parents) if each.id not in self.rows]:
            self.rows |= {each.id: each for each in found}
            parents = [each.id for each in found]
        self._merges: dict[str, dict[int, Row[Any]]] = {}  # the latest first
        for action in merge_actions(connection, self.rows) if len(self.rows) > 1 else ():
            self._merges.setdefault(action.batch, {})[action.race_id] = action

    def part(self, leaving: set[int], staying: set[int]) -> Parting | None:
        """None if no merged contest began with any of these notices. The head keeps the notice that it began with."""
        if self.head.anchor_id in leaving and self._begun_with(staying):
            leaving = staying
        if not (going := self._begun_with(leaving)):
            return None
        for key, row in self.rows.items():  # a typed one stays with the contest that it was merged into
            if not row.anchor_id and row.merged_into in going:
                going.append(key)
        sides = [going, [key for key in self.rows if key not in going]]
        changes: dict[int, dict[str, Any]] = {}
        for side, other in (sides, sides[::-1]):
            for key in side:
                changes[key] = {"edits": self._edits_without(key, side, other)}
                if self.rows[key].merged_into in other:
                    changes[key]["merged_into"] = side[0]
        kept = by_field(changes[self.head.id]["edits"])
        taken = joined(part for name, part in by_field(self.head.edits).items() if kept.get(name) != part)
        edits = merged_edits({self.head.id: taken} | {key: changes[key]["edits"] for key in going}, {})
        changes[going[0]] = {"edits": edits, "merged_into": None, **self._former_state(going[0])}
        return Parting(going[0], leaving, changes)

    def _begun_with(self, notice_ids: set[int]) -> list[int]:
        return [key for key, row in self.rows.items() if row.anchor_id in notice_ids and key != self.head.id]

    def _former_state(self, race_id: int) -> dict[str, Any]:
        """One that was public returns as it was then, unless the contest has left the site meanwhile."""
        before: dict[str, Any] = next(
            (each[race_id].before[0] for each in self._merges.values() if race_id in each), {}
        )
        if self.head.status != "published" or before.get("status") != "published" or "crawled" not in before:
            return {"status": "new"}
        public = {"edits": before["edits"], **(before["held"] or before["crawled"])}
        return {"status": "published", "crawled": before["crawled"], "held": public, "reviewed": public}

    def _edits_without(self, race_id: int, side: Collection[int], other: Collection[int]) -> dict[str, Any]:
        kept = []
        for name, part in by_field(self.rows[race_id].edits).items():
            layers = list(self._layers(race_id, name, part))
            is_theirs = layers[0][1] in other
            kept.append(next((each for each, owner in layers if owner in side), {}) if is_theirs else part)
        return joined(kept)

    def _layers(self, race_id: int, name: str, part: Edits, until: int | None = None) -> Iterator[tuple[Edits, int]]:
        """A field's edit with the contest on which it was made, and then each that a merge had replaced."""
        for actions in self._merges.values():
            own = actions.get(race_id)
            if not (part and own and own.detail["into"] == race_id) or (until and own.id >= until):
                continue
            before = {key: by_field(each.before[0]["edits"]).get(name, {}) for key, each in actions.items()}
            if part != before[race_id] and part in before.values():
                for lender in (key for key, each in before.items() if each == part):
                    yield next(self._layers(lender, name, part, actions[lender].id))
                part = before[race_id]
        yield part, race_id
