"""Times as a person is shown them, on a terminal, at the desk or in a digest."""

from datetime import UTC, datetime, tzinfo


def from_utc(moment: datetime | str, zone: tzinfo | None = None) -> datetime:
    """Of a time as a table or a record holds it. With no zone, in this machine's."""
    return datetime.fromisoformat(str(moment)).replace(tzinfo=UTC).astimezone(zone)


def local_time(moment: datetime | str | None, zone: tzinfo | None = None) -> str | None:
    return f"{from_utc(moment, zone):%Y-%m-%d %H:%M}" if moment else None
