"""Gives each notice the page it came from, so that a callback need yield only what it knows."""

from datetime import date
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response, TextResponse
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from racecrawl.items import Notice, Page, Rules
from racecrawl.spiders.base import NoticeSpider


def attach_page(notice: Notice, response: Response, spider: Spider | None) -> None:
    meta = response.request.meta if response.request else {}
    notice.url = response.urljoin(notice.url or "")
    notice.source = notice.source or meta.get("source")
    # A notice that a callback made from a row of a list is not to be filled from that list.
    if notice.page is None and notice.url == response.url and isinstance(response, TextResponse):
        row_date = date.fromisoformat(meta["row_date"]) if meta.get("row_date") else None
        rules = spider.rules_of(notice.source) if isinstance(spider, NoticeSpider) else Rules()
        notice.page = Page(response.url, response.text, response.encoding, meta.get("row_title"), row_date, rules)


class PageMiddleware(BaseSpiderMiddleware):
    def get_processed_request(self, request: Request, response: Response | None) -> Request:
        if response is not None and "source" in response.meta:
            request.meta.setdefault("source", response.meta["source"])
        return request

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if isinstance(item, Notice) and response is not None:
            attach_page(item, response, self.crawler.spider)
        return item
