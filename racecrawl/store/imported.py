"""Where a capture from an archive stands in time, beside the notice that is stored."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select

from racecrawl.store.notices import notice_key
from racecrawl.store.tables import notices, requests


@dataclass
class Standing:
    source: str | None  # None unless a crawl has stored it
    seen_at: datetime  # when the stored version was last known to be the site's
    has_html: bool


def find_standings(connection: Connection, urls: list[str]) -> list[Standing | None]:
    keys = [notice_key(url) for url in urls]
    visited = select(func.max(requests.c.visited_at)).where(requests.c.url_key == notices.c.url_key)
    query = select(
        *notices.c["url_key", "source", "updated_at"],
        visited.where(requests.c.status.in_([200, 304])).scalar_subquery().label("visited_at"),
        notices.c.html.is_not(None).label("has_html"),
    )
    found = {
        row.url_key: Standing(row.source, max(row.updated_at, row.visited_at or row.updated_at), bool(row.has_html))
        for row in connection.execute(query.where(notices.c.url_key.in_(keys)))
    }
    return [found.get(key) for key in keys]


def backdate(connection: Connection, captures: list[tuple[str, datetime]]) -> None:
    """An imported version is as old as its capture, so that a later capture can still replace it."""
    for url, time in captures:
        connection.execute(notices.update().where(notices.c.url_key == notice_key(url)).values(updated_at=time))
