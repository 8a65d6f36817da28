"""Lists close a contest at the minute of its deadline, when it is cancelled, or when its title's year is over."""

from datetime import date
from typing import Any

import sqlalchemy as sa
from alembic import op

from racecrawl.extract.dates.instants import DEFAULT_ZONE, last_minute, stored_minute
from racecrawl.extract.dates.years import last_year

revision = "0008"
down_revision = "0007"

_BATCH = 500
_MINUTES = ("due_at", "closes_at")
_FLAGS = ("due_in_utc", "closes_in_utc", "is_cancelled")
_RACE = sa.table(
    "race",
    *map(sa.column, ("id", "title")),
    *(sa.column(name, sa.Date) for name in ("published", "deadline", "closes_on")),
    *(sa.column(name, sa.JSON) for name in ("crawled", "edits")),
    *(sa.column(name, sa.DateTime) for name in _MINUTES),
    *(sa.column(name, sa.Boolean) for name in _FLAGS),
)


def upgrade() -> None:
    connection = op.get_bind()
    inspector = sa.inspect(connection)
    known = {each["name"] for each in inspector.get_columns("race")}
    columns: list[sa.Column[Any]] = [sa.Column(name, sa.DateTime) for name in _MINUTES]
    columns += [sa.Column(name, sa.Boolean, nullable=False, server_default="0") for name in _FLAGS]
    for column in columns:
        if column.name not in known:
            op.add_column("race", column)
    indexes = {each["name"] for table in ("race", "notices") for each in inspector.get_indexes(table)}
    if "ix_race_closing" not in indexes:
        listing = ["status", "closes_on", "deadline", "category", "level", "is_changed", "published_at"]
        op.create_index("ix_race_closing", "race", [*listing, *_MINUTES, *_FLAGS])
    if "ix_race_listing" in indexes:
        op.drop_index("ix_race_listing", "race")
    if "ix_notices_newest" not in indexes:
        op.create_index("ix_notices_newest", "notices", ["race_id", "published"])
    _fill(connection)


def _fill(connection: sa.Connection) -> None:
    query, last = sa.select(_RACE).order_by(_RACE.c.id).limit(_BATCH), 0
    while rows := connection.execute(query.where(_RACE.c.id > last)).all():
        for row in rows:
            if values := _minutes(row) if row.deadline else _year_end(row):
                connection.execute(_RACE.update().where(_RACE.c.id == row.id).values(values))
        last = rows[-1].id


def _minutes(row: sa.Row[Any]) -> dict[str, Any]:
    record = row.edits if "deadline" in row.edits else row.crawled | row.edits
    deadlines = [(row.deadline, record.get("deadline_time"), record.get("deadline_zone"))]
    for each in record.get("deadlines", ()):
        if (day := date.fromisoformat(each["date"])) != row.deadline:
            deadlines.append((day, each.get("time"), each.get("zone")))
    deadlines.sort(key=lambda each: last_minute(each[0], each[1], each[2] or DEFAULT_ZONE))
    values: dict[str, Any] = {}
    for name, (day, time, zone) in (("due", deadlines[0]), ("closes", deadlines[-1])):
        if minute := stored_minute(day, time, zone):
            values |= {f"{name}_at": minute, f"{name}_in_utc": bool(zone)}
    return values


def _year_end(row: sa.Row[Any]) -> dict[str, Any]:
    has_event = any(each["role"] == "event" for each in (row.crawled | row.edits).get("schedule") or ())
    year = None if row.published or has_event else last_year(row.title)
    return {"closes_on": min(row.closes_on, date(year, 12, 31))} if year else {}
