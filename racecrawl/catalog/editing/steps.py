"""One step of an editor: it changes contests under the lock, and records who did it and how to undo it."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from datetime import date
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.contests import refresh
from racecrawl.catalog.editing.changes import logged_values
from racecrawl.items import InputError, to_record
from racecrawl.store.actions import record_action
from racecrawl.store.browse import LIVE
from racecrawl.store.contests import (
    assign_notices,
    contest_rows,
    lock_catalog,
    membership,
    readings_of,
    update_contests,
)
from racecrawl.store.sql import utc_now

MAX_AT_ONCE = 500
_UNDONE = ("status", "edits", "merged_into", "anchor_id", "published_at")


class ReviewError(InputError):
    """Its message is a fixed sentence, so that the desk can translate it."""

    subject = ""  # the contest that it is about, where a step has several


@dataclass
class Step:
    rows: dict[int, Row[Any]]  # as they were
    changes: dict[int, dict[str, Any]] = field(default_factory=dict)
    moves: dict[int, int | None] = field(default_factory=dict)  # each notice's new contest
    added: int | None = None
    detail: dict[str, Any] | None = None
    batch: str = ""
    _: KW_ONLY
    judged: Collection[str] | None = None  # the fields that the editor decided; none if nothing was read


@contextmanager
def taking_step(
    connection: Connection, user: str, verb: str, ids: Collection[int], allowed: Collection[str] = LIVE
) -> Iterator[Step]:
    if len(ids) > MAX_AT_ONCE:
        raise ReviewError("Choose at most 500 contests at a time.")
    lock_catalog(connection)
    step = Step(contest_rows(connection, ids))
    if len(step.rows) < len(set(ids)) or any(row.status not in allowed for row in step.rows.values()):
        raise ReviewError("That contest has been deleted or merged meanwhile.")
    yield step
    before = {race_id: {name: to_record(getattr(row, name)) for name in _UNDONE} for race_id, row in step.rows.items()}
    for race_id, row in step.rows.items():
        if row.status == "published" and (verb != "edit" or row.held):
            before[race_id] |= {name: getattr(row, name) for name in ("crawled", "reviewed", "held")}
    if step.added and step.added not in before:  # undone, it leaves a tombstone, since its id may have been public
        before[step.added] = {"status": "deleted"}
    homes = {str(key): home for key, home in membership(connection, ids=step.moves).items()}
    assign_notices(connection, step.moves)
    changes = {race_id: step.changes.get(race_id, {}) for race_id in before}
    write_curated(connection, changes)
    refresh(connection, changes, by_editor=True, accepted=changes if verb in ("publish", "publish_sure") else ())
    entries = [
        {"race_id": key, "subject": row.title, "before": [before[key], homes]}
        | {"detail": _detail(connection, step, verb, row) | _values(connection, step, verb, row) or None}
        for key, row in contest_rows(connection, before).items()
    ]
    step.batch = record_action(connection, user, verb, *entries)


def _detail(connection: Connection, step: Step, verb: str, row: Row[Any]) -> dict[str, Any]:
    """With what the editor saw, for `catalog.labels`: a crawl or `reextract` may change the contest later."""
    if step.judged is None:
        return step.detail or {}
    if verb == "edit":
        fields = {name: row.edits[name] for name in step.judged}
    else:  # a blank that was left may only have been too much trouble to fill
        fields = {name: row.crawled[name] for name in step.judged if row.crawled.get(name) and name not in row.edits}
    is_kind_in_doubt = "kind" in row.crawled.get("doubts", ()) and row.closes_on >= date.today()
    revisions = row.crawled.get("revisions", {})
    seen = {"revisions": revisions, "readings": readings_of(connection, revisions), "fields": fields}
    return {**(step.detail or {}), "seen": seen | {"is_kind_in_doubt": is_kind_in_doubt}}


def _values(connection: Connection, step: Step, verb: str, row: Row[Any]) -> dict[str, Any]:
    old = step.rows.get(row.id)
    is_accepted = verb == "publish" and bool(old and old.held)
    if not old or old.status == "merged" or not (is_accepted or old.edits != row.edits):
        return {}
    return {"values": logged_values(connection, old, row, is_accepted=is_accepted)}


def write_curated(connection: Connection, changes: Mapping[int, dict[str, Any]]) -> None:
    for race_id, values in changes.items():
        update_contests(connection, {race_id: {**values, "is_curated": True, "updated_at": utc_now()}})
