"""Applies the URL rules to a crawl's requests, and counts what they drop."""

from typing import Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers
from scrapy.settings import BaseSettings

from racecrawl import signals
from racecrawl.reasons import Reason
from racecrawl.scope.filters import drop_reason, suffix_of_type
from racecrawl.scope.prefixes import Scope
from racecrawl.scope.urls import host_of


class Skipped(IgnoreRequest):
    """A rule kept a request from being sent. `reason` is counted, and `detail` is for a person."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail

    @classmethod
    def because(cls, code: str, /, **arguments: object) -> Self:
        return cls(code.partition("/")[0], Reason(code, **arguments))


def scope_of(spider: Spider | None) -> Scope:
    """Plain Scrapy spiders get a scope too, which their start requests fill."""
    attributes = vars(spider)
    if "crawl_scope" not in attributes:
        attributes["crawl_scope"] = Scope()
    scope: Scope = attributes["crawl_scope"]
    return scope


def report_skip(crawler: Crawler, url: str, skip: Skipped, request: Request | None = None) -> Skipped:
    crawler.stats.inc_value(f"racecrawl/skipped/{skip.reason}")
    crawler.signals.send_catch_log(
        signals.url_skipped, url=url, reason=skip.reason, detail=skip.detail, request=request
    )
    return skip


EXPLANATIONS = {code: Reason(code) for code in ("scheme", "suffix", "robots.txt", "scope")}


def dropped_suffixes(settings: BaseSettings) -> frozenset[str]:
    typed = settings.getlist("RACECRAWL_DROPPED_SUFFIXES")
    return frozenset(f".{each.strip().lstrip('.').lower()}" for each in typed if each.strip())


class UrlRules:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._offsite = crawler.settings.getbool("RACECRAWL_OFFSITE")
        self._suffixes = dropped_suffixes(crawler.settings)

    def objection(self, request: Request) -> Skipped | None:
        """`meta["allowed_suffixes"]` lets a request for a picture or a document through the suffix list."""
        url, scope = request.url, scope_of(self._crawler.spider)
        is_robots = request.meta.get("reads_robots")
        reason = drop_reason(url, self._suffixes)
        if reason == "suffix" and not drop_reason(
            url, self._suffixes.difference(request.meta.get("allowed_suffixes", ()))
        ):
            reason = None
        if reason and not (is_robots and reason == "robots.txt"):
            return Skipped.because(reason)
        if not is_robots and (directive := scope.rejects(url)):
            return Skipped.because("directive", line=directive)
        if not self._offsite and not scope.includes_host(host := host_of(url)):
            return Skipped.because("offsite", host=host)
        return None

    def type_objection(self, request: Request, headers: Headers) -> Skipped | None:
        """For a video or an archive whose URL does not show what it is."""
        media_type = (headers.get("Content-Type") or b"").decode("latin-1").partition(";")[0].strip().lower()
        if suffix_of_type(media_type) in self._suffixes and not request.meta.get("allowed_suffixes"):
            return Skipped.because("type", media_type=media_type)
        return None
