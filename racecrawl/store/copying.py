"""Copies every table into an empty database, from one snapshot and in one transaction."""

import re
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

from sqlalchemy import JSON, Connection, Table, TableClause, Text, TypeDecorator, column, func, select, table, text

from racecrawl.items import Image, InputError
from racecrawl.store.database import Database
from racecrawl.store.images import save_image
from racecrawl.store.runs import live_runs
from racecrawl.store.tables import images, metadata

_BATCH_ROWS = 1000
_BATCH_BYTES = 1024 * 1024
_NUMBERED = [each.name for each in metadata.sorted_tables if "id" in each.c]


def check_source(source: Database) -> None:
    with source.reading() as connection:
        if live := live_runs(connection):
            raise InputError(f"A crawl (run {live[0].id}) is writing to {source.name}. Copy when it has ended.")
        if not _filled(connection):
            raise InputError(f"{source.name} is empty. RACECRAWL_DATABASE_URL names the database to copy from.")


def copy_database(source: Database, target: Database, on_table: Callable[[str, int], None]) -> None:
    target.read(_check_empty, target.name)
    target.write(_set_next_ids, source.read(_next_ids))  # apart, since MySQL commits at an ALTER
    target.write(_copy_tables, source, target.name, on_table)


def _copy_tables(writing: Connection, source: Database, name: str, on_table: Callable[[str, int], None]) -> None:
    _check_empty(writing, name)
    with closing(_read_tables(source)) as batches:
        for each, rows, total in batches:
            if each is images:
                for row in rows:
                    save_image(writing, Image(**row))
            elif rows:
                writing.execute(_verbatim(each).insert(), rows)
            if total is not None:
                if (copied := _count(writing, each)) != total:
                    raise InputError(f"The table {each.name} has {total} rows, but {copied} arrived. Nothing is kept.")
                on_table(each.name, total)


def _read_tables(source: Database) -> Generator[tuple[Table, list[dict[str, Any]], int | None], None, None]:
    """A table's last batch comes with its number of rows."""
    with source.reading() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        for each in metadata.sorted_tables:
            rows: list[dict[str, Any]] = []
            size, total = 0, _count(connection, each)
            query = select(_verbatim(each)).execution_options(stream_results=True, max_row_buffer=1)
            with connection.execute(query) as result:
                for row in result:
                    rows.append(row._asdict())
                    size += sum(len(value) for value in row if isinstance(value, str | bytes))
                    if len(rows) >= _BATCH_ROWS or size >= _BATCH_BYTES:
                        yield each, rows, None
                        rows, size = [], 0
            yield each, rows, total


def _verbatim(whole: Table) -> TableClause:
    """JSON and reasons stay text, which keeps JSON's null apart from SQL's."""
    types = {each.name: Text if isinstance(each.type, JSON | TypeDecorator) else each.type for each in whole.c}
    return table(whole.name, *map(column, types, types.values()))


def _count(connection: Connection, each: Table) -> int:
    return connection.execute(select(func.count()).select_from(each)).scalar_one()


def _filled(connection: Connection) -> list[str]:
    return [each.name for each in metadata.sorted_tables if connection.scalar(select(1).select_from(each).limit(1))]


def _check_empty(connection: Connection, name: str) -> None:
    if filled := _filled(connection):
        raise InputError(f"{name} is not empty: it has rows in {', '.join(filled)}. Name a new database.")


def _next_ids(connection: Connection) -> dict[str, int]:
    """The ids of removed rows must not be used again."""
    if connection.dialect.name == "sqlite":
        return dict(connection.execute(text("SELECT name, seq + 1 FROM sqlite_sequence")).all())
    # information_schema would answer from a cache.
    schemas = {name: connection.exec_driver_sql(f"SHOW CREATE TABLE `{name}`").one()[1] for name in _NUMBERED}
    return {
        name: int(found[1]) for name, each in schemas.items() if (found := re.search(r"AUTO_INCREMENT=(\d+)", each))
    }


def _set_next_ids(connection: Connection, ids: dict[str, int]) -> None:
    for name in ids.keys() & _NUMBERED:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (name,))
            connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (name, ids[name] - 1))
        else:
            connection.exec_driver_sql(f"ALTER TABLE `{name}` AUTO_INCREMENT = {int(ids[name])}")
