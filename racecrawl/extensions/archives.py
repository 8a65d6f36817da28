"""Copies what a crawl downloads into a mirror folder and WARC files."""

import asyncio
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers, Response

from racecrawl.archive.exchange import Exchange
from racecrawl.crawl.component import Component
from racecrawl.extensions.outcome import outcome_of
from racecrawl.scope.urls import origin_of, split

logger = logging.getLogger(__name__)

_MAX_WAITING = 64  # responses; a disk that falls further behind holds the crawl back


class Archives(Component):
    def __init__(self, crawler: Crawler) -> None:
        mirror, warc = (crawler.settings[f"RACECRAWL_{name}_DIR"] for name in ("MIRROR", "WARC"))
        if not mirror and not warc:
            raise NotConfigured
        from racecrawl.archive.mirror_writer import MirrorWriter
        from racecrawl.archive.warc_writer import WarcWriter

        super().__init__(crawler)
        self._writers: dict[str, MirrorWriter | WarcWriter] = {}
        if mirror:
            self._writers["mirror"] = MirrorWriter(Path(mirror).expanduser())
        if warc:
            self._writers["warc"] = WarcWriter(Path(warc).expanduser())
        self._failed: set[str] = set()
        self._loop = asyncio.get_event_loop()
        self._thread = ThreadPoolExecutor(1, "racecrawl-archives")
        self._room = threading.Semaphore(_MAX_WAITING)
        crawler.signals.connect(self._ask_in_full, signals.request_reached_downloader)
        crawler.signals.connect(self._downloaded, signals.response_downloaded)
        crawler.signals.connect(self._close, signals.spider_closed)

    def _ask_in_full(self, request: Request) -> None:
        """A 304 would never bring a page that an archive lacks."""
        conditions = [name for name in ("If-None-Match", "If-Modified-Since") if name in request.headers]
        if conditions and not all(each.holds(request.url) for each in self._writers.values()):
            for name in conditions:
                del request.headers[name]

    def _downloaded(self, request: Request, response: Response) -> None:
        exchange = Exchange(
            _without_password(request.url),
            datetime.now(UTC),
            request.method,
            _pairs(request.headers),
            request.body,
            response.status,
            _pairs(response.headers),
            response.body,
        )
        self._room.acquire()
        self._thread.submit(self._write, exchange).add_done_callback(lambda _: self._room.release())

    def _write(self, exchange: Exchange) -> None:
        for name, writer in self._writers.items():
            try:
                if name not in self._failed and (word := writer.write(exchange)):
                    self._loop.call_soon_threadsafe(self.crawler.stats.inc_value, f"racecrawl/{name}/{word}")
            except Exception as error:
                self._give_up(name, error)

    def _give_up(self, name: str, error: Exception) -> None:
        """The crawl goes on without this archive, since its notices matter more."""
        if name not in self._failed:
            self._failed.add(name)
            reason = getattr(error, "strerror", None) or error
            message = f"Cannot write to RACECRAWL_{name.upper()}_DIR ({self._writers[name].folder}): {reason}."
            logger.error("%s", message, exc_info=None if isinstance(error, OSError) else error)
            self._loop.call_soon_threadsafe(outcome_of(self.crawler).fail, message)

    def _close_writers(self) -> None:
        for name, writer in self._writers.items():
            try:
                writer.close()
            except OSError as error:
                self._give_up(name, error)

    async def _close(self) -> None:
        await asyncio.wrap_future(self._thread.submit(self._close_writers))


def _without_password(url: str) -> str:
    _, _, _, path, query = split(url)
    return origin_of(url) + path + (f"?{query}" if query else "")


def _pairs(headers: Headers) -> list[tuple[str, str]]:
    return [
        (name.decode("latin-1"), each.decode(errors="replace")) for name in headers for each in headers.getlist(name)
    ]
