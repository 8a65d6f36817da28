"""The frontier's table: what each spider has requested, how that ended, and when it is next due."""

from collections.abc import Collection, Iterable
from dataclasses import fields
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, and_, bindparam, func, or_, select

from racecrawl.reasons import Reason
from racecrawl.scope.revisits import Visit
from racecrawl.scope.urls import identity
from racecrawl.store.sql import among, key_of, select_among, upsert
from racecrawl.store.tables import aliases, notices, requests

_NAMES = [field.name for field in fields(Visit)]
_KEY = ["url_key", "spider"]
_OF_SPIDER = select(*requests.c[*_NAMES]).where(requests.c.spider == bindparam("spider"))
_BY_KEY = _OF_SPIDER.where(among(requests.c.url_key))
# A notice is watched at its live address, and at one that leads there only for now.
_live = requests.alias()
_HAS_MOVED = and_(
    select(aliases.c.url_key)
    .join(notices, notices.c.id == aliases.c.notice_id)
    .join(_live, _live.c.url_key == notices.c.url_key)
    .where(aliases.c.url_key == requests.c.url_key, _live.c.found == "notice", _live.c.state != "gone")
    .where(_live.c.spider == requests.c.spider, _live.c.source_key == requests.c.source_key)
    .exists(),
    requests.c.state != "pending",
    or_(func.coalesce(requests.c.found, "") != "redirect", func.coalesce(requests.c.status, 0).in_([301, 308])),
)
_BY_SOURCE = _OF_SPIDER.where(among(requests.c.source_key), ~requests.c.is_seed, ~_HAS_MOVED)
# The `reason` of a pending request that one shard found and another must fetch.
HANDED_OVER = Reason("handed over")


def find_visits(connection: Connection, spider: str, keys: Iterable[str]) -> dict[str, Visit]:
    return {row.url_key: Visit(*row) for row in select_among(connection, _BY_KEY, keys, spider=spider)}


def visits_of_sources(
    connection: Connection, spider: str, sources: Collection[str], due: datetime | None
) -> list[Visit]:
    """Without the seeds, which every run requests anyway."""
    query = _BY_SOURCE.where(or_(requests.c.due_at.is_(None), requests.c.due_at <= due)) if due else _BY_SOURCE
    return [Visit(*row) for row in select_among(connection, query, map(key_of, sources), spider=spider)]


def missed_visits(connection: Connection, spider: str, round_id: int, now: datetime) -> list[Visit]:
    """Those that ended badly. One that is due and was not tried in this round belongs to rules that are gone."""
    is_current = or_(requests.c.round_id >= round_id, requests.c.due_at > now)
    query = _OF_SPIDER.where(requests.c.state.in_(["failed", "gone", "skipped"]), is_current)
    return [Visit(*row) for row in connection.execute(query, {"spider": spider})]


def unfinished_visits(connection: Connection, spider: str) -> list[Any]:
    """Only enough of each to choose by."""
    query = select(*requests.c["url_key", "url", "source", "round_id", "reason"])
    return list(connection.execute(query.where(requests.c.state == "pending", requests.c.spider == spider)))


def _row(spider: str, visit: Visit) -> dict[str, Any]:
    values = {name: getattr(visit, name) for name in _NAMES}
    return values | {"spider": spider, "source_key": visit.source and key_of(visit.source)}


def save_visits(connection: Connection, spider: str, visits: Iterable[Visit], *, overwrite: bool = True) -> None:
    rows = [_row(spider, visit) for visit in visits]
    upsert(connection, requests, rows, _KEY, [*_NAMES[1:], "source_key"] if overwrite else ())


def reopen_visits(connection: Connection, spider: str, visits: Iterable[Visit]) -> None:
    """Overwrite each, unless its round has queued it meanwhile."""
    for visit in sorted(visits, key=lambda each: each.url_key):
        statement = requests.update().filter_by(url_key=visit.url_key, spider=spider)
        connection.execute(statement.where(requests.c.round_id < visit.round_id), _row(spider, visit))


def forget_visits(connection: Connection, spider: str, keys: Collection[str]) -> None:
    if keys:
        connection.execute(requests.delete().where(requests.c.url_key.in_(keys), requests.c.spider == spider))


def fail_visits(connection: Connection, urls: Collection[str]) -> None:
    """For pages that have proved since to be their site's fault page."""
    if keys := [key_of(identity(url)) for url in urls]:
        failed = {"state": "failed", "reason": Reason("result/partial"), "validators": None, "due_at": None}
        statement = requests.update().where(requests.c.url_key.in_(keys), requests.c.state == "done")
        connection.execute(statement.values(**failed, failures=requests.c.failures + 1))


def notice_keys(connection: Connection, spider: str) -> set[str]:
    """Of the stored notices, and of the links that redirected."""
    redirects = select(requests.c.url_key).where(requests.c.spider == spider, requests.c.found == "redirect")
    return {*connection.scalars(select(notices.c.url_key)), *connection.scalars(redirects)}


def visits_of_url(connection: Connection, url: str) -> dict[str, Visit]:
    """By spider."""
    query = select(requests.c.spider, *requests.c[*_NAMES]).where(requests.c.url_key == key_of(identity(url)))
    return {row.spider: Visit(*row[1:]) for row in connection.execute(query)}
