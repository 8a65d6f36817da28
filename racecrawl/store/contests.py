"""The `race` table: one row for each contest."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, select

from racecrawl.items import Notice
from racecrawl.store.notices import iter_rows, to_notice
from racecrawl.store.sql import Values, update_by_id, utc_now
from racecrawl.store.tables import notices, race


@dataclass
class Filters:
    query: str | None = None
    category: str | None = None
    open_on: date | None = None

    def conditions(self, table: Table) -> list[ColumnElement[bool]]:
        found = []
        if self.query:
            found.append(table.c.title.icontains(self.query, autoescape=True))
        if self.category:
            found.append(table.c.category == self.category)
        if self.open_on:
            found.append(table.c.deadline >= self.open_on)
        return found


def add_contests(connection: Connection, by_notice: Mapping[int, Values]) -> dict[int, int]:
    """Make a contest for each notice id, and return its id."""
    now = utc_now()
    ids = {
        notice_id: connection.execute(race.insert(), {**values, "created_at": now, "updated_at": now}).lastrowid
        for notice_id, values in by_notice.items()
    }
    update_by_id(connection, notices, {notice_id: {"race_id": race_id} for notice_id, race_id in ids.items()})
    return ids


def update_contests(connection: Connection, by_id: Mapping[int, Values]) -> None:
    update_by_id(connection, race, by_id)


def iter_contests(connection: Connection, filters: Filters) -> Iterator[tuple[Row[Any], list[Notice]]]:
    last = 0
    query = select(race).where(race.c.status != "deleted", *filters.conditions(race)).order_by(race.c.id).limit(200)
    while rows := connection.execute(query.where(race.c.id > last)).all():
        members = defaultdict(list)
        for member in iter_rows(connection, notices.c.race_id.in_([row.id for row in rows])):
            members[member.race_id].append(to_notice(member))
        yield from ((row, members[row.id]) for row in rows)
        last = rows[-1].id


def iter_notices(connection: Connection, filters: Filters) -> Iterator[Notice]:
    return map(to_notice, iter_rows(connection, *filters.conditions(notices)))
