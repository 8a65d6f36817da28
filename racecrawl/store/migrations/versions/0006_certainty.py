"""Lists can be ordered by how sure the reader is, and a decision remembers what the editor saw."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_BATCH = 500
_NOTICES = sa.table("notices", *map(sa.column, ("id", "kind", "deadline", "category")), sa.column("details", sa.JSON))
_REVISIONS = sa.table("revisions", sa.column("notice_id"), sa.column("revision"), sa.column("record", sa.JSON))


def upgrade() -> None:
    connection = op.get_bind()
    inspector = sa.inspect(connection)
    known = {(table, each["name"]) for table in ("notices", "race") for each in inspector.get_columns(table)}
    columns: list[tuple[str, sa.Column[Any]]] = [
        ("notices", sa.Column("contest_probability", sa.Double)),
        ("notices", sa.Column("is_dismissed", sa.Boolean, nullable=False, server_default="0")),
        ("race", sa.Column("is_sure", sa.Boolean, nullable=False, server_default="0")),
    ]
    for table, column in columns:
        if (table, column.name) not in known:
            op.add_column(table, column)
    if "ix_notices_maybe" not in {each["name"] for each in inspector.get_indexes("notices")}:
        op.create_index("ix_notices_maybe", "notices", ["race_id", "is_dismissed", "contest_probability"])
    _note_what_was_seen(connection)


def _note_what_was_seen(connection: sa.Connection) -> None:
    """Now, while each contest still has the reading on which it was decided: `reextract` will replace that."""
    actions = sa.table("actions", *map(sa.column, ("id", "race_id", "verb")), sa.column("detail", sa.JSON))
    race = sa.table("race", sa.column("id"), *(sa.column(name, sa.JSON) for name in ("crawled", "reviewed", "edits")))
    query = (
        sa.select(*actions.c["id", "verb", "detail"], *race.c["crawled", "reviewed", "edits"])
        .join_from(actions, race, race.c.id == actions.c.race_id)
        .where(actions.c.verb.in_(["publish", "reject", "delete", "edit", "rescue"]))
        .order_by(actions.c.id)
        .limit(_BATCH)
    )
    update, last = actions.update().where(actions.c.id == sa.bindparam("row_id")), 0
    while rows := connection.execute(query.where(actions.c.id > last)).all():
        details = {row.id: {"seen": _seen(connection, row), **(row.detail or {})} for row in rows}
        connection.execute(update, [{"row_id": key, "detail": detail} for key, detail in details.items()])
        last = rows[-1].id


def _seen(connection: sa.Connection, row: sa.Row[Any]) -> dict[str, Any]:
    crawled = row.reviewed or row.crawled
    if row.verb == "edit":
        names = {"deadline", "category", "organizers"} & row.edits.keys() & set((row.detail or {}).get("fields", ()))
        fields = {name: row.edits[name] for name in names}
    else:
        fields = {"deadline": crawled["deadline"]} if crawled.get("deadline") and "deadline" not in row.edits else {}
    revisions = crawled.get("revisions", {})
    readings = {key: _reading(connection, int(key), revision) for key, revision in revisions.items()}
    return {"revisions": revisions, "readings": readings, "fields": fields}


def _reading(connection: sa.Connection, notice_id: int, revision: int) -> dict[str, Any]:
    wanted = (_REVISIONS.c.notice_id == notice_id, _REVISIONS.c.revision == revision)
    if not (record := connection.scalar(sa.select(_REVISIONS.c.record).where(*wanted))):
        row = connection.execute(sa.select(_NOTICES).where(_NOTICES.c.id == notice_id)).first()
        record = {**row.details, **row._asdict(), "deadline": row.deadline and str(row.deadline)} if row else {}
    return {name: record[name] for name in ("kind", "deadline", "category", "organizers") if name in record}
