"""Gives each notice the page it came from, so that a callback need yield only what it knows."""

from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response, TextResponse
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from racecrawl.crawl.rows import is_file, row_page
from racecrawl.items import Notice
from racecrawl.scope.rules import rules_for


def attach_page(notice: Notice, response: Response, spider: Spider | None) -> None:
    meta = response.request.meta if response.request else {}
    notice.url = response.urljoin(notice.url or "")
    notice.source = notice.source or meta.get("source")
    # A notice that a callback made from a row of a list is not to be filled from that list.
    if notice.page is not None or notice.url != response.url:
        return
    if is_file(response):
        notice.page, notice.file = row_page(response.url, meta), response.body
    elif isinstance(response, TextResponse):
        page = notice.page = row_page(response.url, meta)
        page.html, page.encoding = response.text, response.encoding
        notice.is_one_page = "survey" in meta and not meta["survey"].next_part
        page.rules = rules_for(spider, notice.source)


class PageMiddleware(BaseSpiderMiddleware):
    def get_processed_request(self, request: Request, response: Response | None) -> Request:
        if response is not None:
            request.meta["via"] = response.url
            if "source" in response.meta:
                request.meta.setdefault("source", response.meta["source"])
        return request

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if isinstance(item, Notice) and response is not None:
            attach_page(item, response, self.crawler.spider)
        return item
