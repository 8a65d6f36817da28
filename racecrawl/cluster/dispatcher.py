"""Sees each shard of a crawl through to its end. The database says how a job fares; Scrapyd only whether it runs."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from scrapy import Spider
from sqlalchemy import Row

from racecrawl.cluster.nodes import Node, NodeError
from racecrawl.crawl.arguments import read_arguments
from racecrawl.items import InputError
from racecrawl.scope.shards import Shard
from racecrawl.scope.urls import host_of
from racecrawl.store.database import Database
from racecrawl.store.runs import is_alive, recent_runs, run_of_job
from racecrawl.store.visits import HANDED_OVER, unfinished_visits

_TRIES = 3  # of each shard, in each pass
_PASSES = 10
_POLL_SECONDS = 0.5
# How long a job may be without its lock, while its node is silent or still lists it. A starting job has none yet.
_PATIENCE_SECONDS = 5
_START_SECONDS = 30
_LOG_LINES = 8
_SOURCES_FAILED = "Every source failed"
# The dispatcher sets these, or Scrapyd would take them for its own.
_RESERVED = ("shard", "leftovers", "project", "spider", "jobid", "setting", "_job")


@dataclass
class Job:
    shard: Shard
    node: Node
    only_leftovers: bool
    attempt: int
    id: str = field(default_factory=lambda: uuid4().hex)
    state: str = "queued"  # then starting, running or paused; at last ok, failed or lost
    run: Row[Any] | None = None
    seen_at: float = field(default_factory=time.monotonic)  # when it was last known to be well

    @property
    def is_over(self) -> bool:
        return self.state in ("ok", "failed", "lost")

    @property
    def progress(self) -> dict[str, int]:
        return (self.run and self.run.progress) or {}

    @property
    def summary(self) -> dict[str, Any]:
        return (self.run and self.run.summary) or {}


@dataclass
class Dispatcher:
    database: Database
    nodes: list[Node]
    spider: str
    arguments: Mapping[str, str]
    settings: list[str]
    warn: Callable[[str], None]
    show: Callable[[list[Job]], None]
    jobs: list[Job] = field(default_factory=list)
    _failures: list[str] = field(default_factory=list)
    _last_run: int = 0

    def run(self, count: int | None) -> list[str]:
        """Why the crawl failed, if it did. By default there is a shard for each node that answers."""
        for node in list(self.nodes):
            try:
                node.check(self.spider)
            except NodeError as error:
                self._drop(node, str(error))
        if not self.nodes:
            raise InputError("No node can run the crawl. Start Scrapyd on one, and deploy to it: scrapyd-deploy TARGET")
        self._last_run = max((row.id for row in self.database.read(recent_runs, 1)), default=0)
        count = count or len(self.nodes)
        shards = [Shard(number + 1, count) for number in range(count)]
        self._run_pass(shards, only_leftovers=False)
        self._finish_leftovers(shards)
        return self._verdict()

    def cancel(self) -> None:
        for job in self.jobs:
            if not job.is_over and not job.node.cancel(job.id):
                self.warn(f"Shard {job.shard} may still run: {job.node.url} does not answer.")

    def _finish_leftovers(self, shards: list[Shard]) -> None:
        before: set[str] = set()
        left = self._leftovers()
        for _ in range(_PASSES):
            if not left or left == before or self._failures:
                break
            hosts = set(map(host_of, left))
            self._run_pass([shard for shard in shards if any(map(shard.holds, hosts))], only_leftovers=True)
            before, left = left, self._leftovers()
        if left:
            self.warn(f"Pages that shards left for one another and that wait for the next run: {len(left)}")

    def _leftovers(self) -> set[str]:
        rounds = {job.run.round_id for job in self.jobs if job.run}
        capped = {source for job in self.jobs for source in job.summary.get("capped_sources", ())}
        rows = self.database.read(unfinished_visits, self.spider)
        return {
            row.url for row in rows if row.reason == HANDED_OVER and row.round_id in rounds and row.source not in capped
        }

    def _run_pass(self, shards: list[Shard], *, only_leftovers: bool) -> None:
        for shard in shards:
            self._schedule(shard, only_leftovers, 1)
        while active := [job for job in self.jobs if not job.is_over]:
            time.sleep(_POLL_SECONDS)
            # Nodes first: a job that they call finished has then written all that it will.
            listed = {node: _states_of(node) for node in {job.node for job in active}}
            for job in active:
                states = listed[job.node]
                self._follow(job, "silent" if states is None else states.get(job.id, "finished"))
            self.show(self.jobs)

    def _schedule(self, shard: Shard, only_leftovers: bool, attempt: int) -> None:
        def burden(node: Node) -> tuple[int, int]:
            its = [job for job in self.jobs if job.node is node]
            return sum(job.state == "lost" for job in its), sum(not job.is_over for job in its)

        arguments = {**self.arguments, "shard": str(shard), **({"leftovers": "1"} if only_leftovers else {})}
        for node in sorted(self.nodes, key=burden):
            job = Job(shard, node, only_leftovers, attempt)
            self.jobs.append(job)  # first, so that Ctrl-C cancels it
            try:
                node.schedule(job.id, self.spider, arguments, self.settings)
                return
            except NodeError as error:
                self.jobs.pop()
                node.cancel(job.id)  # only the answer may have been lost
                self._drop(node, str(error))
        self._failures.append(f"Shard {shard} is not finished: no node is left to run it.")

    def _follow(self, job: Job, on_node: str) -> None:
        with self.database.reading() as connection:
            run = run_of_job(connection, job.id, self._last_run)
            lives = run is not None and is_alive(connection, run.id)
            job.run = run = run_of_job(connection, job.id, self._last_run) if run and not lives else run
        if run is None:
            self._follow_start(job, on_node)
        elif lives:
            job.state, job.seen_at = "paused" if run.is_paused else "running", time.monotonic()
        elif run.outcome in ("ok", "failed"):
            job.state = run.outcome
        elif on_node == "finished" or time.monotonic() - job.seen_at > _PATIENCE_SECONDS:
            self._move(job, "its node does not answer" if on_node == "silent" else f"it was {run.outcome or 'killed'}")

    def _follow_start(self, job: Job, on_node: str) -> None:
        if on_node == "silent":
            if time.monotonic() - job.seen_at > _START_SECONDS:
                self._drop(job.node, "it does not answer")
                self._move(job, "its node does not answer")
            return
        job.seen_at = time.monotonic()
        if on_node == "pending":
            return
        job.state, log = "starting", job.node.log(self.spider, job.id)
        is_crawling = "Spider opened" in log
        if (is_crawling or on_node == "finished") and not self.database.read(run_of_job, job.id, self._last_run):
            lines = log.splitlines()
            if is_crawling:
                lines = [line for line in lines if "Database: " in line]
            reason = "uses another database than" if is_crawling else "ended before it reached"
            end = "".join(f"\n    {line}" for line in lines[-_LOG_LINES:]) or " nothing. Look at Scrapyd's own log."
            self._drop(job.node, f"its job {reason} {self.database.name}. The job's log says:{end}")
            self._move(job, "it did not start on this database")

    def _move(self, job: Job, reason: str) -> None:
        """Only for a job that holds no lock, and so no host."""
        job.state = "lost"
        job.node.cancel(job.id, "KILL")
        self.warn(f"Shard {job.shard} is lost on {job.node.url}: {reason}.")
        if job.attempt < _TRIES:
            self._schedule(job.shard, job.only_leftovers, job.attempt + 1)
        else:
            self._failures.append(f"Shard {job.shard} is not finished: it was lost {_TRIES} times.")

    def _drop(self, node: Node, reason: str) -> None:
        if node in self.nodes:
            self.nodes.remove(node)
            self.warn(f"Skipping {node.url}: {reason}")

    def _verdict(self) -> list[str]:
        """That all sources failed counts only if it is true of all shards together."""
        any_answered = any(job.progress.get("sources") for job in self.jobs)
        failures = list(self._failures)
        for job in self.jobs:
            if hosts := job.summary.get("left_hosts"):
                self.warn(f"Shard {job.shard} left to another crawl: {', '.join(hosts)}")
            if job.state == "failed":
                reasons = job.summary.get("failures") or ["It failed as it closed. Its log says why."]
                counted = [each for each in reasons if not (any_answered and each.startswith(_SOURCES_FAILED))]
                failures += [f"Shard {job.shard}: {each}" for each in counted]
        return failures


def _states_of(node: Node) -> dict[str, str] | None:
    try:
        return node.states()
    except NodeError:
        return None


def check_arguments(arguments: dict[str, str]) -> None:
    """So that a mistake shows here, and not on every node."""
    if reserved := next((name for name in _RESERVED if name in arguments), None):
        raise InputError(f"-a {reserved} cannot be given to dispatch. See: racecrawl dispatch --help")
    read_arguments(Spider(**{**arguments, "name": "any"}))
