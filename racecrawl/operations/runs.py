"""Runs as the records that `report` and the desk show, and pausing or stopping the live ones."""

from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.items import InputError, to_record
from racecrawl.reasons import Reason
from racecrawl.store.runs import find_run, is_alive, live_runs, order_stop, recent_runs, update_run


def run_record(connection: Connection, row: Row[Any]) -> dict[str, Any]:
    """A run that has not ended, or was killed, has its last `progress` and no summary."""
    state = row.outcome
    if state is None:
        state = "killed" if not is_alive(connection, row.id) else "paused" if row.is_paused else "running"
    names = ("spider", "shard", "job", "process", "started_at", "ended_at", "progress")
    return {
        "run": row.id,
        "state": state,
        "is_stopping": state in ("running", "paused") and "stop" in (row.orders or {}),
        "carries_on": row.round_id if row.round_id != row.id and not row.shard else None,
        **{name: to_record(getattr(row, name)) for name in names},
        **(row.summary or {}),
    }


def run_records(connection: Connection, count: int) -> list[dict[str, Any]]:
    return [run_record(connection, row) for row in recent_runs(connection, count)]


def live_records(connection: Connection) -> list[dict[str, Any]]:
    return [run_record(connection, row) for row in live_runs(connection)]


def report_of(connection: Connection, run_id: int | None) -> dict[str, Any]:
    """Of the latest run, unless one is named."""
    if run_id is None:
        if not (latest := run_records(connection, 1)):
            raise InputError("No crawl has run yet. Start one: racecrawl crawl race")
        return latest[0]
    if not (row := find_run(connection, run_id)):
        raise InputError(f"There is no run {run_id}. `racecrawl report --list` shows the recent ones.")
    return run_record(connection, row)


def set_paused(connection: Connection, run_id: int | None, paused: bool) -> list[int]:
    """Every live run, unless one is named. Returns their numbers."""
    chosen = [row.id for row in live_runs(connection) if run_id in (None, row.id)]
    if not chosen:
        raise InputError("No crawl is running." if run_id is None else Reason("job/ended", run=run_id))
    for each in chosen:
        update_run(connection, each, {"is_paused": paused})
    return chosen


def stop_run(connection: Connection, run_id: int) -> bool:
    """False if it is stopping already. A shard is not stopped, since its dispatcher would start it again."""
    row = next((row for row in live_runs(connection) if row.id == run_id), None)
    if row is None:
        raise InputError(Reason("job/ended", run=run_id))
    if row.shard:
        raise InputError(Reason("job/shard", run=run_id))
    order_stop(connection, run_id)
    return "stop" not in (row.orders or {})
