"""`revisit=new`: scrapy-deltafetch, over the stored notices in place of its own file.

As released it cannot start on this Scrapy. It also marks a page before its item is stored, and so would lose it.
"""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy_deltafetch import DeltaFetch

from racecrawl.crawl.arguments import read_arguments
from racecrawl.crawl.internals import deltafetch_key
from racecrawl.crawl.record import record_of
from racecrawl.extensions.storage import writer_of
from racecrawl.store.visits import notice_keys
from racecrawl.store.writer import Writer


class StoredNoticesDeltaFetch(DeltaFetch):  # type: ignore[misc]
    def __init__(self, crawler: Crawler, writer: Writer) -> None:
        super().__init__(None, stats=crawler.stats)
        self.db: set[bytes] = set()
        self.fingerprint = crawler.request_fingerprinter.fingerprint
        self._writer = writer
        crawler.signals.connect(self.spider_opened, signals.spider_opened)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        writer = writer_of(crawler)
        if not writer or not crawler.spider or read_arguments(crawler.spider).revisit != "new":
            raise NotConfigured
        return cls(crawler, writer)

    async def spider_opened(self, spider: Any) -> None:
        self.db = set(map(bytes.fromhex, await self._writer.call(notice_keys, spider.name)))

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, Request) and self._is_known(output):
                self.stats.inc_value("deltafetch/skipped")
            else:
                yield output

    def _is_known(self, request: Request) -> bool:
        return record_of(request).listed is None and deltafetch_key(self, request) in self.db
