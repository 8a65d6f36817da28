"""What happens to a notice, in order: join its pages, extract, read its files, fetch its pictures, store.

Items of other types pass through untouched.
"""

import logging
from contextlib import suppress
from dataclasses import fields
from functools import partial
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, DropItem, NotConfigured
from scrapy.signals import spider_idle

from racecrawl import signals
from racecrawl.catalog.given import given_fields
from racecrawl.catalog.ingest import ingest_briefly
from racecrawl.catalog.moves import close_round
from racecrawl.crawl.component import Component
from racecrawl.crawl.failures import BadNotice, NotStored
from racecrawl.crawl.rows import instead_of_error_page
from racecrawl.crawl.sources import sources_of
from racecrawl.crawl.workers.pages import read_notice
from racecrawl.crawl.workers.pool import WorkerError
from racecrawl.downloads.files import fetch_document, fetch_parts, keep_file_pictures, read_file, try_document
from racecrawl.downloads.pictures import PictureFetcher
from racecrawl.extensions.second import SecondReader
from racecrawl.extensions.storage import storage_of, writer_of
from racecrawl.extensions.workers import Workers, workers_of
from racecrawl.extract import add_scans
from racecrawl.extract.files import files_to_read, links_to_try
from racecrawl.extract.flags import EXPLANATIONS
from racecrawl.extract.lexicon import lexicon_of
from racecrawl.extract.scans import needs_pictures, pictures_to_read
from racecrawl.extract.second import is_unsure
from racecrawl.items import InputError, Notice
from racecrawl.reasons import Reason
from racecrawl.store.database import StoreError
from racecrawl.store.moves import last_notice_id
from racecrawl.store.scans import load_scans
from racecrawl.store.writer import Writer

logger = logging.getLogger(__name__)

__path__: list[str] = []  # settings.py names each stage as if in a module below this one: see aliases.py


class Stage(Component):
    def __init__(self, crawler: Crawler, workers: Workers | None = None) -> None:
        super().__init__(crawler)
        self._workers = workers or workers_of(crawler)
        self._lexicon = lexicon_of(crawler.settings)  # a mistake in it is named before the crawl begins

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Notice):
            if (withdrawn := sources_of(self.crawler.spider).withdrawn) and str(item.source) in withdrawn:
                raise DropItem(Reason("withdrawn"), log_level="DEBUG")
            await self.process_notice(item)
        return item

    async def process_notice(self, notice: Notice) -> None:
        raise NotImplementedError

    async def _fill(self, notice: Notice) -> None:
        """From the fields that its spider gave, and its page as it now is."""
        page, found = notice.page, notice.read_ahead
        if not (found and found.given == notice.given and found.page == page):
            size = len(notice.text or "") + (len(page.html) + sum(len(part.html) for part in page.parts) if page else 0)
            try:
                found = await self._workers.run(size, read_notice, notice.given, page, self._lexicon)
            except WorkerError as error:
                raise NotStored(Reason("worker/failed", url=notice.url, why=error.args[0])) from None
        vars(notice).update(vars(found), page=page)

    def _writer(self) -> Writer:
        if (writer := writer_of(self.crawler)) is None:
            raise NotConfigured
        return writer


class PartsPipeline(Stage):
    """Fetches the later pages of an article."""

    async def process_notice(self, notice: Notice) -> None:
        if (page := notice.page) and page.url and not notice.text and not notice.is_one_page:
            await fetch_parts(self.crawler, page, page.url)


class ExtractPipeline(Stage):
    """Fills a notice's blanks. It needs no network, so fixtures replay it."""

    async def process_notice(self, notice: Notice) -> None:
        if not notice.url:
            raise BadNotice(Reason("notice/no url"), log_level="ERROR")
        try:
            notice.given = given_fields(notice, self._lexicon)
        except InputError as error:
            raise BadNotice(str(error), log_level="ERROR") from None
        if notice.page and notice.file is not None:
            notice.page.documents, notice.file = [await read_file(self.crawler, notice.file, notice.url)], None
        await self._fill(notice)
        if notice.kind == "list":
            raise DropItem("A list is followed, not stored", log_level="DEBUG")


class DocumentsPipeline(Stage):
    """Reads the files of a page that gives no deadline itself."""

    async def process_notice(self, notice: Notice) -> None:
        if not (page := notice.page) or not page.html or not notice.given:
            return
        wanted = [(fetch_document, each.url) for each in files_to_read(notice, self._lexicon)]
        guessed = [(try_document, url) for url in links_to_try(notice, self._lexicon)]
        for fetch, url in [*wanted, *guessed][: self.crawler.settings.getint("RACECRAWL_MAX_DOCUMENTS")]:
            if not (document := await fetch(self.crawler, page, url)):
                continue
            page.documents.append(document)
            if document.text or fetch is try_document:
                await self._fill(notice)
            else:
                notice.flags = [flag for flag in EXPLANATIONS if flag in (*notice.flags, document.flag)]
            if notice.deadline:
                break


class PicturesPipeline(Stage):
    """Stores a notice's pictures, and drops its icons."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pictures = PictureFetcher(crawler, self._writer())

    async def process_notice(self, notice: Notice) -> None:
        if notice.images and await self._pictures.are_wanted(notice):
            await self._pictures.fetch(notice)


class ScansPipeline(Stage):
    """Stores the pictures of a notice's files for OCR, which comes last, and adds what an earlier crawl's OCR found."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._store = self._writer()

    async def process_notice(self, notice: Notice) -> None:
        if not (page := notice.page):
            return
        if needs_pictures(notice):
            with suppress(StoreError):  # storing the notice reports it
                await keep_file_pictures(self.crawler, self._store, str(notice.url), page.documents)
                hashes = pictures_to_read(notice, self.crawler.settings.getint("RACECRAWL_OCR_PAGES"))
                if hashes and len(known := await self._store.call(load_scans, hashes)) == len(hashes):
                    add_scans(notice, [known[each] for each in hashes], self._lexicon)
        for document in page.documents:
            document.data = None


class StorePipeline(Stage):
    """Stores a notice, gives a call for entries its contest, and returns the notice as it stands once committed."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        publish = crawler.settings.getbool("RACECRAWL_AUTO_PUBLISH")
        self._store = self._writer()
        self._ingest = partial(ingest_briefly, publish=publish, lexicon=self._lexicon)
        self._mended: set[str] = set()

    async def open_spider(self) -> None:
        with suppress(StoreError):  # already logged, and it fails the run
            self._ingest = partial(self._ingest, last_id=await self._store.call(last_notice_id))

    async def close_spider(self) -> None:
        storage, spider = storage_of(self.crawler), self.crawler.spider
        assert storage
        assert spider
        with suppress(StoreError):
            await self._store.call(close_round, spider.name, storage.run.round_id, self._mended, self._lexicon)

    async def process_notice(self, notice: Notice) -> None:
        if flagged := instead_of_error_page(notice, self._lexicon):
            _take_fields(notice, flagged)
        try:
            saved = await self._store.submit(self._ingest, notice)
        except StoreError as error:  # already logged once, and it fails the run
            raise NotStored(str(error), log_level="DEBUG") from None
        if saved.is_kept:
            logger.info("Kept the stored version of %s: this visit did not bring the whole article", saved.notice.url)
            self.crawler.stats.inc_value("racecrawl/notices/kept")
        if notice.page and (saved.is_kept or saved.is_fault):
            notice.page.is_partial = True
        if notice.page and saved.is_fault:
            notice.page.obstacle = "unreadable"
            self._mended.update(saved.mended)
        _take_fields(notice, saved.notice)
        send = self.crawler.signals.send_catch_log
        send(signals.notice_stored, notice=notice, outcome=saved.outcome, is_new_contest=saved.is_new_contest)
        if saved.previous:
            send(signals.notice_changed, notice=notice, previous=saved.previous)


class SecondReaderPipeline(Stage):
    """Has a language model read the unsure notices. They are stored already, so no page waits for it."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings["RACECRAWL_SECOND_READER_URL"]:
            raise NotConfigured
        super().__init__(crawler)
        self._reader = SecondReader(crawler, self._writer(), self._lexicon)
        crawler.signals.connect(self._idle, spider_idle)

    async def process_notice(self, notice: Notice) -> None:
        self._reader.has_work |= is_unsure(notice)

    def _idle(self) -> None:
        if self._reader.carry_on():
            raise DontCloseSpider

    async def close_spider(self) -> None:
        self._reader.cancel()


def _take_fields(notice: Notice, other: Notice) -> None:
    for field in fields(Notice):
        setattr(notice, field.name, getattr(other, field.name))
