"""Feeds the scheduler: seeds no faster than they are fetched, and links with the ticket of their page."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from racecrawl.crawl.record import record_of
from racecrawl.scheduler import scheduler_of

_WAITING_SEEDS = 10_000


class FeedingMiddleware(BaseSpiderMiddleware):
    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            yield output
            scheduler = scheduler_of(self.crawler)
            while scheduler is not None and scheduler.waiting_seeds >= _WAITING_SEEDS:
                await asyncio.sleep(0.1)

    def get_processed_request(self, request: Request, response: Response | None) -> Request:
        if ticket := record_of(response).ticket:
            record_of(request).parent = ticket
        return request
