"""The crawl's one way to the database: a thread that commits waiting work in batches, in order."""

import asyncio
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from sqlalchemy import Connection

from racecrawl.store.database import Database, StoreError

A = TypeVar("A")
R = TypeVar("R")
# Takes every waiting value at once, and returns one result for each, or None.
Operation = Callable[[Connection, list[A]], Sequence[R] | None]

_MAX_BATCH = 2000
# A transaction costs far more than a row, so after each, work gathers thrice as long, within these seconds.
_GATHER = (0.02, 0.2)


@dataclass(slots=True)
class _Job:
    operation: Operation[Any, Any]
    value: Any
    future: asyncio.Future[Any] | None
    result: Any = None
    error: Exception | None = None


class Writer:
    """Nothing commits before what was submitted ahead of it. After an outage, nothing commits at all."""

    def __init__(self, database: Database, on_error: Callable[[Exception], None]) -> None:
        self._database = database
        self._on_error = on_error
        self._loop = asyncio.get_event_loop()
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._outage: Exception | None = None
        self._thread = threading.Thread(target=self._work, name="racecrawl-writer", daemon=True)
        self._thread.start()

    def submit(self, operation: Operation[A, R], value: A) -> asyncio.Future[R]:
        """The result arrives once it is committed."""
        future: asyncio.Future[R] = self._loop.create_future()
        self._jobs.put(_Job(operation, value, future))
        return future

    def send(self, operation: Operation[A, Any], value: A) -> None:
        """For writes that nobody waits for. Later work may depend on them, so a failure counts as an outage."""
        self._jobs.put(_Job(operation, value, None))

    async def call(self, work: Callable[..., R], *args: Any) -> R:
        """Run `work(connection, *args)` in its turn."""
        result: R = await self.submit(_call_each, (work, args))
        return result

    async def flush(self) -> None:
        await self.call(lambda _: None)

    async def close(self) -> None:
        self._jobs.put(None)
        await asyncio.to_thread(self._thread.join)

    def _work(self) -> None:
        while True:
            jobs, closing = self._take_batch()
            began = time.monotonic()
            if jobs:
                self._commit(jobs)
                self._loop.call_soon_threadsafe(self._report, jobs)
            if closing:
                return
            if len(jobs) < _MAX_BATCH:
                time.sleep(min(max(_GATHER[0], 3 * (time.monotonic() - began)), _GATHER[1]))

    def _take_batch(self) -> tuple[list[_Job], bool]:
        jobs: list[_Job] = []
        while len(jobs) < _MAX_BATCH:
            try:
                job = self._jobs.get(block=not jobs)
            except Empty:
                break
            if job is None:
                return jobs, True
            jobs.append(job)
        return jobs, False

    def _commit(self, jobs: list[_Job]) -> None:
        error = self._outage
        if not error:
            try:
                self._database.write(_run, jobs)
            except Exception as failure:
                error = failure
                if (isinstance(error, StoreError) and error.outage) or (len(jobs) == 1 and not jobs[0].future):
                    self._outage = error
        if error and not self._outage and len(jobs) > 1:
            for job in jobs:  # one refused row must not cost the others
                self._commit([job])
        else:
            for job in jobs:
                job.error = error

    def _report(self, jobs: list[_Job]) -> None:
        for error in {job.error for job in jobs if job.error}:
            self._on_error(error)
        for job in jobs:
            if job.future and not job.future.done():
                if job.error:
                    job.future.set_exception(StoreError(str(job.error)))
                else:
                    job.future.set_result(job.result)

    @property
    def is_down(self) -> bool:
        return self._outage is not None


def _run(connection: Connection, jobs: list[_Job]) -> None:
    # A call sees all that was submitted before it, and nothing after. Between calls, like work runs together.
    for _, stretch in groupby(jobs, key=lambda job: job.operation is _call_each):
        _run_grouped(connection, stretch)


def _run_grouped(connection: Connection, jobs: Iterable[_Job]) -> None:
    groups: dict[Operation[Any, Any], list[_Job]] = defaultdict(list)
    for job in jobs:
        groups[job.operation].append(job)
    for operation, group in groups.items():
        for job, result in zip(group, operation(connection, [job.value for job in group]) or (), strict=False):
            job.result = result


def _call_each(connection: Connection, calls: list[tuple[Callable[..., Any], tuple[Any, ...]]]) -> list[Any]:
    return [work(connection, *args) for work, args in calls]
