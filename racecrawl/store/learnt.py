"""What crawls have learnt of a source. It lies with the source's health, apart from the rules that an editor sets."""

from typing import Any

from sqlalchemy import Connection, Row, Text, cast, or_, select

from racecrawl.store.sources import saved_sources
from racecrawl.store.sql import update_by_id
from racecrawl.store.tables import sources


def learnt_of(source: Row[Any]) -> dict[str, Any]:
    return dict((source.health or {}).get("learnt") or {})


def all_learnt(connection: Connection, spider: str) -> dict[str, dict[str, Any]]:
    """By source, also for those that wait for a browser."""
    has_learnt = or_(cast(sources.c.health, Text).contains('"learnt"'), sources.c.state == "render")
    query = select(*sources.c["url", "health"]).where(sources.c.spider == spider, has_learnt)
    return {row.url: learnt_of(row) for row in connection.execute(query)}


def save_learnt(connection: Connection, batch: list[tuple[str, str, dict[str, Any]]]) -> None:
    """Each is a spider, its source, and all that is known of it now."""
    for spider, url, learnt in batch:
        if row := saved_sources(connection, spider, [url], lock=True).get(url):
            health = {name: value for name, value in (row.health or {}).items() if name != "learnt"}
            update_by_id(connection, sources, {row.id: {"health": health | ({"learnt": learnt} if learnt else {})}})
