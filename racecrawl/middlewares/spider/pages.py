"""Gives each notice the page it came from, so that a callback need yield only what it knows.

It also gives a request that is marked as the next page the rows that came with it.
"""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response, TextResponse
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from racecrawl.crawl.lists import read_ahead
from racecrawl.crawl.paging import is_marked, with_rows
from racecrawl.crawl.record import record_of
from racecrawl.crawl.rows import is_file, page_of, row_page
from racecrawl.items import Notice
from racecrawl.scope.rules import rules_for


def attach_page(notice: Notice, response: Response, spider: Spider | None) -> None:
    record = record_of(response)
    if not isinstance(notice.url or "", str) or not isinstance(notice.source or "", str):
        return  # ExtractPipeline names the field
    notice.url = response.urljoin(notice.url) if notice.url else response.url
    notice.source = notice.source or record.source
    # A notice that a callback made from a row of a list is not to be filled from that list.
    if notice.page is not None or notice.url != response.url:
        return
    if is_file(response):
        notice.page, notice.file = row_page(response.url, record.meta), response.body
    elif isinstance(response, TextResponse):
        notice.page = page_of(response, rules_for(spider, notice.source))
        notice.is_one_page = record.survey is not None and not record.survey.next_part
        notice.read_ahead = read_ahead.pop(response, (None, None))[1]


class PageMiddleware(BaseSpiderMiddleware):
    async def process_spider_output_async(  # type: ignore[override]
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        marked: list[Request] = []
        others: list[Any] = []
        async for output in result:
            if isinstance(output, Request):
                self.get_processed_request(output, response)
            elif output is not None:
                self.get_processed_item(output, response)
            else:
                continue
            if is_marked(output):
                marked.append(output)
            else:
                others.append(output)
                yield output
        for request in with_rows(self.crawler, marked, others) if marked else ():
            yield request

    def get_processed_request(self, request: Request, response: Response | None) -> Request:
        if response is not None:
            record = record_of(request)
            record.via = response.url
            if record.role == "next" and record.ticket and record.listed is None:
                record.role = None  # a row that was given its page's `meta`
            if not record.source and (source := record_of(response).source):
                record.source = source
        return request

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if isinstance(item, Notice) and response is not None:
            attach_page(item, response, self.crawler.spider)
        return item
