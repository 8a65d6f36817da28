"""How pages are fetched: the HTTP handler here, and the browser in `browser`, which loads only when needed."""

import sys
from contextlib import suppress

from scrapy import Request, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import ResponseDataLossError, StopDownload
from scrapy.http import Headers, Response
from scrapy.http.request import NO_CALLBACK

from racecrawl.crawl.filtering import UrlRules
from racecrawl.crawl.internals import parse_leniently, stop_verifying, verify_with
from racecrawl.crawl.record import record_of
from racecrawl.crawl.skips import Skipped, report_skip
from racecrawl.downloads.sloppy import is_whole, tidy_header, tidy_status
from racecrawl.downloads.tls import TlsPolicy
from racecrawl.scope.rules import rules_for
from racecrawl.scope.urls import is_http, resolve

_FAIL_IF_SHORT = "download_fail_on_dataloss"
_REACHED = b"reached"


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
        verify_with(self, TlsPolicy.of(crawler))
        parse_leniently(self, tidy_status, tidy_header)
        _allow_many_connections()
        self._unverified: HTTP11DownloadHandler | None = None
        self._fails_if_short = crawler.settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS")
        self._gzip_ends: dict[Request, bytes] = {}
        crawler.signals.connect(self._stop_unwanted, signals.headers_received)
        crawler.signals.connect(self._note_gzip_end, signals.headers_received)
        crawler.signals.connect(self._stop_at_gzip_end, signals.bytes_received)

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

    def _note_gzip_end(self, headers: Headers, body_length: int | str, request: Request) -> None:
        """A gzip stream ends with its unpacked size. A server that announced that size may never close."""
        if request in self._gzip_ends and isinstance(body_length, int) and headers.get("Content-Encoding") == b"gzip":
            self._gzip_ends[request] = (body_length % 2**32).to_bytes(4, "little")

    def _stop_at_gzip_end(self, data: bytes, request: Request) -> None:
        if (end := self._gzip_ends.get(request)) and data.endswith(end):
            self._gzip_ends[request] = _REACHED
            raise StopDownload(fail=False)

    async def _download(self, request: Request) -> Response:
        """Scrapy would discard a short body before we could see whether it is whole."""
        given = request.meta.get(_FAIL_IF_SHORT)
        request.meta[_FAIL_IF_SHORT], self._gzip_ends[request] = False, b""
        try:
            response = await self._fetch(request)
        finally:
            is_stopped = self._gzip_ends.pop(request, None) == _REACHED
            del request.meta[_FAIL_IF_SHORT]
            if given is not None:
                request.meta[_FAIL_IF_SHORT] = given
        if is_stopped or "dataloss" in response.flags:
            if is_whole(response.body):
                return response.replace(flags=[])
            if self._fails_if_short if given is None else given:
                raise ResponseDataLossError
        return response

    async def _fetch(self, request: Request) -> Response:
        if not record_of(request).insecure:
            return await super().download_request(request)
        if self._unverified is None:  # with its own connections, so that no other request reuses an unverified one
            self._unverified = HTTP11DownloadHandler(self.crawler)
            stop_verifying(self._unverified)
            parse_leniently(self._unverified, tidy_status, tidy_header)
        return await self._unverified.download_request(request)

    async def close(self) -> None:
        await super().close()
        if self._unverified:
            await self._unverified.close()
