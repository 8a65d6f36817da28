"""Once a second, tells the database how the run is going, and learns whether it should pause."""

import asyncio
import logging
from contextlib import suppress

from scrapy import signals
from scrapy.crawler import Crawler
from sqlalchemy import Connection

from racecrawl.crawl.internals import wake
from racecrawl.extensions.outcome import outcome_of
from racecrawl.extensions.storage import StorageExtension
from racecrawl.items import InputError
from racecrawl.store.database import StoreError
from racecrawl.store.runs import beat

logger = logging.getLogger(__name__)


def progress_of(crawler: Crawler) -> dict[str, int]:
    def count(name: str) -> int:
        return int(crawler.stats.get_value(name, 0))

    return {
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
        self._beating: asyncio.Task[None] | None = None
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._stop, signals.spider_closed)

    def _start(self) -> None:
        self._set_paused(self._starts_paused)
        self._beating = asyncio.create_task(self._keep_beating())

    def _stop(self) -> None:
        if self._beating:
            self._beating.cancel()
        self.storage.writer.send(self._beat, progress_of(self.crawler))

    async def _keep_beating(self) -> None:
        with suppress(StoreError):  # it ends the crawl
            while True:
                self._set_paused(await self.storage.writer.submit(self._beat, progress_of(self.crawler)))
                await asyncio.sleep(1)

    def _beat(self, connection: Connection, reports: list[dict[str, int]]) -> list[bool]:
        self.storage.lock.keep_alive()
        return [beat(connection, self.storage.run.id, progress) for progress in reports]

    def _set_paused(self, paused: bool) -> None:
        engine = self.crawler.engine
        if paused and not engine.paused:
            logger.warning("Paused. `racecrawl resume` lets it go on.")
            engine.pause()
        elif engine.paused and not paused:
            logger.warning("Resumed.")
            engine.unpause()
            wake(self.crawler)
