"""What the desk's first page answers: did it run, what is new, what closes soon, and what is broken."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.contests import load_contests
from racecrawl.items import Contest
from racecrawl.operations.office import Office
from racecrawl.operations.runs import run_record
from racecrawl.operations.timer.routines import MORNING, ROUNDUP, Step, last_turn, next_turn
from racecrawl.store import sources
from racecrawl.store.browse import QUEUE, Filters, count_contests, find_contests
from racecrawl.store.runs import last_crawl

STALE_AFTER = timedelta(days=2)
NEW_FOR = timedelta(hours=24)
NAMED = 3


@dataclass(frozen=True, kw_only=True)
class Overview:
    last_run: dict[str, Any] | None
    last_success: datetime | None  # in UTC
    is_stale: bool
    next_at: datetime | None
    steps: list[Step]  # of the last morning, and of a weekly round-up that failed

    waiting: int
    arrived: int  # of those that wait, the ones found within NEW_FOR
    changed: int  # and the published ones that have changed

    closing: int  # published
    closing_first: list[Contest]
    closing_unreviewed: int

    sources: dict[str, int]  # by health
    broken_first: list[Row[Any]]
    quiet: int


def overview(connection: Connection, office: Office, now: datetime) -> Overview:
    utc = now.astimezone(UTC).replace(tzinfo=None)
    last, success = last_crawl(connection), last_crawl(connection, outcome="ok")
    # Before it had a source, no crawl could succeed.
    watching_since = sources.first_active_at(connection)
    owed_since = watching_since and max(watching_since, success.ended_at if success else watching_since)
    morning, roundup = last_turn(connection, MORNING), office.roundup_to and last_turn(connection, ROUNDUP)
    unsent = [step for step in roundup.steps if step.state == "failed"] if roundup else []
    queue = Filters.at(now, state="open", **QUEUE)
    closing = Filters.at(now, statuses=("published",), state="closing")
    return Overview(
        last_run=run_record(connection, last) if last else None,
        last_success=success.ended_at if success else None,
        is_stale=bool(owed_since and utc - owed_since >= STALE_AFTER),
        next_at=next_turn(connection, MORNING, office, now),
        steps=(morning.steps if morning else []) + unsent,
        waiting=count_contests(connection, queue),
        arrived=count_contests(connection, replace(queue, statuses=("new",), found_after=utc - NEW_FOR)),
        changed=count_contests(connection, replace(queue, statuses=("published",))),
        closing=count_contests(connection, closing),
        closing_first=load_contests(connection, find_contests(connection, closing, limit=NAMED)),
        closing_unreviewed=count_contests(connection, replace(queue, statuses=("new",), state="closing")),
        sources=sources.group_sizes(connection, ""),
        broken_first=sources.sources_by_health(connection, "broken", "", 0, NAMED),
        quiet=sources.count_quiet(connection),
    )
