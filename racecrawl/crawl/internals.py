"""The one place that touches the private parts of Scrapy, Twisted and their plugins. requirements.txt caps each."""

import asyncio
import math
import re
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import replace
from io import StringIO
from typing import TYPE_CHECKING, Any, NoReturn

from scrapy import Request, cmdline, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from racecrawl import __version__

if TYPE_CHECKING:
    from OpenSSL import SSL
    from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
    from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

_PADDED_SIZE = re.compile(rb"[0-9a-fA-F]+([ \t]+)[;\r]")


def unfinished_requests(crawler: Crawler) -> set[Request]:
    """Only this set tells when a request's callbacks, errbacks and pipelines are all done."""
    assert crawler.engine._slot
    return crawler.engine._slot.inprogress


def wake(crawler: Crawler) -> None:
    """Left alone, the engine asks the scheduler again only after five seconds."""
    if (slot := crawler.engine._slot) and not slot.closing:
        slot.nextcall.schedule()


def is_closing(crawler: Crawler) -> bool:
    """True from Ctrl-C or CloseSpider on, while the requests under way are still awaited."""
    return bool((slot := crawler.engine._slot) and slot.closing)


def is_crowded(crawler: Crawler) -> bool:
    """Whether the pages in the pipelines are half way to stopping the engine."""
    slot = crawler.engine.scraper.slot
    return bool(slot and 2 * slot.active_size > slot.max_active_size)


async def download_aside(crawler: Crawler, request: Request) -> Response:
    """As `engine.download_async`, but while the request waits for its host it takes none of CONCURRENT_REQUESTS."""
    downloader = crawler.engine.downloader
    while isinstance(
        answer := await downloader.middleware.download_async(downloader._enqueue_request, request), Request
    ):
        request = answer
    answer.request = answer.request or request
    crawler.signals.send_catch_log(
        signals.response_received, response=answer, request=answer.request, spider=crawler.spider
    )
    return answer


def slot_key(crawler: Crawler, request: Request) -> str:
    return crawler.engine.downloader.get_slot_key(request)


def slot_pace(crawler: Crawler, key: str) -> tuple[float, int]:
    """When a download slot may next send, by DOWNLOAD_DELAY or AutoThrottle, and how many at once."""
    slot = crawler.engine.downloader.slots.get(key)
    return (slot.lastseen + slot.delay * (1 - slot.jitter), slot.concurrency) if slot else (-math.inf, 1)


def lift_slot_delay(crawler: Crawler, key: str, **defaults: int) -> None:
    downloader = crawler.engine.downloader
    given = downloader.per_slot_settings.get(key, {})
    if given.get("delay") != 0:
        downloader.per_slot_settings[key] = {**defaults, **given, "delay": 0}
        if slot := downloader.slots.get(key):
            slot.delay = 0
            slot.close()  # cancels the timer that the old delay has set


def stop_verifying(handler: "HTTP11DownloadHandler") -> None:
    handler._contextFactory._verify_certificates = False


def tls_context(crawler: Crawler) -> "SSL.Context":
    """By Scrapy's TLS settings. It admits servers without secure renegotiation, as Scrapy's verifying one does not."""
    from scrapy.core.downloader.contextfactory import _ScrapyClientContextFactory

    return _ScrapyClientContextFactory.from_crawler(crawler)._get_context()


def verify_with(handler: "HTTP11DownloadHandler", policy: Any) -> None:
    """Unless verification is off, or the settings name a context factory of the user's own."""
    from scrapy.core.downloader.contextfactory import _ScrapyClientContextFactory

    if type(factory := handler._contextFactory) is _ScrapyClientContextFactory and factory._verify_certificates:
        handler._contextFactory = policy


def parse_leniently(
    handler: "HTTP11DownloadHandler",
    tidy_status: Callable[[bytes], bytes],
    tidy_header: Callable[[bytes, bytes], tuple[bytes, bytes] | None],
) -> None:
    """Twisted gives up a whole answer for one line that breaks the rules."""
    from scrapy.core.downloader.handlers import http11
    from twisted.web import _newclient, http

    class Chunks(http._ChunkedTransferDecoder):
        def _dataReceived_CHUNK_LENGTH(self) -> bool:
            if padded := _PADDED_SIZE.match(self._buffer):
                del self._buffer[padded.start(1) : padded.end(1)]
                self._start = 0
            return super()._dataReceived_CHUNK_LENGTH()

    class Parser(http11._LenientHTTPClientParser):
        MAX_LENGTH = 256 * 1024
        _transferDecoders = {b"chunked": Chunks}

        def lineReceived(self, line: bytes) -> None:
            if self.state != _newclient.STATUS:
                super().lineReceived(line if self._partialHeader else line.lstrip(b" \t"))
            elif line.strip():
                super().lineReceived(tidy_status(line))

        def headerReceived(self, name: bytes, value: bytes) -> None:
            if header := tidy_header(name, value):
                super().headerReceived(*header)  # type: ignore[no-untyped-call]

    class Protocol(http11._LenientHTTP11ClientProtocol):
        def request(self, request: Any) -> Any:
            answer = super().request(request)
            self._parser.__class__ = Parser
            return answer

    class Factory(http11._LenientHTTP11ClientFactory):
        def buildProtocol(self, addr: Any) -> Protocol:
            return Protocol(self._quiescentCallback)  # type: ignore[no-untyped-call]

    handler._pool._factory = Factory


def browser_handler(crawler: Crawler) -> "ScrapyPlaywrightDownloadHandler":
    """On Windows it would drive the browser from another thread, where a tab could not call the engine."""
    from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

    class Handler(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
        def __setattr__(self, name: str, value: Any) -> None:
            super().__setattr__(name, replace(value, use_threaded_loop=False) if name == "config" else value)

    return Handler.from_crawler(crawler)


class AwaitedProcess(asyncio.SubprocessTransport):
    """With the method that asyncio's `Process.wait` expects of a transport."""

    def __init__(self) -> None:
        super().__init__()
        self.exited = asyncio.Event()

    async def _wait(self) -> int | None:
        await self.exited.wait()
        return self.get_returncode()


async def launch_browser(handler: "ScrapyPlaywrightDownloadHandler") -> None:
    """scrapy-playwright would wait for the signal that the engine has started, which has long been sent."""
    if not getattr(handler, "browser_provider", None):
        await handler._launch()
    await handler._maybe_launch_browser()


def deltafetch_key(middleware: Any, request: Request) -> bytes | None:
    """None for a request that scrapy-deltafetch lets through."""
    return middleware._get_key(request) if middleware._is_enabled_for_request(request) else None


def rename_command_line(name: str) -> None:
    """Scrapy writes its own name into each usage line, and has no setting for it."""

    def renamed(text: str) -> str:
        return re.sub(r"""(?m)(?:^ *|["'])scrapy(?=[ "])""", lambda found: found[0].replace("scrapy", name), text)

    def renaming(show: Callable[..., None]) -> Callable[..., None]:
        def show_renamed(*args: Any) -> None:
            with redirect_stdout(StringIO()) as shown:
                show(*args)
            print(renamed(shown.getvalue()), end="")

        return show_renamed

    class Parser(cmdline.ScrapyArgumentParser):
        def __init__(self, usage: str, **options: Any) -> None:
            super().__init__(name, renamed(usage), **options)

        def error(self, message: str) -> NoReturn:
            super().error(message.replace("'scrapy crawl'", f"'{name} crawl'"))

    vars(cmdline).update(
        ScrapyArgumentParser=Parser,
        _print_header=lambda *_: print(f"{name} {__version__}\n"),
        _print_commands=renaming(cmdline._print_commands),
        _print_unknown_command=renaming(cmdline._print_unknown_command),
    )
