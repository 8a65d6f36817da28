"""The spider behind `racecrawl import`. It has no name of its own, so `crawl` does not offer it."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any

from scrapy import Request
from scrapy.http import Response

from racecrawl.crawl.record import record_of
from racecrawl.crawl.rows import is_file, walled_notice
from racecrawl.items import Notice, from_record
from racecrawl.spiders.base import NoticeSpider


class ArchiveSpider(NoticeSpider):
    """Follows no link: `captures` names every page, with what its row said."""

    captures: Iterable[tuple[str, dict[str, Any]]]

    async def start(self) -> AsyncIterator[Any]:
        for url, meta in self.captures:
            while self.crawler.engine.needs_backout():  # Scrapy would queue the whole archive
                await asyncio.sleep(0.005)
            yield Request(url, errback=self.failed, meta=meta, dont_filter=True)

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Notice]:
        record = record_of(response)
        if record.record is not None:
            # Without a page, since there is none to fill its blanks from.
            yield from_record(Notice, record.record)
        elif record.wall:
            yield walled_notice(response.url, record.meta, record.wall)
        elif is_file(response) or (
            (found := self.survey(response)) and self.is_notice(response.url, str(record.role), found, self.rules)
        ):
            yield Notice()
