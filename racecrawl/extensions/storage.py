"""Owns the crawl's database, its writer and its row in `runs`."""

import asyncio
import logging
from functools import cached_property

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from racecrawl.catalog.series.upkeep import catch_up
from racecrawl.cluster.guards import check_scrapyd_job
from racecrawl.crawl.arguments import read_arguments
from racecrawl.crawl.component import Component
from racecrawl.extensions.outcome import outcome_of
from racecrawl.store.database import Database, StoreError
from racecrawl.store.runs import begin_locked_run, update_run
from racecrawl.store.sql import key_of, utc_now
from racecrawl.store.writer import Writer

logger = logging.getLogger(__name__)


class Storage(Component):
    def __init__(self, crawler: Crawler) -> None:
        check_scrapyd_job(crawler.settings)
        if not crawler.settings.getbool("RACECRAWL_STORE"):
            raise NotConfigured
        super().__init__(crawler)
        assert crawler.spider
        arguments = read_arguments(crawler.spider)
        self.database = catch_up(Database(crawler.settings["RACECRAWL_DATABASE_URL"]))
        logger.info("Database: %s", self.database.name)
        self.run, self.lock = self.database.write(
            begin_locked_run,
            key_of(arguments.command),
            spider=crawler.spider.name,
            shard=str(arguments.shard) if arguments.shard else None,
            carries_on=arguments.only_leftovers,
            job=arguments.job,
            is_paused=crawler.settings.getbool("RACECRAWL_START_PAUSED"),
        )
        self.writer = Writer(self.database, self._write_failed)
        self._stopping: asyncio.Task[None] | None = None
        # Later than spider_closed, whose handlers may still write.
        crawler.signals.connect(self._close, signals.engine_stopped)

    def _write_failed(self, error: Exception) -> None:
        if self._stopping:
            return
        logger.error("%s", error, exc_info=None if isinstance(error, StoreError) else error)
        outcome_of(self.crawler).fail(str(error))
        if self.writer.is_down and self.crawler.engine.spider:
            self._stopping = asyncio.create_task(self.crawler.engine.close_spider_async(reason="database_error"))

    async def _close(self) -> None:
        outcome = outcome_of(self.crawler)
        try:
            await self.writer.flush()  # a write that fails now still changes the outcome
            await self.writer.call(update_run, self.run.id, {"ended_at": utc_now(), "outcome": outcome.word})
        except StoreError:
            pass  # reported already
        await self.writer.close()
        self.lock.discard()
        self.database.close()


class StorageExtension(Component):
    """The base of extensions that need the database, which they may use from `spider_opened` on."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("RACECRAWL_STORE"):
            raise NotConfigured
        super().__init__(crawler)

    @cached_property
    def storage(self) -> Storage:
        storage = storage_of(self.crawler)
        assert storage, "EXTENSIONS must keep racecrawl's Storage"
        return storage


def storage_of(crawler: Crawler) -> Storage | None:
    return crawler.get_extension(Storage)


def writer_of(crawler: Crawler) -> Writer | None:
    storage = storage_of(crawler)
    return storage.writer if storage else None
