"""Filters requests, and hands them to the engine a few for each host at a time."""

from typing import Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from racecrawl.queues import HostQueues
from racecrawl.scope.urls import host_of, identity
from racecrawl.skips import UrlRules, report_skip


class Scheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._rules = UrlRules(crawler)
        self._queues = HostQueues(crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))
        self._seen: set[bytes] = set()
        self._downloading: set[Request] = set()
        self._unfinished: set[Request] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def __len__(self) -> int:
        return len(self._queues)

    def has_pending_requests(self) -> bool:
        return bool(self._queues)

    def enqueue_request(self, request: Request) -> bool:
        if skip := self._rules.objection(request):
            report_skip(self._crawler, request.url, skip, request)
            return False
        key = self._crawler.request_fingerprinter.fingerprint(request)
        if key in self._seen and not request.dont_filter and not _returns_to_itself(request):
            self._crawler.stats.inc_value("dupefilter/filtered")
            return False
        self._seen.add(key)
        self._queues.push(host_of(request.url), request)
        self._crawler.stats.inc_value("scheduler/enqueued")
        return True

    def next_request(self) -> Request | None:
        self._collect_finished()
        if request := self._queues.pop():
            self._downloading.add(request)
            self._unfinished.add(request)
            self._crawler.stats.inc_value("scheduler/dequeued")
        return request

    def _collect_finished(self) -> None:
        engine = self._crawler.engine
        for request in self._downloading - engine.downloader.active:
            self._downloading.remove(request)
            self._queues.downloaded(host_of(request.url))
        # Only this private set tells when a request's callbacks, errbacks and pipelines are all done.
        assert engine._slot
        for request in self._unfinished - engine._slot.inprogress:
            self._unfinished.remove(request)
            self._queues.finished(host_of(request.url))


def _returns_to_itself(request: Request) -> bool:
    """A redirect to https, or round a cookie check, leads to a URL that counts as seen."""
    return identity(request.url) in map(identity, request.meta.get("redirect_urls", ()))
