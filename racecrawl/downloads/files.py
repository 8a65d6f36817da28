"""Downloads an article's later pages and its files, as part of that page's own work."""

import asyncio
import hashlib
import logging
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK

from racecrawl.crawl.failures import explain, explain_status, is_transient
from racecrawl.crawl.internals import download_aside
from racecrawl.crawl.rows import FILE_SUFFIXES
from racecrawl.crawl.workers.files import pictures_in_child, read_in_child
from racecrawl.crawl.workers.scans import can_scan
from racecrawl.discover.parts import next_part
from racecrawl.extract.documents import file_type
from racecrawl.items import Document, Page, Part, Picture
from racecrawl.scope.filters import is_login
from racecrawl.store.images import save_images
from racecrawl.store.scans import pictures_of_files
from racecrawl.store.writer import Writer

logger = logging.getLogger(__name__)

# Each thread only waits for a child process, so this bounds how many run at once.
_READERS = ThreadPoolExecutor(2, "reader")


async def fetch_parts(crawler: Crawler, page: Page, first: str) -> None:
    most = crawler.settings.getint("RACECRAWL_MAX_ARTICLE_PAGES")
    last = Part(first, page.html, page.encoding)
    while url := next_part(last.html, last.url, last.encoding, first):
        if len(page.parts) + 1 >= most:
            logger.warning("Read only %d pages of %s: see RACECRAWL_MAX_ARTICLE_PAGES", most, first)
            break
        response = await _fetch_for(crawler, page, url, {})
        if not isinstance(response, TextResponse) or response.status != 200:
            break
        last = Part(url, response.text, response.encoding)
        page.parts.append(last)


async def try_document(crawler: Crawler, page: Page, url: str) -> Document | None:
    """For a link that only its answer shows to be a file."""
    response = await _fetch_file(crawler, page, url)
    if response and response.status == 200 and file_type(response.body):
        return await read_file(crawler, response.body, url)
    return None


async def fetch_document(crawler: Crawler, page: Page, url: str) -> Document:
    response = await _fetch_file(crawler, page, url)
    if response is None:
        return Document(url, flag="unreadable")
    if response.status == 200 and file_type(response.body):
        return await read_file(crawler, response.body, url)
    return Document(url, flag="login" if response.status in (401, 403) or is_login(response.url) else "unreadable")


async def read_file(crawler: Crawler, data: bytes, url: str | None) -> Document:
    seconds = crawler.settings.getfloat("RACECRAWL_DOCUMENT_TIMEOUT")
    document = await asyncio.get_running_loop().run_in_executor(_READERS, read_in_child, data, url, seconds)
    crawler.stats.inc_value(f"racecrawl/documents/{document.flag or 'read'}")
    return document


async def keep_file_pictures(crawler: Crawler, writer: Writer, url: str, documents: list[Document]) -> None:
    """Stores the pictures of each file, unless the notice at `url` has those of the same file already."""
    settings = crawler.settings
    limits = settings.getint("RACECRAWL_OCR_PAGES"), settings.getfloat("RACECRAWL_DOCUMENT_TIMEOUT")
    files = [(each, each.data) for each in documents if each.data]
    known = await writer.call(pictures_of_files, url) if files else {}
    for document, data in files:
        if (sha256 := hashlib.sha256(data).hexdigest()) in known:
            document.sha256, document.pictures = sha256, known[sha256]
        elif can_scan(settings):
            found = await asyncio.get_running_loop().run_in_executor(_READERS, pictures_in_child, data, *limits)
            if found is None:
                logger.warning("The pictures of %s are too large or slow to read", document.url)
                continue
            # By the notice's address, so that they go when it does.
            named = [(f"{url}#{each.sha256}", each) for each in found]
            await writer.call(save_images, named)
            document.sha256, document.pictures = sha256, [Picture(name, each.sha256) for name, each in named]


async def _fetch_file(crawler: Crawler, page: Page, url: str) -> Response | None:
    most = crawler.settings.getint("RACECRAWL_DOCUMENT_MAXSIZE")
    meta = {"allowed_suffixes": FILE_SUFFIXES, "allow_offsite": True, "download_maxsize": most}
    return await _fetch_for(crawler, page, url, meta)


async def _fetch_for(crawler: Crawler, page: Page, url: str, meta: dict[str, Any]) -> Response | None:
    """Marks the page as partial where a failure is transient. None if there was no answer."""
    try:
        response = await download_aside(crawler, Request(url, NO_CALLBACK, headers={"Referer": page.url}, meta=meta))
    except Exception as error:
        page.is_partial |= is_transient(error)
        logger.info("Failed %s, which belongs to %s: %s", url, page.url, explain(error).reason)
        return None
    if response.status != 200:
        page.is_partial |= is_transient(response.status)
        logger.info("Failed %s, which belongs to %s: %s", url, page.url, explain_status(response.status).reason)
    return response
