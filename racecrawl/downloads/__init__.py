"""How pages are fetched: the HTTP handler here, and the browser in `browser`, which loads only when needed."""

import sys
from contextlib import suppress

from scrapy import Request, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response
from scrapy.http.request import NO_CALLBACK

from racecrawl.crawl.filtering import UrlRules
from racecrawl.crawl.internals import refuse_nameless_certificates, stop_verifying
from racecrawl.crawl.record import record_of
from racecrawl.crawl.skips import Skipped, report_skip
from racecrawl.scope.rules import rules_for
from racecrawl.scope.urls import is_http, resolve


def wants_rendering(crawler: Crawler, request: Request) -> bool:
    if "playwright" in request.meta:
        return bool(request.meta["playwright"])
    return request.callback is not NO_CALLBACK and rules_for(crawler.spider, record_of(request).source).render


def _allow_many_connections() -> None:
    """Each host keeps one open for minutes, and the usual limit is 256 or 1,024 files."""
    if sys.platform != "win32":
        import resource

        now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in (65_536, 10_240):  # macOS allows only the second
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (max(now, min(wanted, most)), most))
                break


class DownloadHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        refuse_nameless_certificates()
        _allow_many_connections()
        self._unverified: HTTP11DownloadHandler | None = None
        crawler.signals.connect(self._stop_unwanted, signals.headers_received)

    async def download_request(self, request: Request) -> Response:
        if wants_rendering(self.crawler, request):
            # The shell stays the same when what its scripts fetch has changed.
            for name in ("If-None-Match", "If-Modified-Since"):
                request.headers.pop(name, None)
        response = await self._download(request)
        if response.status == 200 and (skip := UrlRules.of(self.crawler).type_objection(request, response.headers)):
            raise report_skip(self.crawler, request.url, skip, request)
        # Scrapy follows no redirect to another scheme. It hands the response on, and we count the drop.
        if 300 <= response.status < 400 and (location := response.headers.get("Location")):
            target = resolve(request.url, location.decode("latin-1"))
            if target and not is_http(target):
                raise report_skip(self.crawler, target, Skipped.because("scheme/redirect"), request)
        return response

    def _stop_unwanted(self, headers: Headers, request: Request) -> None:
        if UrlRules.of(self.crawler).type_objection(request, headers):
            raise StopDownload(fail=False)

    async def _download(self, request: Request) -> Response:
        if not record_of(request).insecure:
            return await super().download_request(request)
        if self._unverified is None:  # with its own connections, so that no other request reuses an unverified one
            self._unverified = HTTP11DownloadHandler(self.crawler)
            stop_verifying(self._unverified)
        return await self._unverified.download_request(request)

    async def close(self) -> None:
        await super().close()
        if self._unverified:
            await self._unverified.close()
