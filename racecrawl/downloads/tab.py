"""One page in the browser. Scrapy fetches all that it asks for, so every rule of the crawl holds for it."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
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
from racecrawl.crawl.record import record_of
from racecrawl.crawl.skips import Skipped
from racecrawl.discover.health import is_challenge
from racecrawl.discover.listcalls import Call
from racecrawl.scope.urls import host_of, is_http, route_of

_MAX_REQUESTS = 200
_CACHED_SIZE = 3 * 1024 * 1024
_QUIET = 0.5
_POLL = 0.1
_LAST_WAIT = 2000  # ms, for a page to load once its requests have been failed
_NEXT_PAGE, _OPEN_ROW = ((files(__package__) / name).read_text("utf-8") for name in ("next_page.js", "open_row.js"))
_STATIC = ("script", "stylesheet")
_CALLS = ("xhr", "fetch")
_FETCHED = (*_STATIC, *_CALLS, "document")
_LEFT_TO_SCRAPY = ("accept-encoding", "content-length", "cookie", "host", "user-agent")
_OF_THE_TRANSFER = ("content-encoding", "content-length", "transfer-encoding", "content-disposition")
_CHARSETS = {"big5hkscs": "big5", "cp932": "shift_jis", "cp949": "euc-kr"}  # Python's names and the web's
# Only early, short timers are awaited: a clock or a carousel sets new ones for ever.
_WATCH_TIMERS = """{
    const set = window.setTimeout;
    window.racecrawlTimersDue = window.racecrawlStart = 0;
    window.setTimeout = (action, delay, ...rest) => {
        if (delay <= 3000 && performance.now() - racecrawlStart < 2000)
            racecrawlTimersDue = Math.max(racecrawlTimersDue, performance.now() + Number(delay));
        return set(action, delay, ...rest);
    };
}"""
_SIZE_WHEN_IDLE = """() => document.readyState != "complete" || window.racecrawlTimersDue > performance.now() ? null
    : [document.querySelectorAll("*").length, document.documentElement?.textContent.length]"""


class Tab:
    def __init__(
        self,
        crawler: Crawler,
        request: Request,
        response: HtmlResponse,
        scripts: LocalCache[str, Response],
        *,
        may_reload: bool,
    ) -> None:
        self.page: Page | None = None
        self.document: Response = response
        self.is_settled = False
        self.is_kept = False  # open, for a callback
        # Since it opened, or since the last click:
        self.exchanges: list[tuple[Call, bytes]] = []  # its scripts' calls, with their replies
        self.was_answered = False  # with a page or a list, if only an empty one
        self.has_failed = False
        self._may_reload = may_reload
        self._is_turning = False  # its next request is for another page, and so waits for the host
        self._is_waiting = False
        self._destination: str | None = None  # the first other page that it asks for
        self._limit: asyncio.Timeout | None = None
        self._crawler = crawler
        self._request = request
        self._scripts = scripts
        self._wait = crawler.settings.getfloat("RACECRAWL_RENDER_WAIT")
        self._patience = self._wait + request.meta.get("download_timeout", 60)
        self._is_loaded = False
        self._is_late = False
        self._hosts = {host_of(response.url)}  # that have answered its calls
        self._asked = 0
        self._pending = 0

    async def attach(self, page: Page, request: Request) -> None:
        self.page = page
        page.on("popup", _close_page)
        page.on("pageerror", self._note_error)
        await page.route("**", self._serve)
        await page.add_init_script(_WATCH_TIMERS)
        if callback := self._request.meta.get("playwright_page_init_callback"):
            await load_object(callback)(page, self._request)

    async def settle(self, page: Page) -> None:
        """Waits until the page fetches nothing and has stopped growing, or until its time is up."""
        start = changed = monotonic()
        size = None
        while monotonic() - changed < _QUIET:
            if self._is_waiting and self._limit:  # the host's delay is not the page's fault
                start = monotonic()
                self._limit.reschedule(asyncio.get_running_loop().time() + self._patience)
            if monotonic() - start > self._wait or is_closing(self._crawler):
                self._is_late = True  # what is still on its way fails, so that the page finishes loading
                with suppress(PlaywrightError):  # one that does not is taken as it is
                    await page.wait_for_load_state(timeout=_LAST_WAIT)
                    self._is_late = False
                break
            await asyncio.sleep(_POLL)
            before, size = size, None
            with suppress(PlaywrightError):  # it is moving to another document
                size = await page.evaluate(_SIZE_WHEN_IDLE)
            if self._pending or size is None or size != before:
                changed = monotonic()
        self.is_settled = True

    async def settle_briefly(self, page: Page) -> None:
        """Raises if the page has not loaded. scrapy-playwright would wait 30 s more for that, and then raise too."""
        await self.settle(page)
        await page.wait_for_load_state(timeout=1)

    @asynccontextmanager
    async def in_time(self) -> AsyncIterator[None]:
        """Raises Skipped if the page hangs or crashes the browser."""
        try:
            async with asyncio.timeout(self._patience) as self._limit:
                yield
        except TimeoutError:
            raise Skipped.because("unreachable/scripts", seconds=f"{self._patience:g}") from None
        except PlaywrightError as error:
            raise Skipped.because("unreachable/browser", error=first_line(error)) from None

    async def snapshot(self) -> HtmlResponse:
        assert self.page
        async with self.in_time():
            try:
                html = await self.page.content()
            except PlaywrightError:  # it is moving to another document
                await self.settle(self.page)
                html = await self.page.content()
        headers = self.document.headers.copy()
        headers["Content-Type"] = "text/html; charset=utf-8"
        for name in ("Content-Length", "ETag", "Last-Modified"):
            headers.pop(name, None)
        # Scripts rewrite the address bar at will, so the URL is that of the last document really fetched.
        url, asked = self.document.url, self._request.url
        url = asked if route_of(asked) and asked.partition("#")[0] == url else url
        return self.document.replace(
            cls=HtmlResponse,
            url=url,
            body=html,
            encoding="utf-8",
            headers=headers,
            flags=["playwright"],
            request=self._request,
        )

    async def turn(self, number: int) -> str:
        """Leads on from the page of that number. Returns what next_page.js did: clicked, scrolled or disabled."""
        assert self.page
        self.exchanges, self.was_answered, self.has_failed = [], False, False
        self._asked, self._is_late, self._is_turning, self._may_reload = 0, False, True, True
        async with self.in_time():
            action: str = await self.page.evaluate(_NEXT_PAGE, number)
            if action != "disabled":
                await self.settle(self.page)
        return action

    async def open_row(self, title: str) -> str | None:
        """Where a click on the row leads. `title` is without spaces."""
        assert self.page
        before, self._is_turning, self._destination = self.page.url, True, None
        async with self.in_time():
            await self.page.evaluate(_OPEN_ROW, title)
            await self.settle(self.page)
            url = await self.page.evaluate("window.racecrawlOpened") or self._destination or self.page.url
        return url if isinstance(url, str) and is_http(url) and url != before else None

    def _note_error(self, error: PlaywrightError) -> None:
        self.has_failed = True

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
        if is_main:
            self._destination = self._destination or asked.url
        # A page that sets a cookie and loads itself again is a bot check.
        is_check = is_main and not self._may_reload and _place(asked.url) == _place(self.document.url)
        response = await self._fetch(route) if asked.resource_type in _FETCHED and not is_check else None
        if is_main or asked.resource_type in _CALLS:
            self._note_answer(route, response)
        if is_document and not (
            isinstance(response, HtmlResponse) and response.status == 200 and not is_challenge(response.text)
        ):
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

    def _note_answer(self, route: Route, response: Response | None) -> None:
        asked = route.request
        if response is None or response.status >= 400:  # a counter on another host may fail without harm
            self.has_failed |= host_of(asked.url) in self._hosts
            return
        self._hosts.add(host_of(asked.url))
        self.was_answered |= not response.body.lstrip().startswith(b"{") or b"[" in response.body
        if asked.resource_type in _CALLS and asked.method in ("GET", "POST"):
            body = (asked.post_data_buffer or b"").decode(errors="replace") if asked.method == "POST" else None
            self.exchanges.append((Call(asked.url, body), response.body))

    async def _fetch(self, route: Route) -> Response | None:
        asked = route.request
        is_static = asked.resource_type in _STATIC
        if is_static and asked.url in self._scripts:
            return self._scripts[asked.url]
        self._asked += 1
        if self._asked > _MAX_REQUESTS or self._is_late:
            return None
        is_paced = self._is_turning and not is_static and host_of(asked.url) in self._hosts
        self._is_turning &= not is_paced
        download = asyncio.create_task(self._download(await self._request_for(route, is_paced), is_paced))
        while not download.done():
            if self._is_late:
                return None
            await asyncio.wait([download], timeout=_POLL)
        response = download.result()
        if is_static and response and response.status == 200 and len(response.body) <= _CACHED_SIZE:
            self._scripts[asked.url] = response
        return response

    async def _request_for(self, route: Route, is_paced: bool) -> Request:
        assert self.page
        asked = route.request
        # A page's parts are fetched together, as any browser does. The host's delay lies between pages.
        slot = f"{host_of(asked.url)} (browser)"
        lift_slot_delay(self._crawler, slot, concurrency=4)
        pace = {"for_browser": True, "download_slot": slot, "autothrottle_dont_adjust_delay": True}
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
                **({"source": record_of(self._request).source} if is_paced else pace),
                "download_timeout": self._wait,
                "max_retry_times": 1,
                "allow_offsite": True,
                "allowed_suffixes": [".js", ".css"],
            },
        )

    async def _download(self, request: Request, is_paced: bool) -> Response | None:
        self._is_waiting |= is_paced
        try:
            return await self._crawler.engine.download_async(request)
        except Exception:
            self._crawler.stats.inc_value("racecrawl/render/unanswered")
            return None
        finally:
            self._is_waiting &= not is_paced


def first_line(error: PlaywrightError) -> str:
    return error.message.partition("\n")[0].removeprefix("BrowserType.launch: ")


def _place(url: str) -> str:
    return Request(url).url.partition("#")[0]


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
