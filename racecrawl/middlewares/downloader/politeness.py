"""Has every request take its turn at its host, tells the queues what hosts ask for, and leaves a site that is down."""

import logging
from collections import defaultdict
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
from racecrawl.crawl.internals import is_closing, lift_slot_delay, slot_key
from racecrawl.crawl.record import record_of
from racecrawl.crawl.skips import Skipped, report_skip
from racecrawl.middlewares.downloader.robots import agent_of
from racecrawl.reasons import Reason
from racecrawl.scheduler.queues import HostQueues
from racecrawl.scope.rules import rules_for
from racecrawl.scope.urls import host_of, origin_of

logger = logging.getLogger(__name__)

_MAX_FAILURES = 5
_DOWN = (429, 502, 503, 504)  # a 500 is usually one page's own fault


class PolitenessMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._queues = HostQueues.of(crawler)
        self._max_delay = crawler.settings.getfloat("RACECRAWL_MAX_DELAY")
        # A site's pages and its files count apart, so that a run of broken pictures costs no page.
        self._failed: defaultdict[tuple[str, bool], set[str]] = defaultdict(set)
        self._left: dict[tuple[str, bool], Reason] = {}
        self._handed_back: WeakSet[Request] = WeakSet()
        crawler.signals.connect(self._note_crawl_delay, signals.robots_parsed)

    async def process_request(self, request: Request) -> Request | None:
        if host_of(request.url) == sample.HOST:
            return None
        self._note_source_delay(request)
        self._refuse_if_left(request)
        while not await self._queues.take_turn(request):
            self._refuse_if_left(request)
            if is_closing(self.crawler):
                return self._hand_back(request)
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        if self._queues.has_turn(request):  # and was not answered or refused before it came here
            self._count(request, explain_status(response.status) if response.status in _DOWN else None)
            if response.status in (429, 503) and (value := response.headers.get("Retry-After")):
                sent = (response.headers.get("Date") or b"").decode("latin-1")
                self._back_off(request, retry_after(value.decode("latin-1"), sent, datetime.now(UTC)))
            self._queues.end_turn(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if self._queues.has_turn(request):
            if not isinstance(exception, IgnoreRequest | DownloadCancelledError):
                self._count(request, explain(exception))
            self._queues.end_turn(request)

    def _refuse_if_left(self, request: Request) -> None:
        if self._left and (why := self._left.get((origin_of(request.url), True)) or self._left.get(_kind(request))):
            raise report_skip(self.crawler, request.url, Skipped("unreachable", why), request)

    def _hand_back(self, request: Request) -> Request:
        """To the frontier, for the next run. One that bypasses the frontier comes straight back, and then fails."""
        if request in self._handed_back:
            raise Skipped.because("unreachable/stopped")
        again = request.replace(dont_filter=True)
        self._handed_back.add(again)
        return again

    def _note_crawl_delay(self, robotparser: RobotParser, request: Request) -> None:
        delay, host = robotparser.crawl_delay(agent_of(self.crawler)), self._queues.host(host_of(request.url))
        if delay and delay > host.crawl_delay:
            host.crawl_delay = min(delay, self._max_delay)
            logger.info("%s asks for %g s between requests, and gets %g s", host.name, delay, host.crawl_delay)

    def _note_source_delay(self, request: Request) -> None:
        """It takes the place of DOWNLOAD_DELAY, so it may be the shorter one."""
        source, name = record_of(request).source, host_of(request.url)
        if source and (delay := rules_for(self.crawler.spider, source).delay) is not None and name == host_of(source):
            host = self._queues.host(name)
            host.source_delay = max(host.source_delay, float(delay))
            lift_slot_delay(self.crawler, slot_key(self.crawler, request))

    def _back_off(self, request: Request, seconds: float) -> None:
        if seconds > self._max_delay:
            self._leave((origin_of(request.url), True), Reason("unreachable/pause", seconds=f"{seconds:.0f}"))
        else:
            host = self._queues.host(host_of(request.url))
            host.not_before = max(host.not_before, monotonic() + seconds)

    def _count(self, request: Request, trouble: Trouble | None) -> None:
        kind = _kind(request)
        if trouble is None:
            self._failed.pop(kind, None)
            return
        self._failed[kind].add(request.url)
        if len(self._failed[kind]) >= _MAX_FAILURES:
            code = "unreachable/pages" if kind[1] else "unreachable/files"
            self._leave(kind, Reason(code, count=_MAX_FAILURES, last=trouble.reason))

    def _leave(self, kind: tuple[str, bool], why: Reason) -> None:
        if kind not in self._left:
            self._left[kind] = why
            logger.warning("Leaving %s%s until the next run: %s", "" if kind[1] else "the files of ", kind[0], why)
            self._queues.host(host_of(kind[0])).is_left |= kind[1]
            self._queues.send_away(host_of(kind[0]))


MannersMiddleware = PolitenessMiddleware  # its name in settings.py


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
