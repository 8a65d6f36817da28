"""How each source answered last."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from racecrawl.store.sources import saved_sources
from racecrawl.store.sql import update_by_id, utc_now
from racecrawl.store.tables import sources

# A state and its reason.
Problem = tuple[str, str]


@dataclass(frozen=True)
class Reading:
    """What a source's page held. It stands until the page is read again."""

    rows: int
    problem: Problem | None


@dataclass(frozen=True)
class Check:
    spider: str
    source: str
    failure: Problem | None = None  # no page came
    move: Problem | None = None
    reading: Reading | None = None  # none after a failure, or a 304
    at: datetime = field(default_factory=utc_now)


def record_checks(connection: Connection, checks: list[Check]) -> list[Problem | None]:
    """What is wrong with each source now."""
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    for spider in sorted({check.spider for check in checks}):
        saved = saved_sources(connection, spider, [check.source for check in checks], lock=True)
        rows |= {(spider, url): row._asdict() for url, row in saved.items()}
    problems = [_apply(check, rows.get((check.spider, check.source), {})) for check in checks]
    names = ("state", "reason", "health", "checked_at", "succeeded_at")
    update_by_id(connection, sources, {row["id"]: {name: row[name] for name in names} for row in rows.values()})
    return problems


def first_problem(check: Check) -> Problem | None:
    """Where nothing is known of earlier crawls."""
    return _apply(check, {})


def _apply(check: Check, row: dict[str, Any]) -> Problem | None:
    health = row["health"] = dict(row.get("health") or {})
    if reading := check.reading:
        health["problem"] = reading.problem
        if reading.rows:
            health["rows"] = reading.rows
        elif health.get("rows") and (not reading.problem or reading.problem[0] == "empty"):
            health["problem"] = ("empty", f"its list has no rows any more; it last had {health['rows']}")
    content = health.get("problem")
    fault = check.failure or (content and (content[0], content[1]))
    problem: Problem | None = fault or check.move
    if fault and check.move:
        (state, reason), is_wall = check.move, check.move[0] == "login"
        problem = check.move if is_wall else (state, f"{reason} ({fault[1]})")
    row["state"], row["reason"] = problem or ("ok", None)
    row["checked_at"] = check.at
    if not fault and row["state"] != "login":
        row["succeeded_at"] = check.at
    return problem
