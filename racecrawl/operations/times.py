"""Times as a person is shown them, on a terminal, at the desk or in a digest."""

from datetime import UTC, datetime


def local_time(moment: datetime | str | None) -> str | None:
    """Of a time in UTC, as a table or a record holds it."""
    return f"{datetime.fromisoformat(str(moment)).replace(tzinfo=UTC).astimezone():%Y-%m-%d %H:%M}" if moment else None
