"""Notes what the spider made of each source's own page."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy.http import Response

from racecrawl.crawl.record import record_of
from racecrawl.discover import health
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.middlewares.downloader.health import HealthRecorder, html_of, is_seed
from racecrawl.scope.rules import rules_for


class SourceRowsMiddleware(HealthRecorder):
    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        request, count = response.request, 0
        async for output in result:
            count += 1
            yield output
        if not request or not is_seed(request) or response.status >= 300:
            return
        record = record_of(request)
        found, is_list = record.survey, record.found not in (None, "page")
        if found and found.redirect:
            if not count:  # where the spider follows a script's redirect, the page at its end decides
                self.fail(request, health.UNCOVERED, found.redirect)
            return
        # A file has no survey, and nor has a callback of the spider's own.
        patterns = rules_for(self.crawler.spider, record.source).notices
        rows = health.count_rows(found, is_list, patterns) if found else count
        lexicon = load_lexicon(self.crawler.settings["RACECRAWL_WORDS_DIR"])
        trouble = None if rows else health.rowless_trouble(html_of(response), found, is_list, lexicon)
        await self.record(request, health.Reading(rows, trouble))
