"""Owns the crawl's database and its writer."""

import asyncio
import logging

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from racecrawl.component import Component
from racecrawl.extensions.outcome import outcome_of
from racecrawl.store.database import Database, StoreError
from racecrawl.store.writer import Writer

logger = logging.getLogger(__name__)


class Storage(Component):
    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("RACECRAWL_STORE"):
            raise NotConfigured
        super().__init__(crawler)
        self.database = Database(crawler.settings["RACECRAWL_DATABASE_URL"])
        self.writer = Writer(self.database, self._write_failed)
        self._stopping: asyncio.Task[None] | None = None
        logger.info("Database: %s", self.database.name)
        crawler.signals.connect(self._close, signals.spider_closed)

    def _write_failed(self, error: Exception) -> None:
        if self._stopping:
            return
        logger.error("%s", error, exc_info=None if isinstance(error, StoreError) else error)
        outcome_of(self.crawler).fail(str(error))
        if self.writer.is_down and self.crawler.engine.spider:
            self._stopping = asyncio.create_task(self.crawler.engine.close_spider_async(reason="database_error"))

    async def _close(self) -> None:
        await self.writer.close()
        self.database.close()


def writer_of(crawler: Crawler) -> Writer | None:
    storage = crawler.get_extension(Storage)
    return storage.writer if storage else None
