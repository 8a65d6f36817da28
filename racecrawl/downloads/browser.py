"""Chromium, driven through scrapy-playwright. It has no network of its own: see `tab`."""

import asyncio
import logging
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import Error as PlaywrightError
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.utils.datatypes import LocalCache
from scrapy_playwright.page import PageMethod

from racecrawl.crawl.internals import browser_handler, launch_browser
from racecrawl.crawl.skips import Skipped
from racecrawl.downloads.tab import Tab, first_line
from racecrawl.reasons import Reason

logger = logging.getLogger(__name__)

_OPEN_PAGES = 4
_CACHED_SCRIPTS = 100
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge")
# Windows and macOS keep their browsers off the PATH. Every Windows has Edge.
_WINDOWS_FOLDERS = ("PROGRAMFILES(X86)", "PROGRAMFILES", "LOCALAPPDATA")
_WINDOWS_PROGRAMS = ("Microsoft/Edge/Application/msedge.exe", "Google/Chrome/Application/chrome.exe")
_MAC_PROGRAMS = ("Google Chrome", "Microsoft Edge", "Chromium")
_ARGUMENTS = (
    # No host can be reached, by name or by address. This stops what Playwright cannot intercept, such as WebSockets.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
)


def system_browser() -> str | None:
    folders = list(filter(None, map(os.environ.get, _WINDOWS_FOLDERS)))
    places = [Path(folder, program) for program in _WINDOWS_PROGRAMS for folder in folders]
    places += [Path(f"/Applications/{name}.app/Contents/MacOS/{name}") for name in _MAC_PROGRAMS]
    return next(filter(None, map(shutil.which, [*_PROGRAMS, *map(str, places)])), None)


class Browser:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._handler = browser_handler(crawler)
        self._open_pages = asyncio.Semaphore(crawler.settings.getint("PLAYWRIGHT_MAX_PAGES_PER_CONTEXT") or _OPEN_PAGES)
        self._scripts: LocalCache[str, Response] = LocalCache(_CACHED_SCRIPTS)
        self._has_complained = False
        self._launch = asyncio.create_task(self._start())

    async def render(self, request: Request, response: HtmlResponse) -> Response:
        async with self.open(request, response, is_asked=True) as tab:
            rendered = await tab.snapshot()
            if request.meta.get("playwright_include_page"):
                request.meta["playwright_page"], tab.is_kept = tab.page, True
            return rendered

    @asynccontextmanager
    async def open(self, request: Request, response: HtmlResponse, *, is_asked: bool) -> AsyncIterator[Tab]:
        """The page, once its scripts have run. `is_asked` says that a rule or the request wants it rendered."""
        if problem := await self._launch:
            if not self._has_complained:
                self._has_complained = True
                logger.log(logging.ERROR if is_asked else logging.WARNING, "Cannot render: %s", problem)
            raise Skipped("browser", problem)
        tab = Tab(self._crawler, request, response, self._scripts, may_reload=is_asked)
        async with self._open_pages:
            try:
                async with tab.in_time():
                    try:
                        await self._handler.download_request(self._visit(request, tab))
                    except PlaywrightError:  # a page that never finishes loading is taken as it is
                        if not tab.is_settled or request.meta.get("playwright_page_methods"):
                            raise
                yield tab
            finally:
                if not tab.is_kept:
                    await tab.close()

    async def close(self) -> None:
        await self._launch
        await self._handler.close()

    def _visit(self, request: Request, tab: Tab) -> Request:
        """The request for scrapy-playwright. It is a copy, since the frontier stores the original's meta as JSON."""
        meta = request.meta
        methods = meta.get("playwright_page_methods") or ()
        context = {"user_agent": self._crawler.settings["USER_AGENT"], "accept_downloads": False}
        context |= {**meta.get("playwright_context_kwargs", {}), "service_workers": "block"}
        return request.replace(
            meta={
                **meta,
                "playwright": True,
                "playwright_include_page": True,
                "playwright_context_kwargs": context,
                "playwright_page_init_callback": tab.attach,
                "playwright_page_goto_kwargs": {"wait_until": "commit", **meta.get("playwright_page_goto_kwargs", {})},
                "playwright_page_methods": [
                    PageMethod(tab.settle if methods else tab.settle_briefly),
                    *(methods.values() if isinstance(methods, dict) else methods),
                ],
            }
        )

    async def _start(self) -> str | None:
        """What keeps the browser from starting, if anything does."""
        options = self._handler.config.launch_options
        options["args"] = [*options.get("args", ()), *_ARGUMENTS]
        options["handle_sigint"] = False  # Ctrl-C is Scrapy's to handle
        if program := self._crawler.settings["RACECRAWL_BROWSER"] or options.get("executable_path") or system_browser():
            options["executable_path"] = shutil.which(program) or Path(program).expanduser()
        # Chromium's sandbox is not available to root, nor in many containers.
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        try:
            try:
                options["chromium_sandbox"] = not is_root
                await launch_browser(self._handler)
            except PlaywrightError:
                if is_root:
                    raise
                options["chromium_sandbox"] = False
                await launch_browser(self._handler)
                logger.warning("Chromium cannot use its sandbox on this system, and runs without it")
        except PlaywrightError as error:
            return Reason("browser", error=first_line(error))
        except Exception as error:  # Playwright's driver did not start, as when a virus scanner holds it
            return Reason("browser", error=repr(error))
        return None
