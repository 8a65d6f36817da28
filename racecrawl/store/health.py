"""Keeps each source's health. discover/health.py decides it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from racecrawl.discover.health import Problem, Trouble, judge
from racecrawl.discover.health import Reading as Reading
from racecrawl.store.sources import saved_sources
from racecrawl.store.sql import update_by_id, utc_now
from racecrawl.store.tables import sources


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
    row["state"], row["reason"] = health.trouble or ("ok", None)
    row["health"], row["checked_at"] = health.memory, check.at
    if health.is_success:
        row["succeeded_at"] = check.at
    return health.trouble
