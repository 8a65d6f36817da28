"""Fetches a notice's pictures, and drops its icons. Scrapy's images pipeline would re-encode each, into a file."""

import asyncio
import logging

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.datatypes import LocalCache

from racecrawl.crawl.failures import explain, explain_status, is_transient
from racecrawl.crawl.internals import download_aside
from racecrawl.extract import pictures
from racecrawl.extract.flags import set_pictures
from racecrawl.extract.scans import is_likely_contest
from racecrawl.items import Notice, Picture
from racecrawl.scope.rules import rules_for
from racecrawl.store import images
from racecrawl.store.database import StoreError
from racecrawl.store.writer import Writer

logger = logging.getLogger(__name__)

_REMEMBERED = 10_000


class PictureFetcher:
    def __init__(self, crawler: Crawler, writer: Writer) -> None:
        self._crawler, self._writer = crawler, writer
        self._most = crawler.settings.getint("RACECRAWL_MAX_PICTURES")
        size = crawler.settings.getint("RACECRAWL_PICTURE_MAXSIZE")
        self._meta = {"allowed_suffixes": pictures.SUFFIXES, "allow_offsite": True, "download_maxsize": size}
        # A site's logos stand on every page. Each gives None for an icon, and no sha256 if it could not be had.
        self._asked: LocalCache[str, asyncio.Task[Picture | None]] = LocalCache(_REMEMBERED)
        self._failed: dict[str, bool] = {}  # whether the failure is transient
        self._freed: set[str] = set()
        self._asked_again: set[str] = set()

    async def are_wanted(self, notice: Notice) -> bool:
        return not rules_for(self._crawler.spider, notice.source).contest_pictures or await self._is_contest(notice)

    async def _is_contest(self, notice: Notice) -> bool:
        if is_likely_contest(notice):
            return True
        try:  # an editor may have rescued it
            return await self._writer.submit(images.belong_to_contests, str(notice.url))
        except StoreError:  # storing the notice reports it
            return False

    async def fetch(self, notice: Notice) -> None:
        tasks = [self._ask(each.url, str(notice.url)) for each in notice.images[: self._most]]
        found = [await each for each in tasks]
        if any(each and each.url in self._freed for each in found) and await self._is_contest(notice):
            tasks = [self._ask_again(each.url, str(notice.url)) for each in found if each]
            found = [await each for each in tasks]
        set_pictures(
            notice, [*(Picture(each.url, each.sha256) for each in found if each), *notice.images[self._most :]]
        )
        notice.lacks_pictures = any(self._failed.get(each.url) for each in notice.images)

    def _ask(self, url: str, referrer: str) -> asyncio.Task[Picture | None]:
        if url not in self._asked:
            self._asked[url] = asyncio.create_task(self._obtain(url, referrer))
        return self._asked[url]

    def _ask_again(self, url: str, referrer: str) -> asyncio.Task[Picture | None]:
        """A picture that was freed is fetched only for a contest."""
        if url in self._freed and url not in self._asked_again:
            self._asked_again.add(url)
            self._asked[url] = asyncio.create_task(self._obtain(url, referrer, even_freed=True))
        return self._ask(url, referrer)

    async def _obtain(self, url: str, referrer: str, *, even_freed: bool = False) -> Picture | None:
        if url in self._failed:
            return Picture(url)
        try:
            known = await self._writer.submit(images.find_urls, url)
            if known and not known.is_freed:
                return Picture(url, known.sha256) if known.sha256 else None
            if known and not even_freed:
                self._freed.add(url)
                return Picture(url)
            return await self._download(url, referrer)
        except StoreError as error:
            return self._lost(url, str(error), True)

    async def _download(self, url: str, referrer: str) -> Picture | None:
        headers = {"Referer": referrer, "Accept": "image/*,*/*;q=0.8"}
        try:
            response = await download_aside(self._crawler, Request(url, NO_CALLBACK, headers=headers, meta=self._meta))
        except Exception as error:
            return self._lost(url, explain(error).reason, is_transient(error))
        if response.status != 200:
            return self._lost(url, explain_status(response.status).reason, is_transient(response.status))
        if (image := pictures.read_image(response.body)) is None:
            return self._lost(url, "it is not a picture", False)
        is_icon = pictures.is_icon(image)
        await self._writer.submit(images.save_images, (url, None if is_icon else image))
        if is_icon:
            return None
        self._crawler.stats.inc_value("racecrawl/pictures/stored")
        return Picture(url, image.sha256)

    def _lost(self, url: str, reason: str, may_recover: bool) -> Picture:
        logger.debug("Picture %s is not stored: %s", url, reason)
        self._crawler.stats.inc_value("racecrawl/pictures/failed")
        self._failed[url] = may_recover
        return Picture(url)
