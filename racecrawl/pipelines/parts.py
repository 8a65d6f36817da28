"""Fetches the later pages of an article."""

import logging
from typing import Any

from scrapy.http import TextResponse

from racecrawl.crawl.component import Component
from racecrawl.discover.parts import next_part
from racecrawl.items import Notice, Part
from racecrawl.pipelines.fetching import fetch_for

logger = logging.getLogger(__name__)


class PartsPipeline(Component):
    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Notice) or not (page := item.page) or not page.url or item.text or item.is_one_page:
            return item
        most = self.crawler.settings.getint("RACECRAWL_MAX_ARTICLE_PAGES")
        last = Part(page.url, page.html, page.encoding)
        while url := next_part(last.html, last.url, last.encoding, page.url):
            if len(page.parts) + 1 >= most:
                logger.warning("Read only %d pages of %s: see RACECRAWL_MAX_ARTICLE_PAGES", most, page.url)
                break
            response = await fetch_for(self.crawler, page, url, {})
            if not isinstance(response, TextResponse) or response.status != 200:
                break
            last = Part(url, response.text, response.encoding)
            page.parts.append(last)
        return item
