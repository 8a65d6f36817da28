"""Fills a notice's blanks. It needs no network, so fixtures replay it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from racecrawl.crawl.failures import NotStored
from racecrawl.crawl.workers.files import read_in_child
from racecrawl.crawl.workers.pages import read_notice
from racecrawl.crawl.workers.pool import WorkerError
from racecrawl.extensions.workers import Workers, workers_of
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Document, Notice, from_record, to_record

# Each thread only waits for a child process, so this bounds how many run at once.
_READERS = ThreadPoolExecutor(2, "reader")


async def read_file(crawler: Crawler, data: bytes, url: str | None) -> Document:
    seconds = crawler.settings.getfloat("RACECRAWL_DOCUMENT_TIMEOUT")
    document = await asyncio.get_running_loop().run_in_executor(_READERS, read_in_child, data, url, seconds)
    crawler.stats.inc_value(f"racecrawl/documents/{document.flag or 'read'}")
    return document


async def fill(crawler: Crawler, workers: Workers, notice: Notice) -> None:
    """From the fields that its spider gave, and its page as it now is."""
    page, words_dir = notice.page, crawler.settings["RACECRAWL_WORDS_DIR"]
    length = len(notice.text or "") + (len(page.html) + sum(len(part.html) for part in page.parts) if page else 0)
    try:
        found = await workers.run(length, read_notice, notice.given, page, words_dir)
    except WorkerError as error:
        raise NotStored(f"Failed {notice.url}: {error}") from None
    vars(notice).update(vars(found), page=page)


class ExtractPipeline:
    def __init__(self, crawler: Crawler, workers: Workers) -> None:
        self._crawler, self._workers = crawler, workers
        load_lexicon(crawler.settings["RACECRAWL_WORDS_DIR"])  # a mistake in it is named before the crawl begins

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, workers_of(crawler))

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Notice):
            return item
        if not item.url:
            raise DropItem("A notice needs a url")
        # A spider may give dates as ISO text, and attachments as dicts.
        given = from_record(Notice, {name: value for name, value in ItemAdapter(item).items() if value})
        item.given = {name: value for name, value in to_record(given).items() if value}
        if item.page and item.file is not None:
            item.page.documents, item.file = [await read_file(self._crawler, item.file, item.url)], None
        await fill(self._crawler, self._workers, item)
        if item.kind == "list":
            raise DropItem("A list is followed, not stored", log_level="DEBUG")
        return item
