"""Extract, fetch pictures, store. Items other than notices pass through untouched."""

import asyncio
import logging
from functools import partial
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured
from scrapy.http.request import NO_CALLBACK

from racecrawl import pictures, signals
from racecrawl.catalog.ingest import ingest
from racecrawl.component import Component
from racecrawl.extensions.storage import writer_of
from racecrawl.extract import complete
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.failures import explain, explain_status
from racecrawl.items import Notice, Picture, from_record
from racecrawl.store import images
from racecrawl.store.database import StoreError

logger = logging.getLogger(__name__)


class ExtractPipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._lexicon = load_lexicon(crawler.settings["RACECRAWL_WORDS_DIR"])

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Notice):
            return item
        if not item.url:
            raise DropItem("A notice needs a url")
        adapter = ItemAdapter(item)
        # A spider may give dates as ISO text, and attachments as dicts.
        adapter.update(ItemAdapter(from_record(Notice, dict(adapter))))
        complete(item, self._lexicon)
        if item.kind == "list":
            raise DropItem("A list is followed, not stored", log_level="DEBUG")
        return item


class _DatabaseStage(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        writer = writer_of(crawler)
        if writer is None:
            raise NotConfigured
        self.writer = writer

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Notice):
            try:
                await self.process_notice(item)
            except StoreError as error:  # already logged once, and it fails the run
                raise DropItem(str(error), log_level="DEBUG") from None
        return item

    async def process_notice(self, notice: Notice) -> None:
        raise NotImplementedError


class PicturesPipeline(_DatabaseStage):
    """Scrapy's own images pipeline would re-encode every picture, and keep it in a file."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._most = crawler.settings.getint("RACECRAWL_MAX_PICTURES")
        self._max_size = crawler.settings.getint("RACECRAWL_PICTURE_MAXSIZE")
        self._underway: dict[str, asyncio.Task[Picture | None]] = {}
        self._failed: set[str] = set()

    async def process_notice(self, notice: Notice) -> None:
        # One at a time, so that a gallery does not fill the downloader.
        found = [await self._picture(each.url, str(notice.url)) for each in notice.images[: self._most]]
        notice.images = [*filter(None, found), *notice.images[self._most :]]

    async def _picture(self, url: str, referrer: str) -> Picture | None:
        """None for an icon. A picture that cannot be had keeps its URL, with no sha256."""
        if url in self._failed:
            return Picture(url)
        if url not in self._underway:
            self._underway[url] = asyncio.create_task(self._obtain(url, referrer))
            self._underway[url].add_done_callback(lambda _: self._underway.pop(url))
        return await self._underway[url]

    async def _obtain(self, url: str, referrer: str) -> Picture | None:
        if known := await self.writer.submit(images.find_urls, url):
            return Picture(url, known.sha256) if known.sha256 else None
        meta = {"allowed_suffixes": pictures.SUFFIXES, "allow_offsite": True, "download_maxsize": self._max_size}
        headers = {"Referer": referrer, "Accept": "image/*,*/*;q=0.8"}
        try:
            response = await self.crawler.engine.download_async(Request(url, NO_CALLBACK, headers=headers, meta=meta))
        except Exception as error:
            return self._lost(url, explain(error).reason)
        if response.status != 200:
            return self._lost(url, explain_status(response.status).reason)
        image = pictures.read_image(response.body)
        if image is None:
            return self._lost(url, "it is not a picture")
        fetched = (url, None if pictures.is_icon(image) else image)
        try:
            await self.writer.submit(images.save_images, fetched)
        except StoreError as error:
            return self._lost(url, str(error))
        if fetched[1] is None:
            return None
        self.crawler.stats.inc_value("racecrawl/pictures/stored")
        return Picture(url, image.sha256)

    def _lost(self, url: str, reason: str) -> Picture:
        logger.debug("Picture %s is not stored: %s", url, reason)
        self.crawler.stats.inc_value("racecrawl/pictures/failed")
        self._failed.add(url)
        return Picture(url)


class StorePipeline(_DatabaseStage):
    """Returns a notice only once it is committed."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._ingest = partial(ingest, publish=crawler.settings.getbool("RACECRAWL_AUTO_PUBLISH"))

    async def process_notice(self, notice: Notice) -> None:
        saved = await self.writer.submit(self._ingest, notice)
        self.crawler.signals.send_catch_log(signals.notice_stored, notice=notice, outcome=saved.outcome)
