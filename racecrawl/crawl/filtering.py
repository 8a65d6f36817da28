"""Runs the filters of SCHEDULER_MIDDLEWARES. Ours are in scheduler/filter.py."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Headers
from scrapy.settings import BaseSettings
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import build_from_crawler, load_object

from racecrawl.crawl.component import Component
from racecrawl.crawl.record import record_of
from racecrawl.crawl.skips import Skipped
from racecrawl.items import InputError
from racecrawl.scope.filters import suffix_of_type
from racecrawl.settings import SCHEDULER_MIDDLEWARES


def dropped_suffixes(settings: BaseSettings) -> frozenset[str]:
    typed = settings.getlist("RACECRAWL_DROPPED_SUFFIXES")
    return frozenset(f".{each.strip().lstrip('.').lower()}" for each in typed if each.strip())


def _filter_classes(settings: BaseSettings) -> list[type]:
    """As with Scrapy's own middlewares, the setting adds to the defaults, and None takes one out."""
    try:
        given = SCHEDULER_MIDDLEWARES | settings.getdict("SCHEDULER_MIDDLEWARES")
        return build_component_list({load_object(path): order for path, order in given.items()})
    except (ImportError, NameError, TypeError, ValueError) as error:
        raise InputError(f"SCHEDULER_MIDDLEWARES: {error}") from None


class UrlRules(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._suffixes = dropped_suffixes(crawler.settings)
        self._filters = []
        for each in _filter_classes(crawler.settings):
            try:
                self._filters.append(build_from_crawler(each, crawler))
            except NotConfigured:
                continue

    def objection(self, request: Request) -> Skipped | None:
        # A site whose robots.txt is dropped would be crawled without its rules.
        reads_robots = record_of(request).reads_robots
        for each in self._filters:
            try:
                if not reads_robots or getattr(each, "filters_robots", False):
                    each.process_request(request)
            except Skipped as skip:
                return skip.with_traceback(None)
            except IgnoreRequest:
                return Skipped.because("filter", name=type(each).__name__)
        return None

    def type_objection(self, request: Request, headers: Headers) -> Skipped | None:
        """For a video or an archive whose URL does not show what it is."""
        if record_of(request).allowed_suffixes:
            return None
        media_type = (headers.get("Content-Type") or b"").decode("latin-1").partition(";")[0].strip().lower()
        return Skipped.because("type", media_type=media_type) if suffix_of_type(media_type) in self._suffixes else None
