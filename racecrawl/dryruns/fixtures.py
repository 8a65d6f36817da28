"""A saved page, what a spider is expected to make of it, and the replay that needs no network."""

import asyncio
import hashlib
import inspect
import json
import re
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from itemadapter import ItemAdapter
from scrapy import Request, Spider
from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.exceptions import DropItem
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from scrapy.settings import Settings
from scrapy.spiderloader import get_spider_loader
from scrapy.statscollectors import MemoryStatsCollector
from scrapy.utils.misc import arg_to_iter
from scrapy.utils.serialize import ScrapyJSONEncoder
from scrapy.utils.url import strip_url

from racecrawl.crawl.running import load_spider, run_crawl
from racecrawl.crawl.sources import scope_of
from racecrawl.extensions.outcome import outcome_of
from racecrawl.extensions.workers import Workers
from racecrawl.items import InputError, Notice, to_record
from racecrawl.middlewares.spider.pages import attach_page
from racecrawl.pipelines import ExtractPipeline
from racecrawl.scope.seeds import Seed, parse_line
from racecrawl.scope.urls import host_of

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


def saved_paths(folder: Path, spider: str = "*") -> list[Path]:
    if not (paths := sorted(path for path in folder.glob("*/*.json") if spider in ("*", path.parent.name))):
        raise InputError(f"There are no fixtures in {folder / spider}.")
    return paths


def record(fixture: Fixture, body: bytes, path: Path, settings: Settings) -> str:
    """Saves the page, and what the spider makes of it now. Returns a line that says how much that is."""
    fixture.expected = replay(fixture, body, settings)
    path.parent.mkdir(parents=True, exist_ok=True)
    page_path(path).write_bytes(body)
    fixture.save(path)
    return f"{path}: " + ", ".join(f"{name} {len(found)}" for name, found in fixture.expected.items())


def fetch(fixture: Fixture, process: CrawlerProcessBase) -> bytes:
    """The page of a new fixture, whose URL is still as it was typed. It fills in what the response tells."""
    if not isinstance(seed := parse_line(fixture.url), Seed):
        raise InputError("The page's address must be an http or https URL.")
    url, spider = strip_url(seed.url), build_spider(fixture, process.settings)
    # As in a crawl, a page other than a start URL is taken for a row of its site's list.
    starts = [strip_url(each) for each in spider.start_urls if host_of(each) == host_of(url)]
    is_start = url in starts or not starts
    fixture.meta = {"source": url, "role": "seed"} if is_start else {"source": starts[0], "role": "row"}
    response = _download(process, type(spider), seed.url, fixture.arguments)
    fixture.url = strip_url(response.url)
    fixture.content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
    return response.body


def _download(process: CrawlerProcessBase, spider_class: type[Spider], url: str, arguments: dict[str, str]) -> Response:
    """A crawl of one page, so that robots.txt, the limits and the spider's own settings all hold."""
    responses: list[Response] = []

    class OnePage(spider_class):  # type: ignore[valid-type,misc]
        async def start(self) -> AsyncIterator[Any]:
            yield Request(url, self.keep_response, errback=self.leave_to_outcome)

        def keep_response(self, response: Response) -> None:
            responses.append(response)

        def leave_to_outcome(self, failure: object) -> None:
            """The run's outcome has the reason in plain words."""

    run_crawl(process, crawler := process.create_crawler(OnePage), arguments, "The download was interrupted.")
    if not responses:
        reasons = [trouble.reason for trouble in outcome_of(crawler).broken.values()]
        raise InputError(f"Cannot save {strip_url(url)}: {reasons[0] if reasons else 'no page came back'}.")
    return responses[0]


def build_spider(fixture: Fixture, settings: Settings) -> Spider:
    """With a crawler that never starts, because callbacks read its settings and count in its stats."""
    crawler = Crawler(load_spider(get_spider_loader(settings), fixture.spider), settings)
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
