"""One page in the browser. Scrapy fetches all that it asks for, so every rule of the crawl holds for it."""

import asyncio
import json
from contextlib import suppress
from time import monotonic

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page, Route
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.datatypes import LocalCache
from scrapy.utils.misc import load_object

from racecrawl.crawl.internals import is_closing, lift_slot_delay
from racecrawl.scope.urls import host_of

_MAX_REQUESTS = 200
_CACHED_SIZE = 3 * 1024 * 1024
_QUIET = 0.5
_POLL = 0.1
_STATIC = ("script", "stylesheet")
_FETCHED = (*_STATIC, "document", "xhr", "fetch")
_LEFT_TO_SCRAPY = ("accept-encoding", "content-length", "cookie", "host", "user-agent")
_OF_THE_TRANSFER = ("content-encoding", "content-length", "transfer-encoding", "content-disposition")
_CHARSETS = {"big5hkscs": "big5", "cp932": "shift_jis", "cp949": "euc-kr"}  # Python's names and the web's
# Only early, short timers are awaited: a clock or a carousel sets new ones for ever.
_WATCH_TIMERS = """{
    const set = window.setTimeout;
    window.racecrawlTimersDue = 0;
    window.setTimeout = (action, delay, ...rest) => {
        if (delay <= 3000 && performance.now() < 2000)
            racecrawlTimersDue = Math.max(racecrawlTimersDue, performance.now() + Number(delay));
        return set(action, delay, ...rest);
    };
}"""
_SIZE_WHEN_IDLE = """() => document.readyState != "complete" || window.racecrawlTimersDue > performance.now() ? null
    : [document.querySelectorAll("*").length, document.documentElement?.textContent.length]"""


class Tab:
    def __init__(
        self, crawler: Crawler, request: Request, response: HtmlResponse, scripts: LocalCache[str, Response]
    ) -> None:
        self.page: Page | None = None
        self.document: Response = response
        self._crawler = crawler
        self._request = request
        self._scripts = scripts
        self._wait = crawler.settings.getfloat("RACECRAWL_RENDER_WAIT")
        self._is_loaded = False
        self._is_late = False
        self._asked = 0
        self._pending = 0

    async def attach(self, page: Page, request: Request) -> None:
        self.page = page
        page.on("popup", _close_page)
        await page.route("**", self._serve)
        await page.add_init_script(_WATCH_TIMERS)
        if callback := self._request.meta.get("playwright_page_init_callback"):
            await load_object(callback)(page, self._request)

    async def settle(self, page: Page) -> None:
        """Waits until the page fetches nothing and has stopped growing, or until its time is up."""
        start = changed = monotonic()
        size = None
        while monotonic() - changed < _QUIET:
            if monotonic() - start > self._wait or is_closing(self._crawler):
                self._is_late = True  # what is still on its way fails, so that the page finishes loading
                await page.wait_for_load_state()
                self._is_late = False
                return
            await asyncio.sleep(_POLL)
            before, size = size, None
            with suppress(PlaywrightError):  # it is moving to another document
                size = await page.evaluate(_SIZE_WHEN_IDLE)
            if self._pending or size is None or size != before:
                changed = monotonic()

    async def close(self) -> None:
        self._is_late = True
        if self.page:
            await _close_page(self.page)

    async def _serve(self, route: Route) -> None:
        self._pending += 1
        try:
            with suppress(PlaywrightError):  # the page has gone
                await self._answer(route)
        finally:
            self._pending -= 1

    async def _answer(self, route: Route) -> None:
        asked = route.request
        is_document = asked.is_navigation_request()
        is_main = is_document and asked.frame.parent_frame is None
        if is_main and not self._is_loaded:
            self._is_loaded = True
            return await _fulfil(route, self.document)
        response = await self._fetch(route) if asked.resource_type in _FETCHED else None
        if is_document and not (isinstance(response, HtmlResponse) and response.status == 200):
            return await route.fulfill(status=204)  # the browser stays where it is, and shows no error page
        if response is None:
            return await route.abort()
        if is_document and response.url != Request(asked.url).url:  # its relative links need the real address
            target = json.dumps(response.url).replace("<", "\\u003c")
            return await route.fulfill(content_type="text/html", body=f"<script>location.replace({target})</script>")
        # The browser never saw the redirect, and would let the page read another host's answer as its own.
        if asked.resource_type not in _STATIC and host_of(response.url) != host_of(asked.url):
            return await route.abort()
        if is_main:
            self.document = response
        return await _fulfil(route, response)

    async def _fetch(self, route: Route) -> Response | None:
        asked = route.request
        is_static = asked.resource_type in _STATIC
        if is_static and asked.url in self._scripts:
            return self._scripts[asked.url]
        self._asked += 1
        if self._asked > _MAX_REQUESTS or self._is_late:
            return None
        download = asyncio.create_task(self._download(await self._request_for(route)))
        while not download.done():
            if self._is_late:
                return None
            await asyncio.wait([download], timeout=_POLL)
        response = download.result()
        if is_static and response and response.status == 200 and len(response.body) <= _CACHED_SIZE:
            self._scripts[asked.url] = response
        return response

    async def _request_for(self, route: Route) -> Request:
        assert self.page
        asked = route.request
        # A page's parts are fetched together, as any browser does. The host's delay lies between pages.
        slot = f"{host_of(asked.url)} (browser)"
        lift_slot_delay(self._crawler, slot, concurrency=4)
        return Request(
            asked.url,
            NO_CALLBACK,
            method=asked.method,
            headers={name: value for name, value in asked.headers.items() if name not in _LEFT_TO_SCRAPY},
            body=asked.post_data_buffer,
            cookies=[
                {"name": each["name"], "value": each["value"], "path": each["path"]}
                for each in await self.page.context.cookies(asked.url)
            ],
            meta={
                "cookiejar": self._request.meta.get("cookiejar"),
                "for_browser": True,
                "download_slot": slot,
                "download_timeout": self._wait,
                "autothrottle_dont_adjust_delay": True,
                "max_retry_times": 1,
                "allow_offsite": True,
                "allowed_suffixes": [".js", ".css"],
            },
        )

    async def _download(self, request: Request) -> Response | None:
        try:
            return await self._crawler.engine.download_async(request)
        except Exception:
            self._crawler.stats.inc_value("racecrawl/render/unanswered")
            return None


async def _fulfil(route: Route, response: Response) -> None:
    # Playwright would otherwise add a header that lets any page read the answer.
    headers = {"access-control-allow-origin": "none"}
    for raw_name, values in response.headers.items():
        if (name := raw_name.decode("latin-1").lower()) not in _OF_THE_TRANSFER:
            headers[name] = (b"\n" if name == "set-cookie" else b", ").join(values).decode("latin-1")
    if isinstance(response, HtmlResponse) and route.request.is_navigation_request():
        # Scripts without a charset of their own are read in the page's, so the page keeps its bytes.
        headers["content-type"] = f"text/html; charset={_CHARSETS.get(response.encoding, response.encoding)}"
    await route.fulfill(status=response.status, headers=headers, body=response.body)


async def _close_page(page: Page) -> None:
    with suppress(PlaywrightError):
        await page.close()
