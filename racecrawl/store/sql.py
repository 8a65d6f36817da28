"""Small tools for SQL that is the same on SQLite, MySQL and MariaDB."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any, TypeVar

from sqlalchemy import Column, Connection, Dialect, Executable, Insert, Table, Update, bindparam
from sqlalchemy.dialects import mysql, sqlite

T = TypeVar("T")

Values = Mapping[str, Any]

# A statement must fit MariaDB's default packet of 16 MiB, and escaping can double its size.
MAX_ROW_BYTES = 7 * 1024 * 1024
_KEYS_AT_ONCE = 500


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
    rows = sorted(rows, key=itemgetter(*key))
    _execute_many(connection, _upsert_statement(connection.dialect.name, table, tuple(key), tuple(update)), rows)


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
        _execute_many(connection, _update_statement(table), [{"row_id": each, **rows[each]} for each in sorted(rows)])


@cache
def _update_statement(table: Table) -> Update:
    return table.update().where(table.c.id == bindparam("row_id"))


def _execute_many(connection: Connection, statement: Insert | Update, rows: Sequence[Values]) -> None:
    """Straight to the driver where it can: SQLAlchemy spends longer on a row than SQLite does."""
    if not (plan := _plan(connection.dialect, statement, tuple(rows[0]))):
        connection.execute(statement, rows)
        return
    sql, converters = plan
    columns = [[convert(row[name]) if convert else row[name] for row in rows] for name, convert in converters]
    connection.exec_driver_sql(sql, list(zip(*columns, strict=True)))


@lru_cache(maxsize=100)
def _plan(
    dialect: Dialect, statement: Insert | Update, names: tuple[str, ...]
) -> tuple[str, list[tuple[str, Callable[[Any], Any] | None]]] | None:
    """None where the driver takes values by name, or a column needs its default."""
    compiled = statement.compile(dialect=dialect, column_keys=list(names))
    if set(order := compiled.positiontup or ()) != set(names):
        return None
    return compiled.string, [(n, compiled.binds[n].type.dialect_impl(dialect).bind_processor(dialect)) for n in order]


def batches(values: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch


def among(column: Column[Any]) -> Any:
    """The condition of a query that is built once, and run by `select_among`."""
    return column.in_(bindparam("keys", expanding=True))


def select_among(connection: Connection, query: Executable, keys: Iterable[Any], **values: Any) -> list[Any]:
    """An order holds among the rows of each key."""
    chunks = batches(dict.fromkeys(keys), _KEYS_AT_ONCE)
    return [row for chunk in chunks for row in connection.execute(query, {"keys": chunk, **values}).all()]
