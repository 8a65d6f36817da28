"""Decides which sources a crawl starts from, and remembers the ones it is given."""

import logging
from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler

from racecrawl import sample, signals
from racecrawl.component import Component
from racecrawl.extensions.outcome import outcome_of
from racecrawl.extensions.storage import writer_of
from racecrawl.scope.prefixes import Directive
from racecrawl.scope.seeds import parse_line
from racecrawl.skips import scope_of
from racecrawl.spiders.base import NoticeSpider
from racecrawl.store import sources
from racecrawl.store.notices import purge_source

logger = logging.getLogger(__name__)

HOW_TO_ADD = "racecrawl crawl {spider} -a seeds=URL_OR_FILE  (or: make crawl SEEDS=URL_OR_FILE)"


class SourcesMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._writer = writer_of(crawler)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        spider = self.crawler.spider
        assert spider
        takes_seeds = isinstance(spider, NoticeSpider) and spider.takes_seeds()
        given = isinstance(spider, NoticeSpider) and spider.seeds is not None
        if isinstance(spider, NoticeSpider) and takes_seeds and not given:
            await self._recall(spider)
        sample_removed = False
        async for output in start:
            if isinstance(output, Request):
                source = output.meta.setdefault("source", output.url)
                scope_of(spider).add_seed(output.url)
                self.crawler.signals.send_catch_log(signals.seed_added, url=source)
                if self._writer and source != sample.SEED:
                    if not sample_removed:
                        sample_removed = True
                        await self._remove_sample()
                    if given:
                        self._writer.send(sources.remember_sources, (spider.name, source))
            elif isinstance(output, Directive):
                if self._writer and given:
                    self._writer.send(sources.remember_directives, (spider.name, output.text))
                continue
            yield output

    async def _recall(self, spider: NoticeSpider) -> None:
        how_to_add = HOW_TO_ADD.format(spider=spider.name)
        lines = await self._writer.call(sources.remembered_lines, spider.name) if self._writer else []
        spider.entries = filter(None, map(parse_line, lines))
        if lines:
            return
        has_sources = await self._writer.call(sources.any_source) if self._writer else False
        is_new_user = not has_sources and not self.crawler.settings["RACECRAWL_DATABASE_URL"]
        if is_new_user and spider.name == "race":
            spider.entries = filter(None, [parse_line(sample.SEED)])
            outcome_of(self.crawler).advise(f"This is the built-in sample site. To crawl real sources: {how_to_add}")
        else:
            outcome_of(self.crawler).fail(f"No source is given or remembered. Add some: {how_to_add}")

    async def _remove_sample(self) -> None:
        assert self._writer
        if removed := await self._writer.call(purge_source, sample.SEED):
            logger.info("Removed the sample site's %d notices", removed)
