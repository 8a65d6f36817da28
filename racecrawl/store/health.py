"""Keeps each source's health. discover/health.py decides it."""

import json
from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection, select

from racecrawl.discover.health import Problem, Trouble, judge, with_shortfall
from racecrawl.discover.health import Reading as Reading
from racecrawl.discover.shortfalls import Miss, quiet_from, source_shortfall
from racecrawl.items import to_record
from racecrawl.store.sources import PAGE, saved_sources
from racecrawl.store.sql import among, batches, key_of, select_among, update_by_id, utc_now
from racecrawl.store.tables import notices, sources
from racecrawl.store.visits import forget_visits, missed_visits

_DAYS = select(*notices.c["source_key", "published", "created_at"]).where(among(notices.c.source_key))


@dataclass(frozen=True)
class Check:
    spider: str
    source: str
    failure: Problem | None = None
    move: Problem | None = None
    reading: Reading | None = None
    at: datetime = field(default_factory=utc_now)


def record_checks(connection: Connection, checks: list[Check]) -> list[Trouble | None]:
    """What is wrong with each source now."""
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    for spider in sorted({check.spider for check in checks}):
        saved = saved_sources(connection, spider, [check.source for check in checks], lock=True)
        rows |= {(spider, url): row._asdict() for url, row in saved.items()}
    problems = [_apply(check, rows.get((check.spider, check.source), {})) for check in checks]
    names = ("state", "reason", "health", "checked_at", "succeeded_at")
    update_by_id(connection, sources, {row["id"]: {name: row[name] for name in names} for row in rows.values()})
    return problems


def first_problem(check: Check) -> Trouble | None:
    """Where nothing is known of earlier crawls."""
    return _apply(check, {})


def _apply(check: Check, row: dict[str, Any]) -> Trouble | None:
    health = judge(row.get("health") or {}, check.failure, check.move, check.reading)
    shortfall = row["reason"] if row.get("state") == "partial" else None  # until the run's end tells
    row["state"], row["reason"] = with_shortfall(health.trouble, shortfall) or ("ok", None)
    row["health"], row["checked_at"] = health.memory, check.at
    if health.is_success:
        row["succeeded_at"] = check.at
    return health.trouble


def record_shortfalls(
    connection: Connection,
    spider: str,
    round_id: int,
    caps: Mapping[str, int | None],
    turned: Container[tuple[str | None, int]],
    is_complete: bool,
) -> dict[str, Trouble]:
    """At a run's end, for the sources in `caps`. Returns those that are partial. An unfinished run clears none."""
    misses, needless = defaultdict(list), []
    for visit in missed_visits(connection, spider, round_id, utc_now()):
        miss = Miss(visit, json.loads(visit.request).get("meta", {}))
        if "paging" in miss.meta and (visit.via, miss.meta["paging"]["pages"]) in turned:
            needless.append(visit.url_key)  # the list has been turned in another way, or now ends before it
        else:
            misses[visit.source].append(miss)
    forget_visits(connection, spider, needless)
    shortfalls = {url: source_shortfall(misses.get(url, ()), cap) for url, cap in caps.items()}
    for urls in batches(caps, PAGE):
        saved = saved_sources(connection, spider, urls, lock=True)
        days, changes = _days_with_notices(connection, [row.url for row in saved.values()]), {}
        for url, row in saved.items():
            trouble = None if row.state in ("ok", None) else Trouble(row.state, row.reason)
            if shortfalls[url] or is_complete:
                trouble = with_shortfall(trouble, shortfalls[url])
            state, reason = trouble or (row.state and "ok", None)
            health = {**(row.health or {}), "quiet": to_record(quiet_from(days[key_of(row.url)]))}
            changes[row.id] = {"state": state, "reason": reason, "health": health}
        update_by_id(connection, sources, changes)
    return {url: Trouble("partial", shortfall) for url, shortfall in shortfalls.items() if shortfall}


def _days_with_notices(connection: Connection, urls: list[str]) -> defaultdict[str, list[date]]:
    days = defaultdict(list)
    for key, published, stored in select_among(connection, _DAYS, map(key_of, urls)):
        days[key].append(min(published or date.max, stored.date()))
    return days
