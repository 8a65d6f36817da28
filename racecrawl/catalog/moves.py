"""Contests follow their notices to new addresses."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.contests import refresh
from racecrawl.catalog.ingest import ingest
from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.versions.moves import is_edited_copy
from racecrawl.scope.urls import host_of, origin_of, split
from racecrawl.store.contests import lock_catalog
from racecrawl.store.moves import change_origin, find_namesakes, forget_old_addresses, is_dead, lost_notices
from racecrawl.store.notices import load_version, to_notice
from racecrawl.store.sources import move_source
from racecrawl.store.visits import fail_visits, find_visits


def follow_source(connection: Connection, source: Row[Any], url: str) -> None:
    """Where the site has only changed its scheme, port or host, each of its pages is taken to have done so."""
    is_same_site = host_of(url) == host_of(source.url) or split(url)[3:] == split(source.url)[3:]
    if is_same_site and origin_of(url) != origin_of(source.url):
        lock_catalog(connection)
        refresh(connection, change_origin(connection, source, origin_of(url)))
    move_source(connection, source, url)


def close_round(connection: Connection, spider: str, round_id: int, mended: Collection[str], lexicon: Lexicon) -> None:
    """What can be settled only when every request has ended."""
    fail_visits(connection, mended)  # they may have been recorded as done since they were mended
    lost = lost_notices(connection, spider, round_id)
    namesakes = find_namesakes(connection, list(map(to_notice, lost)))
    visits = find_visits(connection, spider, [row.url_key for row in lost])
    for row in lost:
        # A server's error says nothing of where the page is.
        if visits[row.url_key].state == "failed" and visits[row.url_key].status:
            continue
        others = namesakes[row.source, row.title]
        for other in [each for each in others if each.id > row.id and not is_dead(connection, each.url_key)]:
            found = load_version(connection, other.id)
            if found.page and is_edited_copy(load_version(connection, row.id), found):
                found.page.earlier_urls = [row.url]  # as if the old address had led there
                ingest(connection, [found], lexicon=lexicon)
                others.remove(other)
                break
    forget_old_addresses(connection, spider)
