"""Small tools for SQL that is the same on SQLite, MySQL and MariaDB."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any

from sqlalchemy import Connection, Insert, Table, bindparam
from sqlalchemy.dialects import mysql, sqlite

Values = Mapping[str, Any]

# A statement must fit MariaDB's default packet of 16 MiB, and escaping can double its size.
MAX_ROW_BYTES = 7 * 1024 * 1024


def key_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def utc_now() -> datetime:
    """Whole seconds, since MySQL would round a fraction up into the future."""
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


def upsert(
    connection: Connection, table: Table, rows: Sequence[Values], key: Sequence[str], update: Sequence[str] = ()
) -> None:
    """Insert the rows. Where one with that `key` exists, set only the `update` columns."""
    if not rows:
        return
    # Writers that lock rows in one order cannot deadlock on them. The sort is stable, so the last twin wins.
    rows = sorted(rows, key=lambda row: [row[name] for name in key])
    connection.execute(_upsert_statement(connection.dialect.name, table, tuple(key), tuple(update)), rows)


@cache  # building one costs more than running it
def _upsert_statement(dialect: str, table: Table, key: tuple[str, ...], update: tuple[str, ...]) -> Insert:
    if dialect == "sqlite":
        into = sqlite.insert(table)
        changes = {name: into.excluded[name] for name in update}
        return into.on_conflict_do_update(key, set_=changes) if update else into.on_conflict_do_nothing()
    onto = mysql.insert(table)
    return onto.on_duplicate_key_update({name: onto.inserted[name] for name in update or key[:1]})


def update_by_id(connection: Connection, table: Table, rows: Mapping[int, Values]) -> None:
    """Set the same columns in many rows, each to its own values."""
    if rows:
        statement = table.update().where(table.c.id == bindparam("row_id"))
        connection.execute(statement, [{"row_id": row_id, **rows[row_id]} for row_id in sorted(rows)])
