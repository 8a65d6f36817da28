"""The crawl's one way to the database: a thread that commits waiting work in batches, in order.

Once it has a helper, another process commits each batch whose operations are all module-level functions of ours, or
partials of them. They get copies of their values, so an operation must tell its caller everything by its result.
"""

import asyncio
import logging
import pickle
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from queue import Empty, SimpleQueue
from types import FunctionType
from typing import Any, Protocol, TypeVar

from sqlalchemy import URL, Connection

from racecrawl.store.database import Database, StoreError

logger = logging.getLogger(__name__)

A = TypeVar("A")
R = TypeVar("R")
# Takes every waiting value at once, and returns one result for each, or None.
Operation = Callable[[Connection, list[A]], Sequence[R] | None]
_Batch = list[tuple[Operation[Any, Any], Any]]

_MAX_BATCH = 2000
# A transaction costs far more than a row, so after each, work gathers thrice as long, within these seconds.
_GATHER = (0.02, 0.2)


class Helper(Protocol):
    """Another process."""

    def call(self, function: Callable[..., Any], *arguments: Any) -> tuple[Any, str | None]:
        """The result, or what was raised."""

    def close(self) -> None: ...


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
        self.helper: Helper | None = None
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
        await self.call(_nothing)

    async def dismiss_helper(self) -> None:
        helper, self.helper = self.helper, None
        try:
            await self.flush()  # so that it has no batch under way
        finally:
            if helper:
                await asyncio.to_thread(helper.close)

    def fail(self, error: Exception) -> None:
        """Begin an outage."""
        self._outage = self._outage or error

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
                if self.helper:
                    self.helper.close()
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
                results = self._write([(job.operation, job.value) for job in jobs])
                for job, result in zip(jobs, results, strict=True):
                    job.result = result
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

    def _write(self, batch: _Batch) -> list[Any]:
        if helper := self.helper:
            try:
                message = _pack(batch)
            except Exception as error:  # pickling may raise anything
                problem: str | None = repr(error)
            else:
                answer, problem = helper.call(_write_packed, self._database.url, message)
                if isinstance(answer, StoreError):
                    raise answer
                if not problem:
                    return list(pickle.loads(answer))
            # Nothing was committed. If the fault is the batch's own, it is raised here with its traceback.
            logger.debug("This process writes a batch itself: %s", problem)
        return self._database.write(_run, batch)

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


def _pack(batch: _Batch) -> bytes:
    for work in {value[0] if operation is _call_each else operation for operation, value in batch}:
        function = work.func if isinstance(work, partial) else work
        # A method, or a user's function, may rely on the state of this process.
        if not (isinstance(function, FunctionType) and function.__module__.startswith("racecrawl.")):
            raise pickle.PicklingError(f"{function!r} is not one of racecrawl's functions")
    return pickle.dumps(batch)


_opened = cache(Database)


def _write_packed(url: URL, message: bytes) -> bytes | StoreError:
    """In the helper. Returns an outage. Results are pickled before the commit, so that nothing fails after it."""
    batch = pickle.loads(message)
    try:
        return _opened(url).write(lambda connection: pickle.dumps(_run(connection, batch)))
    except StoreError as error:
        if error.outage:
            return error
        raise


def _run(connection: Connection, batch: _Batch) -> list[Any]:
    results: dict[int, Any] = {}
    # A call sees all that was submitted before it, and nothing after. Between calls, like work runs together.
    for _, stretch in groupby(range(len(batch)), key=lambda index: batch[index][0] is _call_each):
        groups: dict[Operation[Any, Any], list[int]] = defaultdict(list)
        for index in stretch:
            groups[batch[index][0]].append(index)
        for operation, group in groups.items():
            results.update(zip(group, operation(connection, [batch[index][1] for index in group]) or (), strict=False))
    return [results.get(index) for index in range(len(batch))]


def _nothing(connection: Connection) -> None:
    pass


def _call_each(connection: Connection, calls: list[tuple[Callable[..., Any], tuple[Any, ...]]]) -> list[Any]:
    return [work(connection, *args) for work, args in calls]
