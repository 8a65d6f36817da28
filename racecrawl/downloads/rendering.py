"""A crawl's one browser, which starts when a page first needs it."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse

from racecrawl.crawl.component import Component

if TYPE_CHECKING:
    from racecrawl.downloads.browser import Browser


class Rendering(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._browser: Browser | None = None
        self.originals: WeakKeyDictionary[Request, HtmlResponse] = WeakKeyDictionary()  # of pages rendered on request
        crawler.signals.connect(self._close, signals.engine_stopped)

    @property
    def browser(self) -> "Browser":
        if self._browser is None:
            from racecrawl.downloads.browser import Browser  # importing Playwright is slow

            self._browser = Browser(self.crawler)
        return self._browser

    async def _close(self) -> None:
        if self._browser:
            await self._browser.close()
