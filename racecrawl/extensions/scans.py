"""When a crawl's pages are done, reads the pictures of likely contests that have no deadline."""

import asyncio
import logging

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, NotConfigured

from racecrawl.catalog.scans import Waiting, apply_scans, find_waiting
from racecrawl.crawl.internals import wake
from racecrawl.crawl.workers.scans import NoEngine, Scanner, can_scan
from racecrawl.extensions.outcome import outcome_of
from racecrawl.extensions.storage import StorageExtension
from racecrawl.extensions.workers import workers_of
from racecrawl.extract.lexicon import lexicon_of
from racecrawl.items import Scan
from racecrawl.scheduler import scheduler_of
from racecrawl.store.database import StoreError
from racecrawl.store.images import load_image
from racecrawl.store.scans import hosts_of_other_runs, load_scans, save_scan

logger = logging.getLogger(__name__)


class Scans(StorageExtension):
    def __init__(self, crawler: Crawler) -> None:
        if not can_scan(crawler.settings):
            raise NotConfigured
        super().__init__(crawler)
        self._scanner = Scanner(crawler.settings.getfloat("RACECRAWL_OCR_TIMEOUT"))
        self._task: asyncio.Task[None] | None = None
        crawler.signals.connect(self._idle, signals.spider_idle)
        crawler.signals.connect(self._close, signals.spider_closed)

    def _idle(self) -> None:
        scheduler = scheduler_of(self.crawler)
        if not self._task and (scheduler is None or scheduler.is_drained):
            self._task = asyncio.create_task(self._read_all())
            self._task.add_done_callback(lambda _: wake(self.crawler))
        if self._task and not self._task.done():
            raise DontCloseSpider

    def _close(self) -> None:
        if self._task:
            self._task.cancel()
        self._scanner.close()

    async def _read_all(self) -> None:
        settings, call = self.crawler.settings, self.storage.writer.call
        most = settings.getint("RACECRAWL_OCR_NOTICES")
        try:
            busy = await call(hosts_of_other_runs, self.storage.run.id)
            waiting = await call(find_waiting, settings.getint("RACECRAWL_OCR_PAGES"), busy)
            if waiting:
                logger.info("Reading the pictures of notices with no deadline: %d", min(len(waiting), most))
            if len(waiting) > most:
                logger.warning("%d more wait for the next crawl: see RACECRAWL_OCR_NOTICES", len(waiting) - most)
            await self._read_each(waiting[:most])
        except NoEngine as error:
            outcome_of(self.crawler).advise(str(error))
        except StoreError:
            pass  # already logged, and it fails the run

    async def _read_each(self, waiting: list[Waiting]) -> None:
        """No picture waits for the commit of the notice before it."""
        if waiting:
            await workers_of(self.crawler).rest()
        scans: dict[str, Scan] = {}
        applying = []
        try:
            for each in waiting:
                for sha256 in each.hashes:
                    scans[sha256] = scans.get(sha256) or await self._scan(sha256, each.url)
                applying.append(asyncio.create_task(self._apply(each, [scans[sha256] for sha256 in each.hashes])))
        finally:
            await asyncio.gather(*applying)

    async def _apply(self, waiting: Waiting, scans: list[Scan]) -> None:
        settings = self.crawler.settings
        lexicon, publish = lexicon_of(settings), settings.getbool("RACECRAWL_AUTO_PUBLISH")
        if saved := await self.storage.writer.call(apply_scans, waiting.id, scans, lexicon, publish):
            outcome_of(self.crawler).read_further(saved.notice, saved.is_new_contest)
            if saved.notice.deadline:
                logger.info("Read from a picture: %s (deadline %s)", saved.notice.title, saved.notice.deadline)

    async def _scan(self, sha256: str, url: str) -> Scan:
        call = self.storage.writer.call
        while self.crawler.engine.paused:
            await asyncio.sleep(1)
        if known := await call(load_scans, [sha256]):
            return known[sha256]
        if not (image := await call(load_image, sha256)):
            return Scan(sha256)
        scan = await asyncio.to_thread(self._scanner.scan, image)
        await call(save_scan, scan)
        self.crawler.stats.inc_value(f"racecrawl/scans/{'read' if scan.width else 'failed'}")
        if not scan.width:
            logger.warning("A picture of %s is broken, or too large or slow to read. `reextract` tries again.", url)
        return scan
