"""What a crawl knows of its sources. SourcesMiddleware fills it from the database, and the spider reads it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from scrapy import Spider

from racecrawl.items import Rules
from racecrawl.scope.prefixes import Scope
from racecrawl.scope.seeds import Entry


@dataclass
class Sources:
    scope: Scope = field(default_factory=Scope)
    rules: dict[str | None, Rules] = field(default_factory=dict)  # of the saved sources that have their own
    # Paused, moved or removed since the crawl began, and paused start URLs.
    withdrawn: set[str] = field(default_factory=set)
    # From the entries that the spider was given to those that it starts from.
    choose: Callable[[Iterable[Entry]], Iterable[Entry]] = iter
    # Those that it has started from, if that is all that it crawls. Hashes, since there may be a million.
    started: set[int] | None = None

    def covers(self, source: str | None) -> bool:
        """Not one that was paused or removed after an earlier run had left it unfinished."""
        return source is None or self.started is None or hash(source) in self.started


def sources_of(spider: Spider | None) -> Sources:
    """A plain Scrapy spider has them too, from its start requests."""
    sources: Sources = vars(spider).get("crawl_sources") or vars(spider).setdefault("crawl_sources", Sources())
    return sources


def scope_of(spider: Spider | None) -> Scope:
    return sources_of(spider).scope
