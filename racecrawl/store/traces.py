"""What is stored of a contest that somebody misses, found by its name."""

import json
from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, Row, select

from racecrawl.store.aliases import BRIEF
from racecrawl.store.browse import Filters, notice_conditions
from racecrawl.store.tables import notices, requests, sources

_UNFETCHED = ("pending", "failed", "gone", "skipped", "old")


def named_notices(connection: Connection, filters: Filters, limit: int, *, has_contest: bool) -> list[Row[Any]]:
    """By their titles, the newest first, and without their text."""
    is_placed = notices.c.race_id.is_not(None) if has_contest else notices.c.race_id.is_(None)
    query = BRIEF.where(is_placed, *notice_conditions(filters))
    return list(connection.execute(query.order_by(notices.c.published.desc(), notices.c.id.desc()).limit(limit)))


def unfetched_rows(connection: Connection, most: int) -> Iterator[tuple[str, str]]:
    """The address and title of each list row whose page has not been read, the last to be met first."""
    query = select(*requests.c["url", "request"]).where(
        requests.c.state.in_(_UNFETCHED), requests.c.found.is_(None), requests.c.request.contains('"row_title":"')
    )
    for row in connection.execute(query.order_by(requests.c.first_round.desc()).limit(most)).all():
        if title := json.loads(row.request).get("meta", {}).get("row_title"):
            yield row.url, title


def idle_sources(connection: Connection) -> list[Row[Any]]:
    """Those that bring nothing now: the broken, then those not yet crawled, then the paused."""
    query = select(sources).where(sources.c.is_paused | sources.c.state.is_(None) | (sources.c.state != "ok"))
    return list(connection.execute(query.order_by(sources.c.is_paused, sources.c.state.is_(None), sources.c.id)))
