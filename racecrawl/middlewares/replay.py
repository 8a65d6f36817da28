"""The two ends of an import: answers come from the archive, and only newer captures reach the pipelines."""

from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Any

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import HtmlResponse, Response

from racecrawl import signals
from racecrawl.archive.collection import Archive, looks_like_page
from racecrawl.component import Component
from racecrawl.extensions.storage import writer_of
from racecrawl.items import Notice
from racecrawl.store.imported import Standing, backdate, find_standings
from racecrawl.store.sql import utc_now


class ReplayMiddleware(Component):
    """Answers every request, so that none reaches the network."""

    def process_request(self, request: Request) -> Response:
        meta = request.meta
        if "record" in meta or "wall" in meta:
            return Response(request.url)
        archive: Archive = vars(self.crawler.spider)["archive"]
        url, capture = (request.url, meta["capture"]) if "capture" in meta else archive.follow(request.url)
        if capture and capture.status != 200:
            return Response(url, status=capture.status)
        if not capture or capture.form == "text" or not (loaded := archive.load(capture)):
            return Response(url, status=504)  # as a cache answers offline: a failure that may pass
        body, content_type = loaded
        if 0 < meta.get("download_maxsize", 0) < len(body):
            raise DownloadCancelledError
        kind = HtmlResponse if looks_like_page(body) else Response
        return kind(url, body=body, headers={"Content-Type": content_type or ""})


class NewerOnlyMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._writer = writer_of(crawler)
        self._times: dict[str | None, datetime] = {}  # of the notices that are in the pipelines
        crawler.signals.connect(self._stored, signals.notice_stored)
        for signal in (scrapy_signals.item_scraped, scrapy_signals.item_dropped, scrapy_signals.item_error):
            crawler.signals.connect(self._forget, signal)

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        meta = response.meta
        async for notice in result:
            time = _time_of(meta["captured_at"])
            stored = await self._writer.submit(find_standings, notice.url) if self._writer else None
            if stored and not ("wall" not in meta and _replaces(stored, notice, time, is_dated=meta["is_dated"])):
                self.crawler.stats.inc_value("racecrawl/notices/kept")
                continue
            notice.source = stored.source if stored else None
            self._times[notice.url] = time
            yield notice

    def _stored(self, notice: Notice, outcome: str) -> None:
        if self._writer and outcome != "unchanged":
            self._writer.send(backdate, (str(notice.url), self._times.get(notice.url, utc_now())))

    def _forget(self, item: Notice) -> None:
        self._times.pop(item.url, None)


def _time_of(timestamp: float) -> datetime:
    """Within what every database holds, and never in the future."""
    return datetime.fromtimestamp(int(min(max(timestamp, 0), datetime.now().timestamp())), UTC).replace(tzinfo=None)


def _replaces(stored: Standing, notice: Notice, time: datetime, *, is_dated: bool) -> bool:
    """A file's own time proves nothing against a crawl, and bare text is poorer than the page that it came from."""
    if (stored.source and not is_dated) or (stored.has_html and notice.page is None):
        return False
    return time > stored.seen_at or (time == stored.seen_at and not stored.source)
