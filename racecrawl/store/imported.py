"""Where a capture from an archive stands in time, beside the notice that is stored."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select

from racecrawl.store.aliases import find_notices
from racecrawl.store.notices import notice_key
from racecrawl.store.tables import notices, requests


@dataclass
class Standing:
    source: str | None  # None unless a crawl has stored it
    seen_at: datetime  # when the stored version was last known to be the site's
    has_html: bool


def find_standing(connection: Connection, urls: list[str]) -> Standing | None:
    """Of the notice at the first of these addresses that has one."""
    keys = [notice_key(url) for url in urls]
    known = find_notices(connection, keys)
    if not (found := next((known[key] for key in keys if key in known), None)):
        return None
    row = connection.execute(select(notices).where(notices.c.id == found.id)).one()
    visits = select(func.max(requests.c.visited_at)).where(requests.c.url_key.in_([row.url_key, *keys]))
    visited_at = connection.scalar(visits.where(requests.c.status.in_([200, 304])))
    return Standing(row.source, max(row.updated_at, visited_at or row.updated_at), bool(row.html))


def backdate(connection: Connection, captures: list[tuple[str, datetime]]) -> None:
    """An imported version is as old as its capture, so that a later capture can still replace it."""
    for url, time in captures:
        connection.execute(notices.update().where(notices.c.url_key == notice_key(url)).values(updated_at=time))
