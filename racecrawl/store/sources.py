"""Saved sources with their rules, and the + and - lines that came with them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, and_, case, func, or_, select

from racecrawl.scope.rules import merge_rules
from racecrawl.scope.seeds import Seed
from racecrawl.scope.urls import identity
from racecrawl.store.runs import withdraw_sources
from racecrawl.store.sql import key_of, update_by_id, upsert, utc_now
from racecrawl.store.tables import directives, notices, requests, sources

PAGE = 2000
# In the order in which they are listed.
GROUPS = ("broken", "new", "ok", "paused")
QUIET = "quiet"  # a part of `ok`

_GROUP = case((sources.c.is_paused, 3), (sources.c.state.is_(None), 1), (sources.c.state == "ok", 2), else_=0)


def source_url_key(url: str) -> str:
    """The same for http and https."""
    return key_of(identity(url))


def saved_sources(
    connection: Connection, spider: str, urls: Iterable[str], *, lock: bool = False
) -> dict[str, Row[Any]]:
    """Under the spellings of `urls`."""
    keys = {url: source_url_key(url) for url in urls}
    query = select(sources).where(sources.c.spider == spider, sources.c.url_key.in_(keys.values()))
    rows = {row.url_key: row for row in connection.execute(query.with_for_update() if lock else query)}
    return {url: rows[key] for url, key in keys.items() if key in rows}


def remember_sources(connection: Connection, batch: list[tuple[str, Seed]]) -> None:
    for spider in {spider for spider, _ in batch}:
        save_sources(connection, spider, [seed for each, seed in batch if each == spider])


def save_sources(connection: Connection, spider: str, seeds: list[Seed]) -> Counter[str]:
    """Add the new ones, and give the others what their seed says. Counts `added`, `changed` and `unchanged`."""
    saved = saved_sources(connection, spider, [seed.url for seed in seeds], lock=True).values()
    before = {row.url_key: row._asdict() for row in saved}
    after: dict[str, dict[str, Any]] = {}
    blank = {"spider": spider, "name": None, "rules": None, "is_paused": False, "created_at": utc_now()}
    for seed in seeds:
        key = source_url_key(seed.url)
        row = after.get(key) or before.get(key) or {**blank, "url_key": key, "url": seed.url}
        after[key] = row | {
            "name": row["name"] if seed.name is None else seed.name or None,
            "rules": (merge_rules(row["rules"], seed.rules) or None) if seed.rules else row["rules"],
            "is_paused": row["is_paused"] if seed.is_paused is None else seed.is_paused,
        }
    added = [row for key, row in after.items() if key not in before]
    changed = {
        row["id"]: {name: row[name] for name in ("name", "rules", "is_paused")}
        for key, row in after.items()
        if row != before.get(key, row)
    }
    if added:  # not an upsert, which would number them in the order of their keys
        connection.execute(sources.insert(), added)
    update_by_id(connection, sources, changed)
    if paused := [row["url"] for key, row in after.items() if row["is_paused"] > before.get(key, row)["is_paused"]]:
        withdraw_sources(connection, spider, paused)
        _reread_lists(connection, spider)
    return Counter(added=len(added), changed=len(changed), unchanged=len(after) - len(added) - len(changed))


def remember_directives(connection: Connection, lines: list[tuple[str, str]]) -> None:
    rows = [{"spider": spider, "text_key": key_of(text), "text": text} for spider, text in lines]
    upsert(connection, directives, rows, ["spider", "text_key"])


def saved_directives(connection: Connection, spider: str) -> list[str]:
    return sorted(connection.scalars(select(directives.c.text).where(directives.c.spider == spider)))


def delete_directive(connection: Connection, spider: str, text: str) -> bool:
    statement = directives.delete().where(directives.c.spider == spider, directives.c.text_key == key_of(text))
    return bool(connection.execute(statement).rowcount)


def active_sources(connection: Connection, spider: str, after_id: int) -> list[Row[Any]]:
    """The id, URL and rules of the next few that are not paused."""
    query = select(*sources.c["id", "url", "rules"]).where(sources.c.spider == spider, ~sources.c.is_paused)
    return _page(connection, query, after_id)


def iter_sources(connection: Connection, spider: str | None = None) -> Iterator[Row[Any]]:
    query = select(sources).where(sources.c.spider == spider) if spider else select(sources)
    rows = _page(connection, query, 0)
    while rows:
        yield from rows
        rows = _page(connection, query, rows[-1].id)


def _page(connection: Connection, query: Select[Any], after_id: int) -> list[Row[Any]]:
    return list(connection.execute(query.where(sources.c.id > after_id).order_by(sources.c.id).limit(PAGE)))


def any_source(connection: Connection, spider: str | None = None) -> bool:
    query = select(sources.c.id).where(sources.c.spider == spider) if spider else select(sources.c.id)
    return connection.scalar(query.limit(1)) is not None


def find_sources(connection: Connection, /, spider: str | None, **wanted: object) -> list[Row[Any]]:
    """Those with the given values in their columns."""
    query = select(sources).filter_by(**wanted, **({"spider": spider} if spider else {}))
    return list(connection.execute(query.order_by(sources.c.id)))


def active_spiders(connection: Connection) -> list[str]:
    return sorted(connection.scalars(select(sources.c.spider).where(~sources.c.is_paused).distinct()))


def _named(words: str) -> list[ColumnElement[bool]]:
    columns = sources.c["name", "url"]
    return [or_(*(column.icontains(word, autoescape=True) for column in columns)) for word in words.split()]


def group_sizes(connection: Connection, words: str) -> dict[str, int]:
    """Of the sources with all the words in their name or URL."""
    query = select(_GROUP.label("place"), func.count()).where(*_named(words)).group_by("place")
    return dict.fromkeys(GROUPS, 0) | {GROUPS[place]: size for place, size in connection.execute(query)}


def sources_by_health(connection: Connection, group: str | None, words: str, offset: int, limit: int) -> list[Row[Any]]:
    query = select(sources).where(*_named(words), *([_is_in(group)] if group else []))
    return list(connection.execute(query.order_by(_GROUP, sources.c.id).offset(offset).limit(limit)))


def count_quiet(connection: Connection, words: str = "") -> int:
    return connection.execute(select(func.count()).where(*_named(words), _is_in(QUIET))).scalar_one()


def _is_in(group: str) -> ColumnElement[bool]:
    if group == QUIET:  # as `discover.health.silence` judges
        return and_(_is_in("ok"), sources.c.health["quiet", 1].as_string() <= str(date.today()))
    return _GROUP.in_([GROUPS.index(group)])


def first_active_at(connection: Connection) -> datetime | None:
    """When the oldest source that is not paused was added."""
    first: datetime | None = connection.scalar(select(func.min(sources.c.created_at)).where(~sources.c.is_paused))
    return first


def new_notices(connection: Connection, keys: Collection[str], after: datetime, until: datetime) -> dict[str, int]:
    """By `key_of` their source."""
    query = select(notices.c.source_key, func.count()).where(notices.c.source_key.in_(keys))
    query = query.where(notices.c.created_at > after, notices.c.created_at <= until)
    return dict(connection.execute(query.group_by(notices.c.source_key)).all())


def latest_notices(connection: Connection, source: str, count: int) -> list[Row[Any]]:
    query = select(*notices.c["url", "title", "kind", "published", "deadline"])
    query = query.where(notices.c.source_key == key_of(source)).order_by(notices.c.created_at.desc())
    return list(connection.execute(query.limit(count)))


def notice_counts(connection: Connection, keys: Collection[str] | None = None) -> dict[str, Row[Any]]:
    """The `total` of notices and the time of the `latest`, by `key_of` their source."""
    query = select(notices.c.source_key, func.count().label("total"), func.max(notices.c.created_at).label("latest"))
    if keys is not None:
        query = query.where(notices.c.source_key.in_(keys))
    return {row.source_key: row for row in connection.execute(query.group_by(notices.c.source_key))}


def save_trust(connection: Connection, source_id: int, is_trusted: bool) -> None:
    update_by_id(connection, sources, {source_id: {"is_trusted": is_trusted}})


def move_source(connection: Connection, source: Row[Any], url: str) -> None:
    """Its notices and waiting rows go with it. The next run visits each, to learn where it now is."""
    its_pages = (requests.c.source_key == key_of(source.url), requests.c.spider == source.spider, ~requests.c.is_seed)
    is_waiting = requests.c.state.in_(["pending", "failed"]) & requests.c.found.is_(None)
    is_wanted = (requests.c.found == "notice") | (is_waiting & requests.c.request.contains('"role":"row"'))
    moved = {"source": url, "source_key": key_of(url), "due_at": None, "validators": None}
    connection.execute(requests.update().where(*its_pages, is_wanted).values(moved))
    _forget_requests(connection, source)
    values = {"url": url, "url_key": source_url_key(url), **dict.fromkeys(["state", "reason", "health", "checked_at"])}
    update_by_id(connection, sources, {source.id: values})
    its_notices = notices.update().where(notices.c.source_key == key_of(source.url))
    connection.execute(its_notices.values(source=url, source_key=key_of(url)))


def delete_source(connection: Connection, source: Row[Any]) -> None:
    """Its notices stay."""
    _forget_requests(connection, source)
    connection.execute(sources.delete().where(sources.c.id == source.id))


def _forget_requests(connection: Connection, source: Row[Any]) -> None:
    withdraw_sources(connection, source.spider, [source.url])
    connection.execute(
        requests.delete().where(requests.c.source_key == key_of(source.url), requests.c.spider == source.spider)
    )
    _reread_lists(connection, source.spider)


def _reread_lists(connection: Connection, spider: str) -> None:
    """A page is watched for one source. Another that lists it takes it over only when it reads that list whole."""
    lists = (requests.c.spider == spider, requests.c.found.in_(["list", "later list"]))
    connection.execute(requests.update().where(*lists).values(validators=None, due_at=None))
