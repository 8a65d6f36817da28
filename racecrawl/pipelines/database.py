"""The base of the stages that need the database."""

from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from racecrawl.crawl.component import Component
from racecrawl.crawl.failures import NotStored
from racecrawl.extensions.storage import writer_of
from racecrawl.items import Notice
from racecrawl.store.database import StoreError


class DatabaseStage(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        writer = writer_of(crawler)
        if writer is None:
            raise NotConfigured
        self.writer = writer

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Notice):
            try:
                await self.process_notice(item)
            except StoreError as error:  # already logged once, and it fails the run
                raise NotStored(str(error), log_level="DEBUG") from None
        return item

    async def process_notice(self, notice: Notice) -> None:
        raise NotImplementedError
