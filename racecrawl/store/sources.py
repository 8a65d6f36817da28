"""Remembered sources, and the + and - lines that came with them."""

from sqlalchemy import Connection, select

from racecrawl.store.sql import key_of, upsert, utc_now
from racecrawl.store.tables import directives, sources


def remember_sources(connection: Connection, seeds: list[tuple[str, str]]) -> None:
    """Add each (spider, URL) that is not there yet."""
    now = utc_now()
    rows = [{"spider": spider, "url_key": key_of(url), "url": url, "created_at": now} for spider, url in seeds]
    upsert(connection, sources, rows, ["url_key", "spider"])


def remember_directives(connection: Connection, lines: list[tuple[str, str]]) -> None:
    rows = [{"spider": spider, "text_key": key_of(text), "text": text} for spider, text in lines]
    upsert(connection, directives, rows, ["spider", "text_key"])


def remembered_lines(connection: Connection, spider: str) -> list[str]:
    """The spider's directives and sources, as a seed file would give them."""
    return [
        *connection.scalars(select(directives.c.text).where(directives.c.spider == spider)),
        *connection.scalars(select(sources.c.url).where(sources.c.spider == spider).order_by(sources.c.id)),
    ]


def any_source(connection: Connection) -> bool:
    return connection.scalar(select(sources.c.id).limit(1)) is not None
