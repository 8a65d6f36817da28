"""Runs a downloaded page's scripts, where its source or its request asks for that."""

from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from racecrawl.crawl.component import Component
from racecrawl.crawl.skips import Skipped, report_skip
from racecrawl.downloads import wants_rendering
from racecrawl.downloads.rendering import Rendering

# Some servers call a feed or JSON text/html.
_NO_PAGE = (b"{", b"[", b"<rss", b"<feed", b"<rdf", b"<urlset", b"<sitemapindex")


class RenderMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._rendering = Rendering.of(crawler)
        self._failed: WeakKeyDictionary[Request, Skipped] = WeakKeyDictionary()

    def process_request(self, request: Request) -> None:
        if skip := self._failed.pop(request, None):
            raise report_skip(self.crawler, request.url, skip, request)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not wants_rendering(self.crawler, request) or not _is_page(response):
            return response
        assert isinstance(response, HtmlResponse)
        self._rendering.originals[request] = response
        try:
            return await self._rendering.browser.render(request, response)
        except Skipped as skip:
            # No middleware is told of an exception raised here, so the request goes round again to fail on its way out.
            again = request.replace(dont_filter=True)
            self._failed[again] = skip
            return again


def _is_page(response: Response) -> bool:
    start = response.body[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"<?xml"):
        start = start.partition(b"?>")[2].lstrip()
    is_html = isinstance(response, HtmlResponse) and b"<" in start and not start.startswith((*_NO_PAGE, b"%PDF", b"PK"))
    return response.status == 200 and is_html
