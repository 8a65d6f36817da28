"""Lists can be ordered by how sure the reader is, and a decision remembers what the editor saw."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_BATCH = 500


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
        connection.execute(
            update, [{"row_id": row.id, "detail": {"seen": _seen(row), **(row.detail or {})}} for row in rows]
        )
        last = rows[-1].id


def _seen(row: sa.Row[Any]) -> dict[str, Any]:
    crawled = row.reviewed or row.crawled
    if row.verb == "edit":
        names = {"deadline", "category", "organizers"} & row.edits.keys() & set((row.detail or {}).get("fields", ()))
        fields = {name: row.edits[name] for name in names}
    else:
        fields = {"deadline": crawled["deadline"]} if crawled.get("deadline") and "deadline" not in row.edits else {}
    return {"revisions": crawled.get("revisions", {}), "fields": fields}
