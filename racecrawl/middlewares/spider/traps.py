"""Drops the links that scope/traps.py takes for the way into an endless site."""

from collections.abc import AsyncIterator
from datetime import date
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from racecrawl.crawl.component import Component
from racecrawl.crawl.record import record_of
from racecrawl.crawl.skips import Skipped, report_skip
from racecrawl.discover import Survey
from racecrawl.scope.traps import Trace, Traps
from racecrawl.scope.urls import identity


class TrapMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._traps = Traps(crawler.settings.getint("RACECRAWL_MAX_HOPS"), date.today().year)

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        came, trace = record_of(response), None
        async for link in result:
            if isinstance(link, Request) and not (step := record_of(link)).allow_traps:
                trace = trace or self._traps.arrive(response.url, came.via, _trace_of(response))
                why = self._traps.objection(response.url, came, trace, link.url, step)
                if not why and not link.dont_filter and link.method == "GET":
                    row = identity(link.url) if step.role in ("row", None) else None
                    why = self._traps.session_objection(link.url, row)
                if why:
                    report_skip(self.crawler, link.url, Skipped.because(why.code, **why.arguments), link)
                    continue
            yield link


def _trace_of(response: Response) -> Trace:
    found, asked = (
        record_of(response).survey or Survey(),
        hash((response.url, response.request and response.request.body)),
    )
    return Trace(hash(response.body), asked, bool(found.redirect), found.is_later_page)
