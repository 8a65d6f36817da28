"""A notice's address changes, and its requests follow."""

import json
from collections import defaultdict
from typing import Any

from sqlalchemy import Connection, Row, func, select

from racecrawl.items import Notice
from racecrawl.scope.urls import identity, origin_of
from racecrawl.store.aliases import BRIEF, add_aliases
from racecrawl.store.sql import key_of, update_by_id
from racecrawl.store.tables import aliases, notices, pages, requests


def last_notice_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(notices.c.id))) or 0


def find_namesakes(connection: Connection, batch: list[Notice]) -> defaultdict[tuple[Any, Any], list[Row[Any]]]:
    """The stored notices with the source and the title of any of these, by both, and latest first."""
    found = defaultdict(list)
    if named := [each for each in batch if each.source and each.title]:
        of_sources = notices.c.source_key.in_({key_of(str(each.source)) for each in named})
        rows = connection.execute(BRIEF.where(of_sources, notices.c.title.in_({each.title for each in named})))
        for row in sorted(rows, key=lambda row: -row.id):
            found[row.source, row.title].append(row)
    return found


def set_address(connection: Connection, row: Row[Any], url: str) -> str:
    """The old one stays an alias. Returns the new key."""
    key = key_of(identity(url))
    if key != row.url_key:
        connection.execute(aliases.delete().where(aliases.c.url_key == key))
        if row.url_key == key_of(identity(row.url)):  # and has not passed to another article
            add_aliases(connection, {row.url_key: row.id})
    _set_key(connection, row, key, url)
    return key


def vacate(connection: Connection, row: Row[Any], key: str) -> None:
    """Another article now stands at `key`. The notice waits without an address until a list shows its new one."""
    connection.execute(aliases.delete().where(aliases.c.url_key == key))
    if row.url_key == key:
        _set_key(connection, row, key_of(f"vacated by {row.id}"), row.url)


def _set_key(connection: Connection, row: Row[Any], key: str, url: str) -> None:
    update_by_id(connection, notices, {row.id: {"url": url, "url_key": key}})
    connection.execute(pages.update().where(pages.c.url_key == row.url_key).values(url_key=key))


def is_dead(connection: Connection, key: str) -> bool:
    """Whether the last request for an address found nothing there."""
    states = set(connection.scalars(select(requests.c.state).where(requests.c.url_key == key)))
    return bool(states) and states <= {"gone", "failed"}


def lost_notices(connection: Connection, spider: str, round_id: int) -> list[Row[Any]]:
    """Those whose address gave nothing in this round."""
    lost = (requests.c.state.in_(["gone", "failed", "skipped"]), requests.c.round_id == round_id)
    query = select(notices).join(requests, requests.c.url_key == notices.c.url_key)
    return list(connection.execute(query.where(*lost, requests.c.spider == spider)))


def forget_old_addresses(connection: Connection, spider: str) -> None:
    """A failure where a notice no longer lives is no failure. A link that redirects to it is still of use."""
    is_former = requests.c.url_key.in_(select(aliases.c.url_key)) & (func.coalesce(requests.c.found, "") != "redirect")
    has_failed = requests.c.state.in_(["gone", "failed", "skipped"]) & ~requests.c.is_seed
    connection.execute(requests.delete().where(requests.c.spider == spider, has_failed, is_former))
    connection.execute(requests.delete().where(requests.c.spider == spider, requests.c.state == "twin"))


def change_origin(connection: Connection, source: Row[Any], origin: str) -> set[int]:
    """Put a source's notices and requests on its site's new scheme, host or port. Returns the notices' contests."""
    before, now = f"{origin_of(source.url)}/", f"{origin}/"
    contests = set()
    for row in connection.execute(BRIEF.where(notices.c.source_key == key_of(source.url))).all():
        url = now + row.url.removeprefix(before)
        holder = select(notices.c.id).where(notices.c.url_key == key_of(identity(url)), notices.c.id != row.id)
        has_address = row.url_key == key_of(identity(row.url))
        if row.url.startswith(before) and has_address and not connection.scalar(holder):
            set_address(connection, row, url)
            files = [each | {"url": each["url"].replace(before, now, 1)} for each in row.details["attachments"]]
            update_by_id(connection, notices, {row.id: {"details": row.details | {"attachments": files}}})
            contests.add(row.race_id)
    of_spider = requests.c.spider == source.spider
    its_pages = select(*requests.c["url_key", "url", "via", "request"]).where(of_spider, ~requests.c.is_seed)
    for row in connection.execute(its_pages.where(requests.c.source_key == key_of(source.url))).all():
        if not row.url.startswith(before) or row.url_key != key_of(identity(row.url)):  # a POST's key has its body
            continue
        url = now + row.url.removeprefix(before)
        key, own = key_of(identity(url)), requests.c.url_key == row.url_key
        if key != row.url_key and connection.scalar(select(requests.c.url).where(of_spider, requests.c.url_key == key)):
            connection.execute(requests.delete().where(of_spider, own))
            continue
        request = row.request.replace(json.dumps(before)[:-1], json.dumps(now)[:-1])
        values = {"url_key": key, "url": url, "request": request, "via": row.via and row.via.replace(before, now, 1)}
        connection.execute(requests.update().where(of_spider, own).values(values))
    return contests - {None}
