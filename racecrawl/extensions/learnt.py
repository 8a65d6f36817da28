"""What earlier crawls have learnt of each source, and what this one adds. docs/reference.md names the keys."""

from typing import Any

from scrapy.crawler import Crawler

from racecrawl.crawl.component import Component
from racecrawl.extensions.storage import storage_of, writer_of
from racecrawl.store.learnt import all_learnt, save_learnt


class Learnt(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._sources: dict[str, dict[str, Any]] | None = None

    @property
    def sources(self) -> dict[str, dict[str, Any]]:
        if self._sources is None:
            assert self.crawler.spider
            storage = storage_of(self.crawler)
            self._sources = storage.database.read(all_learnt, self.crawler.spider.name) if storage else {}
        return self._sources

    def about(self, source: str | None) -> dict[str, Any]:
        return self.sources.get(source or "", {})

    def awaits_browser(self, source: str | None) -> bool:
        """Whether its page was last seen as a shell, which a 304 would leave unread."""
        return self.sources.get(source or "") == {}

    def note(self, source: str | None, **news: Any) -> None:
        """An empty value forgets."""
        learnt = {name: value for name, value in (self.about(source) | news).items() if value}
        if source and learnt != self.about(source):
            self.sources[source] = learnt
            if (writer := writer_of(self.crawler)) and self.crawler.spider:
                writer.send(save_learnt, (self.crawler.spider.name, source, learnt))
