"""The scheduler middlewares that drop URLs. To add one, list it in SCHEDULER_MIDDLEWARES: see docs/add-a-spider.md."""

from scrapy import Request
from scrapy.crawler import Crawler

from racecrawl.crawl.component import Component
from racecrawl.crawl.filtering import dropped_suffixes
from racecrawl.crawl.record import record_of
from racecrawl.crawl.skips import Skipped
from racecrawl.crawl.sources import scope_of
from racecrawl.scope.filters import drop_reason
from racecrawl.scope.urls import host_of, suffix_of


class UrlFilterMiddleware(Component):
    """Drops zip, rar, xls and the rest of RACECRAWL_DROPPED_SUFFIXES, robots.txt, and dns: or other non-HTTP URLs."""

    filters_robots = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._suffixes = dropped_suffixes(crawler.settings)

    def process_request(self, request: Request) -> None:
        reason, record = drop_reason(request.url, self._suffixes), record_of(request)
        if reason == "suffix" and suffix_of(request.url) in record.allowed_suffixes:
            return
        if reason and not (reason == "robots.txt" and record.reads_robots):
            raise Skipped.because(reason)


class ScopeMiddleware(Component):
    """Drops what a seed file's - lines reject and, with RACECRAWL_OFFSITE=0, hosts that no source names."""

    filters_robots = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._allows_offsite = crawler.settings.getbool("RACECRAWL_OFFSITE")

    def process_request(self, request: Request) -> None:
        scope = scope_of(self.crawler.spider)
        if (line := scope.rejects(request.url)) and not record_of(request).reads_robots:
            raise Skipped.because("directive", line=line)
        if not self._allows_offsite and not scope.includes_host(host := host_of(request.url)):
            raise Skipped.because("offsite", host=host)
