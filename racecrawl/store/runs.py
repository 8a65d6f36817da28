"""Runs, and their claims on hosts. A run lives for as long as its process holds its lock."""

import os
import platform
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Engine, Row, select

from racecrawl.store.locks import Lock
from racecrawl.store.sql import update_by_id, upsert, utc_now
from racecrawl.store.tables import hosts, mutexes, runs, skips

# Later than this, what an interrupted run had seen is stale. Its waiting requests are fetched all the same.
_RESUMABLE_FOR = timedelta(hours=12)
# A shard may wait for its turn on a node until another has ended.
_JOINABLE_FOR = timedelta(minutes=10)
_KEPT_FOR = timedelta(days=365)


@dataclass(frozen=True)
class Run:
    """A round is a run together with the interrupted runs that it carries on, and with its fellow shards."""

    id: int
    round_id: int
    is_resumed: bool


def run_lock(engine: Engine, run_id: int) -> Lock:
    return Lock(engine, f"run-{run_id}")


def is_alive(connection: Connection, run_id: int) -> bool:
    return run_lock(connection.engine, run_id).is_taken(connection)


def live_runs(connection: Connection) -> list[Row[Any]]:
    unended = connection.execute(select(runs).where(runs.c.ended_at.is_(None)).order_by(runs.c.id)).all()
    return [row for row in unended if is_alive(connection, row.id)]


def begin_run(
    connection: Connection, /, command_key: str, shard: str | None = None, carries_on: bool = False, **details: object
) -> Run:
    """`carries_on` keeps the round of this shard's last run, however that ended."""
    upsert(connection, mutexes, [{"name": "runs"}], ["name"])  # shards that start together must see one another
    now = utc_now()
    same_command = select(runs).where(runs.c.command_key == command_key).order_by(runs.c.id.desc()).limit(1)
    last = connection.execute(same_command.where(runs.c.shard == shard)).first()
    round_id, is_resumed = None, False
    if last and (carries_on or last.outcome in (None, "interrupted")) and not is_alive(connection, last.id):
        run_lock(connection.engine, last.id).discard()
        if carries_on or now - last.heartbeat_at < _RESUMABLE_FOR:
            round_id, is_resumed = last.round_id, not carries_on
    if shard and not round_id:
        not_yet_joined = runs.c.round_id > (last.round_id if last else 0)
        sibling = connection.execute(same_command.where(not_yet_joined, runs.c.heartbeat_at > now - _JOINABLE_FOR))
        round_id = next((row.round_id for row in sibling.all()), None)
    values = {"command_key": command_key, "shard": shard, "process": f"{platform.node()}, process {os.getpid()}"}
    run_id = connection.execute(runs.insert(), {**values, **details, "started_at": now, "heartbeat_at": now}).lastrowid
    round_id = round_id or run_id
    update_run(connection, run_id, {"round_id": round_id})
    return Run(run_id, round_id, is_resumed)


def begin_locked_run(connection: Connection, /, command_key: str, **details: Any) -> tuple[Run, Lock]:
    """The lock is held before the run is committed, or another crawl could take the run for dead."""
    run = begin_run(connection, command_key, **details)
    lock = run_lock(connection.engine, run.id)
    lock.wait()
    return run, lock


def update_run(connection: Connection, run_id: int, values: dict[str, Any]) -> None:
    update_by_id(connection, runs, {run_id: values})


def order_stop(connection: Connection, run_id: int) -> None:
    update_run(connection, run_id, {"orders": _orders(connection, run_id) | {"stop": True}})


def withdraw_sources(connection: Connection, spider: str, urls: Collection[str]) -> None:
    """From the crawls that are running."""
    for row in live_runs(connection):
        if row.spider == spider:
            orders = _orders(connection, row.id)
            withdrawn = sorted({*orders.get("withdrawn", ()), *urls})
            update_run(connection, row.id, {"orders": orders | {"withdrawn": withdrawn}})


def _orders(connection: Connection, run_id: int) -> dict[str, Any]:
    return connection.scalar(select(runs.c.orders).where(runs.c.id == run_id).with_for_update()) or {}


def beat(connection: Connection, run_id: int, progress: dict[str, int]) -> bool:
    """True if the run has been asked to pause."""
    update_run(connection, run_id, {"heartbeat_at": utc_now(), "progress": progress})
    return bool(connection.scalar(select(runs.c.is_paused).where(runs.c.id == run_id)))


def save_beats(connection: Connection, reports: list[tuple[int, dict[str, int]]]) -> list[dict[str, Any]]:
    """Each run's orders, with `pause` among them."""
    return [{"pause": beat(connection, *report), **_orders(connection, report[0])} for report in reports]


def claim_hosts(connection: Connection, run_id: int, names: Collection[str]) -> dict[str, int]:
    """Take the hosts that no live run works on. Returns the others, each with its run."""
    if not names:
        return {}
    # Setting a column to itself locks the rows that were there already.
    upsert(connection, hosts, [{"host": name, "run_id": run_id} for name in names], ["host"])
    others = select(hosts).where(hosts.c.host.in_(names), hosts.c.run_id != run_id)
    holders = {row.host: row.run_id for row in connection.execute(others)}
    alive = {each for each in set(holders.values()) if is_alive(connection, each)}
    if free := [name for name, holder in holders.items() if holder not in alive]:
        connection.execute(hosts.update().where(hosts.c.host.in_(free)).values(run_id=run_id))
    return {name: holder for name, holder in holders.items() if holder in alive}


def claim_only(connection: Connection, run_id: int, names: Collection[str]) -> dict[str, int]:
    """It first gives up its other hosts, or two runs could wait for each other."""
    connection.execute(hosts.delete().where(hosts.c.run_id == run_id))
    return claim_hosts(connection, run_id, names)


def save_summary(connection: Connection, summaries: list[tuple[int, dict[str, Any]]]) -> None:
    """As a run ends, old runs go, with the skips that no later run has repeated."""
    update_by_id(connection, runs, {run_id: {"summary": summary} for run_id, summary in summaries})
    old = select(runs.c.id).where(runs.c.heartbeat_at < utc_now() - _KEPT_FOR)
    if ids := connection.scalars(old.limit(1000)).all():
        connection.execute(skips.delete().where(skips.c.run_id.in_(ids)))
        connection.execute(runs.delete().where(runs.c.id.in_(ids)))


def recent_runs(connection: Connection, count: int, offset: int = 0) -> list[Row[Any]]:
    return list(connection.execute(select(runs).order_by(runs.c.id.desc()).offset(offset).limit(count)))


def last_crawl(connection: Connection, /, **wanted: object) -> Row[Any] | None:
    """The latest run with the given values in its columns. The import of an archive is a run, but no crawl."""
    query = select(runs).filter_by(**wanted).where(runs.c.spider != "import")
    return connection.execute(query.order_by(runs.c.id.desc()).limit(1)).first()


def find_run(connection: Connection, run_id: int) -> Row[Any] | None:
    return connection.execute(select(runs).where(runs.c.id == run_id)).first()


def run_of_job(connection: Connection, job: str, after_id: int) -> Row[Any] | None:
    return connection.execute(select(runs).where(runs.c.id > after_id, runs.c.job == job)).first()
