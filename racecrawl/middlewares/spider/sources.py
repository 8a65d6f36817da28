"""Decides which sources a crawl starts from, gives each its own rules, and remembers the ones it is given."""

import logging
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.spiderloader import get_spider_loader

from racecrawl import sample, signals
from racecrawl.catalog.removal import purge_source
from racecrawl.crawl.component import Component
from racecrawl.crawl.record import record_of
from racecrawl.crawl.sources import scope_of, sources_of
from racecrawl.extensions.outcome import outcome_of
from racecrawl.extensions.storage import storage_of, writer_of
from racecrawl.operations.daily import own_sources
from racecrawl.scope.prefixes import Directive
from racecrawl.scope.rules import read_rules
from racecrawl.scope.seeds import Entry, Seed, parse_line
from racecrawl.spiders.base import NoticeSpider
from racecrawl.store import sources
from racecrawl.store.database import Database
from racecrawl.store.sql import batches

logger = logging.getLogger(__name__)

HOW_TO_ADD = "racecrawl crawl {spider} -a seeds=URL_OR_FILE  (or: make crawl SEEDS=URL_OR_FILE)"


class SourcesMiddleware(Component):
    """Saved sources are read a page at a time as the spider asks for them, so fetching begins at once."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._writer = writer_of(crawler)
        storage = storage_of(crawler)
        self._database = storage.database if storage else None
        self._arguments: dict[str, Any] = {}  # the rules given with -a
        self._unsaved: dict[str, Seed] = {}  # given seeds that say something new, until their request passes
        self._spellings: dict[str, str] = {}  # the saved URL of a source that was given under another

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        spider = self.crawler.spider
        assert spider
        given = isinstance(spider, NoticeSpider) and spider.seeds is not None
        if isinstance(spider, NoticeSpider):
            self._arguments = read_rules(vars(spider))
            if given:
                sources_of(spider).choose = partial(self._given, spider)
            elif spider.takes_seeds():
                sources_of(spider).choose = lambda _: self._recall(spider)
            if given or spider.takes_seeds():
                sources_of(spider).started = set()
        own = {} if given else self._own(spider)
        started, sample_removed = sources_of(spider).started, False
        async for output in start:
            if isinstance(output, Request):
                typed = record_of(output).source or output.url
                if own and (row := own.get(sources.source_url_key(typed))):
                    if row.is_paused:
                        continue
                    self._spellings[typed] = row.url
                source = record_of(output).source = self._spellings.get(typed, typed)
                if started is not None:
                    started.add(hash(source))
                scope_of(spider).add_seed(output.url)
                self.crawler.signals.send_catch_log(signals.seed_added, url=source)
                if self._writer and source != sample.SEED:
                    if not sample_removed:
                        sample_removed = True
                        await self._remove_sample()
                    if seed := self._unsaved.pop(typed, None):
                        self._writer.send(sources.remember_sources, (spider.name, seed))
            elif isinstance(output, Directive):
                if self._writer and given:
                    self._writer.send(sources.remember_directives, (spider.name, output.text))
                continue
            yield output

    def _own(self, spider: Spider) -> dict[str, Any]:
        """Saves a spider's `start_urls` as its sources, and returns their rows by key."""
        seeds = own_sources(type(spider)) if spider.start_urls == getattr(type(spider), "start_urls", None) else []
        # The daily run could not find a spider that `runspider` was given.
        if not (self._database and seeds and spider.name in get_spider_loader(self.crawler.settings).list()):
            return {}
        for batch in batches(seeds, sources.PAGE):
            self._database.write(sources.save_sources, spider.name, batch)
        keys = {sources.source_url_key(seed.url) for seed in seeds}
        rows = self._database.read(sources.find_sources, spider.name)
        for row in rows:
            if row.is_paused:
                sources_of(spider).withdrawn.add(row.url)
            elif row.url_key not in keys:
                logger.warning("Source %d is not in start_urls, so it is not crawled: %s", row.id, row.url)
            elif row.rules and isinstance(spider, NoticeSpider):
                self._set_rules(spider, row.url, row.rules)
        return {row.url_key: row for row in rows}

    def _given(self, spider: NoticeSpider, entries: Iterable[Entry]) -> Iterator[Entry]:
        for batch in batches(entries, sources.PAGE):
            seeds = [entry for entry in batch if isinstance(entry, Seed)]
            urls = [seed.url for seed in seeds]
            saved = self._database.read(sources.saved_sources, spider.name, urls) if self._database else {}
            for seed in seeds:
                row = saved.get(seed.url)
                if row and row.url != seed.url:
                    self._spellings[seed.url] = row.url
                if rules := {**((row and row.rules) or {}), **(seed.rules or {})}:
                    self._set_rules(spider, seed.url, rules)
                    self._set_rules(spider, row.url if row else seed.url, rules)
                if self._arguments:
                    seed = replace(seed, rules={**(seed.rules or {}), **self._arguments})
                if self._writer and (not row or seed != Seed(seed.url)):
                    self._unsaved.setdefault(seed.url, seed)
            yield from batch

    def _set_rules(self, spider: NoticeSpider, source: str, rules: Mapping[str, Any]) -> None:
        sources_of(spider).rules[source] = replace(spider.rules, **{**rules, **self._arguments})

    def _recall(self, spider: NoticeSpider) -> Iterable[Entry]:
        database, outcome = self._database, outcome_of(self.crawler)
        if database and database.read(sources.any_source, spider.name):
            lines = database.read(sources.saved_directives, spider.name)
            return chain(filter(None, map(parse_line, lines)), self._active(spider, database))
        how_to_add = HOW_TO_ADD.format(spider=spider.name)
        has_sources = database and database.read(sources.any_source)
        is_new_user = not has_sources and not self.crawler.settings["RACECRAWL_DATABASE_URL"]
        if is_new_user and spider.name == "race":
            outcome.advise(f"This is the built-in sample site. To crawl real sources: {how_to_add}")
            return [Seed(sample.SEED)]
        outcome.fail(f"No source is given or remembered. Add some: {how_to_add}")
        return []

    def _active(self, spider: NoticeSpider, database: Database) -> Iterator[Seed]:
        last = 0
        while rows := database.read(sources.active_sources, spider.name, last):
            for row in rows:
                if row.rules:
                    self._set_rules(spider, row.url, row.rules)
                yield Seed(row.url)
            last = rows[-1].id
        if not last:
            outcome_of(self.crawler).advise("Every source is paused. To take one up: racecrawl sources resume URL")

    async def _remove_sample(self) -> None:
        assert self._writer
        if removed := await self._writer.call(purge_source, sample.SEED):
            logger.info("Removed the sample site's %d notices", removed)
