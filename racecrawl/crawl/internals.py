"""The one place that touches the private parts of Scrapy, Twisted and their plugins. requirements.txt caps each."""

import math
from typing import TYPE_CHECKING, Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

if TYPE_CHECKING:
    from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
    from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler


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


def refuse_nameless_certificates() -> None:
    """Many self-signed certificates name no host. Twisted then prints a traceback and skips the check of the name."""
    from service_identity import CertificateError, VerificationError
    from service_identity.hazmat import verify_service_identity
    from twisted.internet import _sslverify

    def verify(*args: Any, **kwargs: Any) -> Any:
        try:
            return verify_service_identity(*args, **kwargs)
        except CertificateError:
            raise VerificationError(errors=[]) from None

    _sslverify.verify_service_identity = verify  # type: ignore[attr-defined]


async def launch_browser(handler: "ScrapyPlaywrightDownloadHandler") -> None:
    """scrapy-playwright would wait for the signal that the engine has started, which has long been sent."""
    if not getattr(handler, "browser_provider", None):
        await handler._launch()
    await handler._maybe_launch_browser()


def deltafetch_key(middleware: Any, request: Request) -> bytes | None:
    """None for a request that scrapy-deltafetch lets through."""
    return middleware._get_key(request) if middleware._is_enabled_for_request(request) else None
