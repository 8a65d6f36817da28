"""The `series` table, and the columns of `race` that say which series a contest is of."""

from collections.abc import Collection
from functools import reduce
from operator import add
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, Row, String, bindparam, cast, func, select

from racecrawl.store.browse import LIVE
from racecrawl.store.sql import among, select_among, upsert
from racecrawl.store.tables import race, series
from racecrawl.store.values import get_value, set_value

FIRST_OWN_ID = 1001  # lower ones are of the series that ship
_BY_KEY = select(series).where(among(series.c.name_key))
_BY_ID = select(series).where(among(series.c.id))
_ENTRY = race.c["id", "series_id", "status", "published", "deadline", "closes_on", "edition_number", "edition_year"]
_OF_KEY = race.update().where(race.c.name_key == bindparam("key"))
_FIRST_NAME = (
    select(race.c.name)
    .where(race.c.name_key == bindparam("key"), race.c.status.concat("").in_(LIVE))
    .order_by(race.c.status != "published", race.c.id)
    .limit(1)
)
_SPREADS = (
    select(
        race.c.name_key,
        *(
            bound(race.c[column]).label(f"{end}_{column.removeprefix('edition_')}")
            for column in ("edition_number", "edition_year", "published")
            for end, bound in (("first", func.min), ("last", func.max))
        ),
    )
    .where(among(race.c.name_key), race.c.status.concat("").in_(LIVE))  # so that the index by status is not chosen
    .group_by(race.c.name_key)
)


def series_version(connection: Connection) -> str | None:
    """It differs once a person has changed any series."""
    version: str | None = get_value(connection, "series_version")
    return version


def curated_series(connection: Connection) -> list[Row[Any]]:
    return list(connection.execute(select(series).where(series.c.is_curated).order_by(series.c.id)))


def formed_series(connection: Connection) -> list[Row[int, dict[str, Any]]]:
    """The id and fields of those that no person has touched, and whose contests still recur."""
    query = select(series.c.id, series.c.fields).where(~series.c.is_curated, series.c.state == "active")
    return list(connection.execute(query.order_by(series.c.id)).all())


def series_rows(connection: Connection, ids: Collection[int]) -> dict[int, Row[Any]]:
    return {row.id: row for row in select_among(connection, _BY_ID, ids)}


def series_by_key(connection: Connection, keys: Collection[str]) -> dict[str, Row[Any]]:
    return {row.name_key: row for row in select_among(connection, _BY_KEY, keys)}


def next_series_id(connection: Connection) -> int:
    """No row is ever removed, so no id is used twice."""
    return max((connection.scalar(select(func.max(series.c.id))) or 0) + 1, FIRST_OWN_ID)


def save_series(connection: Connection, series_id: int, fields: dict[str, Any], state: str = "active") -> None:
    """A person's work."""
    row = {"id": series_id, "fields": fields, "state": state, "is_curated": True}
    upsert(connection, series, [row], ["id"], ["fields", "state", "is_curated"])
    set_value(connection, "series_version", uuid4().hex)


def save_formed(connection: Connection, series_id: int, key: str, name: str, state: str) -> None:
    row = {"id": series_id, "name_key": key, "fields": {"name": name}, "state": state, "is_curated": False}
    upsert(connection, series, [row], ["id"], ["fields", "state"])


def spreads(connection: Connection, keys: Collection[str]) -> dict[str, Row[Any]]:
    """The first and last number, year and day among the contests of each name."""
    return {row.name_key: row for row in select_among(connection, _SPREADS, keys)}


def first_name(connection: Connection, key: str) -> str:
    """Of a published contest if there is one, since the public may read it."""
    return str(connection.scalar(_FIRST_NAME, {"key": key}))


def set_series_of_key(connection: Connection, key: str, values: dict[str, Any]) -> None:
    connection.execute(_OF_KEY, {"key": key, **values})


def set_series_columns(connection: Connection, series_id: int, values: dict[str, Any]) -> None:
    connection.execute(race.update().where(race.c.series_id == series_id).values(values))


def titles_after(connection: Connection, last_id: int, limit: int) -> list[Row[Any]]:
    query = select(*race.c["id", "title", "series_id", "name_key"]).where(race.c.id > last_id)
    return list(connection.execute(query.order_by(race.c.id).limit(limit)))


def contests_in_series(
    connection: Connection, statuses: Collection[str], ids: Collection[int]
) -> list[Row[*tuple[Any, ...]]]:
    query = select(*_ENTRY).where(among(race.c.series_id), race.c.status.concat("").in_(statuses))
    return select_among(connection, query.order_by(race.c.id), ids)


def series_stamps(connection: Connection, statuses: Collection[str]) -> dict[int, object]:
    """For each series, a value that changes with its rows of `contests_in_series`, and is far quicker to fetch."""
    text = reduce(add, (func.coalesce(cast(column, String), "") + "|" for column in _ENTRY))
    # SQLite has no checksum, and MySQL cuts a long GROUP_CONCAT short.
    stamp = func.group_concat(text) if connection.dialect.name == "sqlite" else func.sum(func.crc32(text))
    query = select(race.c.series_id, stamp).where(race.c.series_id.is_not(None), race.c.status.concat("").in_(statuses))
    return dict(connection.execute(query.group_by(race.c.series_id)).all())


def grades_in_use(connection: Connection, statuses: Collection[str]) -> list[str]:
    query = select(race.c.grade).where(race.c.grade.is_not(None), race.c.status.concat("").in_(statuses)).distinct()
    return sorted(connection.scalars(query))
