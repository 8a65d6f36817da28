"""Brings stored contests up to date, after the series have changed or the database has been upgraded."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.series.assign import assign_series
from racecrawl.catalog.series.known import series_index
from racecrawl.store.contests import contest_rows, lock_catalog
from racecrawl.store.database import Database
from racecrawl.store.series import titles_after
from racecrawl.store.values import delete_value, get_value

_BATCH = 500
_IS_DUE = "series_are_due"  # a migration sets it


def catch_up(database: Database) -> Database:
    """Call it on opening a database. As a rule it costs one small query."""
    if database.read(get_value, _IS_DUE):
        database.write(_catch_up)
    return database


def _catch_up(connection: Connection) -> None:
    lock_catalog(connection)
    if get_value(connection, _IS_DUE):  # unless another process has done it meanwhile
        _assign_again(connection, lambda _row: True)
        delete_value(connection, _IS_DUE)


def rematch(connection: Connection) -> None:
    """After a change of names. Only the contests whose series may differ are read whole."""
    index = series_index(connection)

    def is_affected(row: Row[Any]) -> bool:
        if series := index.match(row.title):
            return bool(series.id != row.series_id or row.name_key)
        return not row.name_key or bool(index.local_namesakes(row.title))

    _assign_again(connection, is_affected)


def _assign_again(connection: Connection, is_affected: Callable[[Row[Any]], bool]) -> None:
    last_id = 0
    while batch := titles_after(connection, last_id, _BATCH):
        if ids := [row.id for row in batch if is_affected(row)]:
            assign_series(connection, load_contests(connection, ids, with_text=True), contest_rows(connection, ids))
        last_id = batch[-1].id
