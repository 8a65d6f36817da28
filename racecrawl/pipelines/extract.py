"""Fills a notice's blanks. It needs no network, so fixtures replay it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from racecrawl.component import Component
from racecrawl.extract import complete
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Document, Notice, from_record, to_record
from racecrawl.reader import read_in_child

# Each thread only waits for a child process, so this bounds how many run at once.
_READERS = ThreadPoolExecutor(2, "reader")


async def read_file(crawler: Crawler, data: bytes, url: str | None) -> Document:
    seconds = crawler.settings.getfloat("RACECRAWL_DOCUMENT_TIMEOUT")
    document = await asyncio.get_running_loop().run_in_executor(_READERS, read_in_child, data, url, seconds)
    crawler.stats.inc_value(f"racecrawl/documents/{document.flag or 'read'}")
    return document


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
        item.given = {name: value for name, value in to_record(item).items() if value}
        if item.page and item.file is not None:
            item.page.documents, item.file = [await read_file(self.crawler, item.file, item.url)], None
        complete(item, self._lexicon)
        if item.kind == "list":
            raise DropItem("A list is followed, not stored", log_level="DEBUG")
        return item
