"""A saved page, what a spider is expected to make of it, and the replay that needs no network."""

import asyncio
import hashlib
import inspect
import json
import re
from collections.abc import AsyncIterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from itemadapter import ItemAdapter
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from scrapy.settings import Settings
from scrapy.spiderloader import get_spider_loader
from scrapy.statscollectors import MemoryStatsCollector
from scrapy.utils.misc import arg_to_iter
from scrapy.utils.serialize import ScrapyJSONEncoder

from racecrawl.crawl.skips import scope_of
from racecrawl.extensions.workers import Workers
from racecrawl.items import InputError, Notice, to_record
from racecrawl.middlewares.spider.pages import attach_page
from racecrawl.pipelines.extract import ExtractPipeline

# The store sets the first two, and the third only explains `kind`.
_UNCHECKED = ("revision", "updated_at", "kind_reason")


@dataclass
class Fixture:
    """The JSON file. The page's bytes lie beside it, under the same name with `.html`."""

    spider: str
    url: str
    content_type: str = "text/html"
    arguments: dict[str, str] = field(default_factory=dict)
    callback: str = "parse"
    meta: dict[str, Any] = field(default_factory=dict)
    expected: dict[str, list[Any]] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> "Fixture":
        try:
            return cls(**json.loads(path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise InputError(f"{path} is not a fixture: {error}") from None

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), ensure_ascii=False, indent=2) + "\n", "utf-8", newline="\n")

    def path_in(self, folder: Path) -> Path:
        """Readable, safe on every file system, and different for URLs that differ only in punctuation."""
        parts = urlsplit(self.url)
        words = re.findall(r"[a-z0-9]+", unquote(f"{parts.path} {parts.query}").lower())
        digest = hashlib.sha256(f"{self.url} {self.callback}".encode()).hexdigest()[:6]
        return folder / self.spider / f"{'-'.join(words)[-60:].lstrip('-') or 'index'}-{digest}.json"


def page_path(path: Path) -> Path:
    return path.with_suffix(".html")


def build_spider(fixture: Fixture, settings: Settings) -> Spider:
    """With a crawler that never starts, because callbacks read its settings and count in its stats."""
    loader = get_spider_loader(settings)
    if fixture.spider not in (known := loader.list()):
        raise InputError(f"There is no spider named {fixture.spider!r}. There are: {', '.join(sorted(known))}")
    crawler = Crawler(loader.load(fixture.spider), settings)
    crawler.stats = MemoryStatsCollector(crawler)
    spider = crawler.spider = crawler.spidercls.from_crawler(crawler, **fixture.arguments)
    if not callable(getattr(spider, fixture.callback, None)):
        raise InputError(f"The spider {fixture.spider!r} has no callback named {fixture.callback!r}.")
    return spider


def replay(fixture: Fixture, body: bytes, settings: Settings) -> dict[str, list[Any]]:
    """The callback's items after extraction, and the URLs it asks for, as JSON's own types."""
    spider = build_spider(fixture, settings)
    for seed in (*spider.start_urls, fixture.meta.get("source", fixture.url)):
        scope_of(spider).add_seed(seed)
    headers = Headers({"Content-Type": fixture.content_type})
    response_class = responsetypes.from_args(headers, fixture.url, body=body)
    response = response_class(fixture.url, headers=headers, body=body, request=Request(fixture.url, meta=fixture.meta))
    found = asyncio.run(_run_callback(spider, fixture.callback, response))
    result: dict[str, list[Any]] = json.loads(ScrapyJSONEncoder().encode(found))
    return result


async def _run_callback(spider: Spider, callback: str, response: Response) -> dict[str, list[Any]]:
    result = getattr(spider, callback)(response)
    if inspect.isawaitable(result):
        result = await result
    outputs = [each async for each in result] if isinstance(result, AsyncIterable) else arg_to_iter(result)
    pipeline = ExtractPipeline(spider.crawler, Workers(spider.crawler))
    items, requests = [], []
    for output in outputs:
        if isinstance(output, Request):
            requests.append(output.url)
        elif isinstance(output, Notice):
            attach_page(output, response, spider)
            with suppress(DropItem):
                record = to_record(await pipeline.process_item(output))
                items.append({name: value for name, value in record.items() if name not in _UNCHECKED})
        elif output is not None:
            items.append(ItemAdapter(output).asdict())
    return {"items": items, "requests": requests}
