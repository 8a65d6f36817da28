"""Once a second, tells the database how the run is going, and learns whether to pause, stop or leave a source."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

from racecrawl.crawl.internals import wake
from racecrawl.crawl.sources import sources_of
from racecrawl.extensions.outcome import outcome_of
from racecrawl.extensions.storage import StorageExtension
from racecrawl.items import InputError
from racecrawl.scheduler import scheduler_of
from racecrawl.store.database import StoreError
from racecrawl.store.runs import save_beats

logger = logging.getLogger(__name__)


def progress_of(crawler: Crawler) -> dict[str, int]:
    def count(name: str) -> int:
        return int(crawler.stats.get_value(name, 0))

    waits_for = outcome_of(crawler).waits_for
    return {
        **({"waits_for": waits_for} if waits_for else {}),
        "fetched": count("response_received_count") + count("racecrawl/pages/not_modified"),
        "waiting": count("scheduler/enqueued") - count("scheduler/dequeued"),
        "new": count("racecrawl/notices/new"),
        "changed": count("racecrawl/notices/changed"),
        "contests": count("racecrawl/contests/new"),
        "sources": outcome_of(crawler).sources_ok,
    }


class Heartbeat(StorageExtension):
    def __init__(self, crawler: Crawler) -> None:
        self._starts_paused = crawler.settings.getbool("RACECRAWL_START_PAUSED")
        if self._starts_paused and not crawler.settings.getbool("RACECRAWL_STORE"):
            raise InputError("A crawl with RACECRAWL_STORE=0 cannot start paused: `resume` needs the database.")
        super().__init__(crawler)
        self._tasks: list[asyncio.Task[None]] = []
        self._stopping: asyncio.Task[None] | None = None
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._stop, signals.spider_closed)

    def _start(self) -> None:
        self._set_paused(self._starts_paused)
        self._tasks = [asyncio.create_task(self._keep_beating()), asyncio.create_task(self._keep_lock())]

    def _stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        self.storage.writer.send(save_beats, self._report())

    def _report(self) -> tuple[int, dict[str, int]]:
        return self.storage.run.id, progress_of(self.crawler)

    async def _keep_beating(self) -> None:
        with suppress(StoreError):  # it ends the crawl
            while True:
                self._obey(await self.storage.writer.submit(save_beats, self._report()))
                await asyncio.sleep(1)

    async def _keep_lock(self) -> None:
        """Apart from the writer, which may wait for a row longer than the lock lasts."""
        try:
            with self.storage.database.plain_errors("write to"):
                while True:
                    await asyncio.to_thread(self.storage.lock.keep_alive)
                    await asyncio.sleep(1)
        except StoreError as error:  # another crawl may have taken over
            self.storage.writer.fail(error)

    def _obey(self, orders: dict[str, Any]) -> None:
        self._set_paused(orders["pause"])
        withdrawn = sources_of(self.crawler.spider).withdrawn
        if fresh := set(orders.get("withdrawn", ())) - withdrawn:
            withdrawn |= fresh
            if (scheduler := scheduler_of(self.crawler)) is not None:
                scheduler.drop_withdrawn()
        if "stop" in orders and not self._stopping:
            self._stopping = asyncio.create_task(self.crawler.engine.close_spider_async(reason="shutdown"))

    def _set_paused(self, paused: bool) -> None:
        engine = self.crawler.engine
        if paused and not engine.paused:
            logger.warning("Paused. `racecrawl resume` lets it go on.")
            engine.pause()
        elif engine.paused and not paused:
            logger.warning("Resumed.")
            engine.unpause()
            wake(self.crawler)
