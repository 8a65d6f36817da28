"""Which spiders take part in the daily run."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection

from racecrawl import sample
from racecrawl.operations.sources import DEFAULT_SPIDER
from racecrawl.scope.seeds import Seed, parse_line
from racecrawl.scope.urls import host_of
from racecrawl.store.sources import active_spiders


def own_sources(spider: type) -> list[Seed]:
    """The `start_urls` of its class. The sample site is no source."""
    urls = getattr(spider, "start_urls", None)
    entries = map(parse_line, urls) if isinstance(urls, list | tuple) else ()
    return [each for each in entries if isinstance(each, Seed) and host_of(each.url) != sample.HOST]


def daily_spiders(connection: Connection | None, classes: Mapping[str, type]) -> list[str]:
    """Where there is none, the default spider crawls the sample site, or says how to add a source."""
    saved = active_spiders(connection) if connection else []
    return sorted({*saved, *(name for name, each in classes.items() if own_sources(each))}) or [DEFAULT_SPIDER]


def spider_classes(loader: Any) -> dict[str, type]:
    """Of Scrapy's spider loader."""
    return {name: loader.load(name) for name in loader.list()}
