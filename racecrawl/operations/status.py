"""Each source's health, for the command line and the web desk alike."""

from datetime import date, timedelta
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.discover.health import silence, standing
from racecrawl.items import to_record
from racecrawl.operations.sources import source_record
from racecrawl.store import sources
from racecrawl.store.sql import key_of, utc_now

WEEKS = 12


def status_records(connection: Connection, spider: str | None = None) -> list[dict[str, Any]]:
    """Broken sources first."""
    counts = sources.notice_counts(connection)
    records = [_record(row, counts.get(key_of(row.url))) for row in sources.iter_sources(connection, spider)]
    return sorted(records, key=lambda each: sources.GROUPS.index("broken" if each["broken"] else each["state"]))


def records_with_weeks(connection: Connection, rows: list[Row[Any]]) -> list[dict[str, Any]]:
    """`weeks` counts the new notices in each of the last spans of seven days, the oldest first."""
    keys, now = [key_of(row.url) for row in rows], utc_now()
    counts = sources.notice_counts(connection, keys)
    ends = [now - timedelta(weeks=back) for back in reversed(range(WEEKS))]
    weeks = [sources.new_notices(connection, keys, end - timedelta(weeks=1), end) for end in ends]
    return [
        _record(row, counts.get(key)) | {"weeks": [week.get(key, 0) for week in weeks]}
        for row, key in zip(rows, keys, strict=True)
    ]


def _record(row: Row[Any], notices: Row[Any] | None) -> dict[str, Any]:
    return {
        **source_record(row),
        **standing(row.id, row.state, row.reason, row.is_paused),
        "quiet": silence(row.health, date.today()) if row.state == "ok" and not row.is_paused else None,
        "last_checked": to_record(row.checked_at),
        "last_success": to_record(row.succeeded_at),
        "last_new_notice": to_record(notices.latest) if notices else None,
        "notices": notices.total if notices else 0,
    }
