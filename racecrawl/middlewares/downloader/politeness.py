"""Keeps each host's pace, and leaves a site that is down.

Requests wait here and not in Scrapy's download slots. A slot forgets its delay when idle, AutoThrottle overwrites it,
and a request that is queued in one can no longer be called back.
"""

import asyncio
import logging
import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic
from weakref import WeakSet

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser

from racecrawl import sample
from racecrawl.crawl.component import Component
from racecrawl.crawl.failures import Trouble, explain, explain_status
from racecrawl.crawl.internals import is_closing
from racecrawl.crawl.skips import Skipped, report_skip
from racecrawl.middlewares.downloader.robots import agent_of
from racecrawl.scope.rules import rules_for
from racecrawl.scope.urls import host_of, origin_of

logger = logging.getLogger(__name__)

_MAX_FAILURES = 5
_DOWN = (429, 502, 503, 504)  # a 500 is usually one page's own fault
_GRACE = 2  # seconds in which a stopping crawl may still finish its notices
_POLL = 0.25


@dataclass
class _Pace:
    crawl_delay: float = 0
    source_delay: float = 0
    answered: float = -math.inf
    not_before: float = -math.inf


@dataclass
class _Gate:
    """Stands before one download slot."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    freed: asyncio.Event = field(default_factory=asyncio.Event)
    passed: int = 0


class MannersMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._max_delay = crawler.settings.getfloat("RACECRAWL_MAX_DELAY")
        self._paces: defaultdict[str, _Pace] = defaultdict(_Pace)
        self._gates: defaultdict[str, _Gate] = defaultdict(_Gate)
        self._under_way: dict[Request, _Gate] = {}
        # A site's pages and its files count apart, so that a run of broken pictures costs no page.
        self._failed: defaultdict[tuple[str, bool], set[str]] = defaultdict(set)
        self._left: dict[tuple[str, bool], str] = {}
        self._handed_back: WeakSet[Request] = WeakSet()
        self._stop_by = math.inf
        crawler.signals.connect(self._note_crawl_delay, signals.robots_parsed)

    async def process_request(self, request: Request) -> Request | None:
        if host_of(request.url) == sample.HOST:
            return None
        key = self.crawler.engine.downloader.get_slot_key(request)
        self._note_source_delay(request, key)
        gate = self._gates[key]
        async with gate.turn:
            while True:
                origin = origin_of(request.url)
                if why := self._left.get((origin, True)) or self._left.get(_kind(request)):
                    raise report_skip(self.crawler, request.url, Skipped("unreachable", why), request)
                wait, is_full = self._wait(request, key)
                if wait <= 0 and not is_full:
                    break
                if is_closing(self.crawler):
                    self._stop_by = min(self._stop_by, monotonic() + _GRACE)
                    if monotonic() + max(wait, 0) > self._stop_by:
                        return self._hand_back(request)
                gate.freed.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_POLL if is_full else min(wait, _POLL)):
                        await gate.freed.wait()
            gate.passed += 1
            self._under_way[request] = gate
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        if self._release(request):
            self._count(request, explain_status(response.status) if response.status in _DOWN else None)
            if response.status in (429, 503) and (value := response.headers.get("Retry-After")):
                sent = (response.headers.get("Date") or b"").decode("latin-1")
                self._back_off(request, retry_after(value.decode("latin-1"), sent, datetime.now(UTC)))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if self._release(request) and not isinstance(exception, IgnoreRequest | DownloadCancelledError):
            self._count(request, explain(exception))

    def _wait(self, request: Request, key: str) -> tuple[float, bool]:
        """Seconds until the request is due, and whether it must also wait for another to end."""
        pace, slot = self._paces[host_of(request.url)], self.crawler.engine.downloader.slots.get(key)
        delay = 0 if request.meta.get("for_browser") else max(pace.crawl_delay, pace.source_delay)
        due = max(pace.not_before, pace.answered + delay)
        if slot:
            due = max(due, slot.lastseen + slot.delay * (1 - slot.jitter))
        return due - monotonic(), self._gates[key].passed >= (slot.concurrency if slot and not delay else 1)

    def _release(self, request: Request) -> bool:
        """False for a request that was answered or refused before it came here."""
        if gate := self._under_way.pop(request, None):
            gate.passed -= 1
            gate.freed.set()
            self._paces[host_of(request.url)].answered = monotonic()
        return gate is not None

    def _hand_back(self, request: Request) -> Request:
        """To the frontier, for the next run. One that bypasses the frontier comes straight back, and then fails."""
        if request in self._handed_back:
            raise Skipped("unreachable", "the crawl was stopped before its turn came")
        again = request.replace(dont_filter=True)
        self._handed_back.add(again)
        return again

    def _note_crawl_delay(self, robotparser: RobotParser, request: Request) -> None:
        delay, host = robotparser.crawl_delay(agent_of(self.crawler)), host_of(request.url)
        if delay and delay > self._paces[host].crawl_delay:
            self._paces[host].crawl_delay = min(delay, self._max_delay)
            logger.info("%s asks for %g s between requests, and gets %g s", host, delay, min(delay, self._max_delay))

    def _note_source_delay(self, request: Request, key: str) -> None:
        source, host = request.meta.get("source"), host_of(request.url)
        if not source or (delay := rules_for(self.crawler.spider, source).delay) is None or host != host_of(source):
            return
        pace, downloader = self._paces[host], self.crawler.engine.downloader
        pace.source_delay = max(pace.source_delay, float(delay))
        # It takes the place of DOWNLOAD_DELAY, so it may be the shorter one.
        if downloader.per_slot_settings.get(key, {}).get("delay") != 0:
            downloader.per_slot_settings[key] = {**downloader.per_slot_settings.get(key, {}), "delay": 0}
            if slot := downloader.slots.get(key):
                slot.delay = 0
                slot.close()  # cancels the timer that the old delay has set

    def _back_off(self, request: Request, seconds: float) -> None:
        if seconds > self._max_delay:
            why = f"the server asked for a pause of {seconds:.0f} s, which is more than RACECRAWL_MAX_DELAY"
            self._leave((origin_of(request.url), True), why)
        else:
            pace = self._paces[host_of(request.url)]
            pace.not_before = max(pace.not_before, monotonic() + seconds)

    def _count(self, request: Request, trouble: Trouble | None) -> None:
        kind = _kind(request)
        if trouble is None:
            self._failed.pop(kind, None)
            return
        self._failed[kind].add(request.url)
        if len(self._failed[kind]) >= _MAX_FAILURES:
            self._leave(kind, f"{_MAX_FAILURES} {'pages' if kind[1] else 'files'} in a row failed: {trouble.reason}")

    def _leave(self, kind: tuple[str, bool], why: str) -> None:
        if kind not in self._left:
            self._left[kind] = why
            logger.warning("Leaving %s%s until the next run: %s", "" if kind[1] else "the files of ", kind[0], why)


def _kind(request: Request) -> tuple[str, bool]:
    """Its site, and whether it is a page."""
    return origin_of(request.url), request.callback is not NO_CALLBACK


def retry_after(value: str, sent: str, now: datetime) -> float:
    """In seconds, and 0 for nonsense. A date is measured from the server's own clock, if it sent that."""
    if value.strip().replace(".", "", 1).isdecimal():
        return float(value)
    until = _http_date(value)
    return max(0, (until - (_http_date(sent) or now)).total_seconds()) if until else 0


def _http_date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
