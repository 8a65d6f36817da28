"""In an import, only captures that are newer than what is stored reach the pipelines."""

from collections import defaultdict
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Any

from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from racecrawl import signals
from racecrawl.crawl.component import Component
from racecrawl.crawl.record import record_of
from racecrawl.extensions.storage import writer_of
from racecrawl.items import Notice, Rules
from racecrawl.scope.urls import host_of
from racecrawl.store.imported import Standing, backdate, find_standing
from racecrawl.store.sources import iter_sources
from racecrawl.store.sql import utc_now


class NewerOnlyMiddleware(Component):
    """It also gives a page the selectors and strip patterns that a crawl would read it with."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._writer = writer_of(crawler)
        self._rules: defaultdict[str, dict[str, Rules]] = defaultdict(dict)  # by host and source
        self._times: dict[int, datetime] = {}  # of the notices that are in the pipelines
        crawler.signals.connect(self._load_rules, scrapy_signals.spider_opened)
        crawler.signals.connect(self._stored, signals.notice_stored)
        for signal in (scrapy_signals.item_scraped, scrapy_signals.item_dropped, scrapy_signals.item_error):
            crawler.signals.connect(self._forget, signal)

    async def _load_rules(self) -> None:
        for row in await self._writer.call(lambda connection: list(iter_sources(connection))) if self._writer else []:
            self._rules[host_of(row.url)][row.url] = Rules(**(row.rules or {}))

    def _rules_of(self, url: str, source: str | None) -> Rules:
        """Those of the notice's own source, or else those on which all the sources of its host agree."""
        if own := self._rules.get(host_of(source or ""), {}).get(source or ""):
            return own
        choices = list(self._rules.get(host_of(url), {}).values())
        return choices[0] if choices and all(each == choices[0] for each in choices) else Rules()

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        record = record_of(response)
        async for notice in result:
            time = _time_of(record.captured_at)
            urls = [notice.url, *record.earlier_urls]
            stored = await self._writer.call(find_standing, urls) if self._writer else None
            if stored and (record.wall or not _replaces(stored, notice, time, is_dated=record.is_dated)):
                self.crawler.stats.inc_value("racecrawl/import/not_newer")
                continue
            if notice.page:
                notice.page.rules = self._rules_of(notice.url, stored.source if stored else None)
            self._times[id(notice)] = time
            yield notice

    def _stored(self, notice: Notice, outcome: str) -> None:
        if self._writer and outcome != "unchanged":
            self._writer.send(backdate, (str(notice.url), self._times.get(id(notice), utc_now())))

    def _forget(self, item: Notice) -> None:
        self._times.pop(id(item), None)


def _time_of(timestamp: float) -> datetime:
    """Within what every database holds, and never in the future."""
    return datetime.fromtimestamp(int(min(max(timestamp, 0), datetime.now().timestamp())), UTC).replace(tzinfo=None)


def _replaces(stored: Standing, notice: Notice, time: datetime, *, is_dated: bool) -> bool:
    """A file's own time proves nothing against a crawl, and bare text is poorer than the page that it came from."""
    if (stored.source and not is_dated) or (stored.has_html and notice.page is None):
        return False
    return time > stored.seen_at or (time == stored.seen_at and not stored.source)
