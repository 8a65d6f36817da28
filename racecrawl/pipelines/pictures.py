"""Fetches a notice's pictures, and drops its icons."""

import asyncio
import logging

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from racecrawl.crawl.failures import explain, explain_status
from racecrawl.extract import pictures
from racecrawl.extract.flags import set_pictures
from racecrawl.items import Notice, Picture
from racecrawl.pipelines.database import DatabaseStage
from racecrawl.pipelines.fetching import may_pass
from racecrawl.store import images
from racecrawl.store.database import StoreError

logger = logging.getLogger(__name__)


class PicturesPipeline(DatabaseStage):
    """Scrapy's own images pipeline would re-encode every picture, and keep it in a file."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._most = crawler.settings.getint("RACECRAWL_MAX_PICTURES")
        self._max_size = crawler.settings.getint("RACECRAWL_PICTURE_MAXSIZE")
        self._underway: dict[str, asyncio.Task[Picture | None]] = {}
        self._failed: dict[str, bool] = {}  # whether the failure may pass

    async def process_notice(self, notice: Notice) -> None:
        if not notice.images:
            return
        turn = asyncio.Lock()  # one download at a time, so that a gallery does not fill the downloader
        tasks = [self._picture(each.url, str(notice.url), turn) for each in notice.images[: self._most]]
        found = await asyncio.gather(*tasks)
        set_pictures(notice, [*filter(None, found), *notice.images[self._most :]])
        if notice.page and any(self._failed.get(each.url) for each in notice.images):
            notice.page.is_partial = True

    def _picture(self, url: str, referrer: str, turn: asyncio.Lock) -> asyncio.Task[Picture | None]:
        """None for an icon. A picture that cannot be had keeps its URL, with no sha256."""
        if url not in self._underway:
            self._underway[url] = asyncio.create_task(self._obtain(url, referrer, turn))
            self._underway[url].add_done_callback(lambda _: self._underway.pop(url))
        return self._underway[url]

    async def _obtain(self, url: str, referrer: str, turn: asyncio.Lock) -> Picture | None:
        if url in self._failed:
            return Picture(url)
        if known := await self.writer.submit(images.find_urls, url):
            return Picture(url, known.sha256) if known.sha256 else None
        meta = {"allowed_suffixes": pictures.SUFFIXES, "allow_offsite": True, "download_maxsize": self._max_size}
        headers = {"Referer": referrer, "Accept": "image/*,*/*;q=0.8"}
        try:
            async with turn:
                request = Request(url, NO_CALLBACK, headers=headers, meta=meta)
                response = await self.crawler.engine.download_async(request)
        except Exception as error:
            return self._lost(url, explain(error).reason, may_pass(error))
        if response.status != 200:
            return self._lost(url, explain_status(response.status).reason, may_pass(response.status))
        image = pictures.read_image(response.body)
        if image is None:
            return self._lost(url, "it is not a picture", False)
        fetched = (url, None if pictures.is_icon(image) else image)
        try:
            await self.writer.submit(images.save_images, fetched)
        except StoreError as error:
            return self._lost(url, str(error), True)
        if fetched[1] is None:
            return None
        self.crawler.stats.inc_value("racecrawl/pictures/stored")
        return Picture(url, image.sha256)

    def _lost(self, url: str, reason: str, is_passing: bool) -> Picture:
        logger.debug("Picture %s is not stored: %s", url, reason)
        self.crawler.stats.inc_value("racecrawl/pictures/failed")
        self._failed[url] = is_passing
        return Picture(url)
