"""Reads the files of a page that gives no deadline itself."""

from typing import Any

from racecrawl.crawl.component import Component
from racecrawl.extensions.workers import workers_of
from racecrawl.extract.documents import file_type
from racecrawl.extract.files import files_to_read
from racecrawl.extract.flags import EXPLANATIONS
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Document, Notice, Page
from racecrawl.pipelines.extract import fill, read_file
from racecrawl.pipelines.fetching import fetch_for
from racecrawl.scope.filters import DOCUMENT_SUFFIXES, is_login


class DocumentsPipeline(Component):
    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Notice) or not (page := item.page) or not page.html or not item.given:
            return item
        settings = self.crawler.settings
        lexicon = load_lexicon(settings["RACECRAWL_WORDS_DIR"])
        for attachment in files_to_read(item, lexicon)[: settings.getint("RACECRAWL_MAX_DOCUMENTS")]:
            page.documents.append(await self._document(page, attachment.url))
            if page.documents[-1].text:
                await fill(self.crawler, workers_of(self.crawler), item)
            else:
                item.flags = [flag for flag in EXPLANATIONS if flag in (*item.flags, page.documents[-1].flag)]
            if item.deadline:
                break
        return item

    async def _document(self, page: Page, url: str) -> Document:
        most = self.crawler.settings.getint("RACECRAWL_DOCUMENT_MAXSIZE")
        meta = {"allowed_suffixes": DOCUMENT_SUFFIXES, "allow_offsite": True, "download_maxsize": most}
        response = await fetch_for(self.crawler, page, url, meta)
        if response is None:
            return Document(url, flag="unreadable")
        if response.status == 200 and file_type(response.body):
            return await read_file(self.crawler, response.body, url)
        return Document(url, flag="login" if response.status in (401, 403) or is_login(response.url) else "unreadable")
