"""Who did what. One step of a person may be several rows, one for each contest, which share a batch."""

from collections.abc import Collection
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, Row, select

from racecrawl.store.sql import utc_now
from racecrawl.store.tables import actions


def record_action(connection: Connection, user: str, verb: str, *entries: dict[str, Any]) -> str:
    """An entry has a `subject`, and may have a `race_id`, a `detail`, and a `before` to undo it by."""
    batch = uuid4().hex
    record_each(connection, user, verb, [{"batch": batch} | entry for entry in entries])
    return batch


def record_each(connection: Connection, user: str, verb: str, entries: Collection[dict[str, Any]]) -> None:
    """Each is a step of its own, unless it names a `batch`."""
    blank = {"race_id": None, "detail": None, "before": None}
    common = blank | {"user": user, "verb": verb, "done_at": utc_now(), "is_undone": False}
    if entries:
        connection.execute(actions.insert(), [common | {"batch": uuid4().hex} | entry for entry in entries])


def batch_rows(connection: Connection, *batches: str) -> list[Row[Any]]:
    return list(connection.execute(select(actions).where(actions.c.batch.in_(batches)).order_by(actions.c.id)))


def later_action(connection: Connection, rows: list[Row[Any]]) -> Row[Any] | None:
    """One that changed a contest of this batch, and still stands."""
    query = select(actions).where(actions.c.race_id.in_([row.race_id for row in rows]), actions.c.id > rows[-1].id)
    return next((row for row in connection.execute(query.where(~actions.c.is_undone)).all() if row.before), None)


def standing_actions(connection: Connection, verbs: Collection[str]) -> list[Row[Any]]:
    """Those that have not been undone, oldest first."""
    query = select(*actions.c["batch", "verb", "race_id", "detail"]).where(actions.c.verb.in_(verbs))
    return list(connection.execute(query.where(~actions.c.is_undone).order_by(actions.c.id)))


def merge_actions(connection: Connection, race_ids: Collection[int]) -> list[Row[Any]]:
    """All rows of the merges that these contests took part in, and that still stand. The latest first."""
    own = select(actions.c.batch).where(actions.c.race_id.in_(race_ids), actions.c.verb == "merge")
    return batch_rows(connection, *set(connection.scalars(own.where(~actions.c.is_undone))))[::-1]


def mark_undone(connection: Connection, batch: str) -> None:
    connection.execute(actions.update().where(actions.c.batch == batch).values(is_undone=True))


def recent_actions(
    connection: Connection, *, race_id: int | None = None, offset: int = 0, limit: int = 50
) -> list[Row[Any]]:
    """One row of each batch, the latest first."""
    other = actions.alias()
    is_first = ~select(other.c.id).where(other.c.batch == actions.c.batch, other.c.id < actions.c.id).exists()
    query = select(actions).where(actions.c.race_id == race_id if race_id else is_first).order_by(actions.c.id.desc())
    return list(connection.execute(query.offset(offset).limit(limit)))


def all_actions(connection: Connection, race_id: int | None, offset: int, limit: int) -> list[Row[Any]]:
    """Every row of each batch, the latest first."""
    query = select(actions).where(*([actions.c.race_id == race_id] if race_id else [])).order_by(actions.c.id.desc())
    return list(connection.execute(query.offset(offset).limit(limit)))
