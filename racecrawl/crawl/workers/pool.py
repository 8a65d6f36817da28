"""A few children that read pages, each fed by a thread of its own."""

import pickle
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from racecrawl.crawl.workers.child import GONE, Child
from racecrawl.reasons import Reason

T = TypeVar("T")


class WorkerError(Exception):
    """Its message says what the page did to its worker."""


class _Worker(Child):
    busy_since: float | None = None
    was_overdue = False


class Pool:
    """The standard library's pool fails every waiting call when one worker dies, and cannot end a call that hangs."""

    def __init__(self, size: int) -> None:
        self._threads = ThreadPoolExecutor(size, "racecrawl-worker")
        self._workers: dict[int, _Worker] = {}  # by thread

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        return self._threads.submit(self._call, pickle.dumps((function, arguments)))

    def _call(self, message: bytes) -> Any:
        thread = threading.get_ident()
        for _ in range(2):  # the first death may have had another cause than this page
            worker = self._workers.get(thread) or self._workers.setdefault(thread, _Worker("pages"))
            worker.busy_since = time.monotonic()
            try:
                result, problem = worker.call(message)
            except GONE:
                self._workers.pop(thread).stop()
                if worker.was_overdue:
                    raise WorkerError(Reason("worker/timeout")) from None
                continue
            worker.busy_since = None
            if problem:
                raise WorkerError(Reason("worker/raised", error=problem))
            return result
        raise WorkerError(Reason("worker/killed"))

    def end_overdue(self, seconds: float) -> None:
        for worker in list(self._workers.values()):
            if (since := worker.busy_since) and time.monotonic() - since > seconds:
                worker.was_overdue = True
                worker.process.kill()

    def close(self) -> None:
        self.end_overdue(-1)
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers.values():
            worker.stop()
