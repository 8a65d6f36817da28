"""Reads pages in this process while that is light work, and in a pool of workers once it is not.

The writer then gets a process too.
"""

import asyncio
import os
import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar

from scrapy import signals
from scrapy.crawler import Crawler

from racecrawl.crawl.component import Component
from racecrawl.crawl.workers.pool import Pool
from racecrawl.crawl.workers.writing import WritingChild
from racecrawl.extensions.storage import writer_of
from racecrawl.items import InputError
from racecrawl.memory import collect_less

T = TypeVar("T")

# With more, this process could not keep them busy.
_MOST_WORKERS = 3
# The pool starts when reading has taken this many seconds out of a window of this many.
_BUSY, _WINDOW = 1.0, 5.0
# A page of more characters could hold up every host for a second.
_LARGE_PAGE = 500_000


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Workers(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        given = crawler.settings["RACECRAWL_WORKERS"]
        if given is not None and not (str(given).isdecimal() and int(given) <= 64):
            raise InputError(f"RACECRAWL_WORKERS={given} is not a number from 0 to 64.")
        self._size = min(_cores(), _MOST_WORKERS) if given is None else int(given)
        self._pool = Pool(max(self._size, 1))  # it starts no process until it is given a page
        self._takes_all = given is not None
        self._window_began, self._busy = time.monotonic(), 0.0
        self._timeout = crawler.settings.getfloat("RACECRAWL_PAGE_TIMEOUT")
        self._watch: asyncio.Task[None] | None = None
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._close, signals.spider_closed)

    def _open(self) -> None:
        self._watch = asyncio.create_task(self._end_overdue())
        sys.setswitchinterval(0.001)  # the writer and the pool's threads wait this long after each system call
        collect_less()
        if self._takes_all and self._size:
            self._take_all()

    def _take_all(self) -> None:
        self._takes_all = True
        if writer := writer_of(self.crawler):
            writer.helper = WritingChild()

    async def rest(self) -> None:
        """Once the pages are done, the children give their memory back."""
        self._pool.close()
        self._pool, self._takes_all, self._busy = Pool(max(self._size, 1)), False, 0
        if writer := writer_of(self.crawler):
            await writer.dismiss_helper()

    async def _end_overdue(self) -> None:
        while self._timeout:
            await asyncio.sleep(0.5)
            self._pool.end_overdue(self._timeout)

    def _close(self) -> None:
        if self._watch:
            self._watch.cancel()
        self._pool.close()

    async def run(self, length: int, function: Callable[..., T], *arguments: Any) -> T:
        """`length` is that of the page. Raises WorkerError where the page hangs or kills a worker."""
        if self._size and (self._takes_all or length > _LARGE_PAGE):
            self.crawler.stats.inc_value("racecrawl/workers/calls")
            return await asyncio.wrap_future(self._pool.submit(function, *arguments))
        began, spent = time.monotonic(), time.thread_time()
        if began - self._window_began > _WINDOW:
            self._window_began, self._busy = began, 0
        result = function(*arguments)
        self._busy += time.thread_time() - spent
        if self._busy > _BUSY and self._size > 1:
            self._take_all()
        return result


def workers_of(crawler: Crawler) -> Workers:
    workers = crawler.get_extension(Workers)
    assert workers, "EXTENSIONS must keep racecrawl's Workers"
    return workers
