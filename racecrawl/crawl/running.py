"""Starts a crawl for a command, and waits for its end."""

import asyncio
import logging
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess, Crawler, CrawlerProcessBase
from scrapy.extensions.feedexport import FeedExporter
from scrapy.spiderloader import SpiderLoaderProtocol

from racecrawl.items import InputError

logger = logging.getLogger(__name__)


def load_spider(loader: SpiderLoaderProtocol, name: str) -> type[Spider]:
    if name not in (known := loader.list()):
        raise InputError(f"There is no spider named {name!r}. There are: {', '.join(sorted(known))}")
    return loader.load(name)


def run_crawl(process: CrawlerProcessBase, crawler: Crawler, arguments: Mapping[str, Any], if_stopped: str) -> None:
    """Raises what kept the crawl from starting, or `if_stopped` if it was given no time to close."""
    task = process.crawl(crawler, **arguments)
    process.start()
    if isinstance(task, asyncio.Task):
        if not task.done() or task.cancelled():
            raise InputError(if_stopped)
        task.result()
    if process.bootstrap_failed:
        raise InputError("The crawl could not start. The log says why.")


def run_in_turn(process: CrawlerProcessBase, crawls: Iterator[Any]) -> None:
    """Each step of `crawls` starts a crawl and yields its task. The next is taken when that has ended."""

    def step(_: object = None) -> None:
        if (task := next(crawls, None)) is not None:
            task.add_done_callback(step)

    if not isinstance(process, AsyncCrawlerProcess):
        raise InputError("Several spiders need the asyncio reactor, without FORCE_CRAWLER_PROCESS.")
    step()
    process.start()


def feed_problem(uri: object) -> str | None:
    """Scrapy would open the file only at the first item, and carry on without it."""
    if "://" in str(uri) or "%(" in str(uri) or str(uri) == "stdout:":
        return None
    path = Path(str(uri))
    nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
    is_writable = nearest.is_dir() != (nearest == path) and os.access(nearest, os.W_OK)
    return None if is_writable else f"Cannot write the feed {path}."


def warn_of_unused_feeds(sender: Crawler) -> None:
    if sender.settings.getdict("FEEDS") and not sender.get_extension(FeedExporter):
        logger.warning(
            "The FeedExporter extension is not enabled, so no item will be "
            "exported to the configured feeds (FEEDS, -o, -O)."
        )
