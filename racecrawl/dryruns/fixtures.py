"""A saved page, what a spider is expected to make of it, and the replay that needs no network."""

import asyncio
import hashlib
import json
import re
from collections.abc import AsyncIterator, Coroutine, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, fields
from datetime import date, datetime
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

from itemadapter import ItemAdapter, is_item
from scrapy import Request, Spider
from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.exceptions import DropItem
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from scrapy.settings import Settings
from scrapy.spiderloader import get_spider_loader
from scrapy.statscollectors import MemoryStatsCollector
from scrapy.utils.serialize import ScrapyJSONEncoder
from scrapy.utils.url import strip_url

from racecrawl.crawl.failures import BadNotice
from racecrawl.crawl.record import UNSTORED
from racecrawl.crawl.running import load_spider, run_crawl
from racecrawl.crawl.sources import scope_of
from racecrawl.dryruns.finding import find_request, outputs_of
from racecrawl.extensions.outcome import outcome_of
from racecrawl.extensions.workers import Workers
from racecrawl.items import InputError, Notice, to_record
from racecrawl.middlewares.spider.pages import attach_page
from racecrawl.pipelines import ExtractPipeline
from racecrawl.scope.seeds import Seed, parse_line
from racecrawl.scope.urls import host_of

T = TypeVar("T")

# The store sets the first two, and the third only explains `kind`.
_UNCHECKED = ("revision", "updated_at", "kind_reason", "contest_probability", "is_sure", "doubts")
_LEFT_OUT = {"method": "GET", "body": "", "cb_kwargs": {}}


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
    method: str = "GET"
    body: str = ""  # of the request
    cb_kwargs: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> "Fixture":
        try:
            return cls(**json.loads(path.read_bytes(), object_hook=_untagged))
        except (ValueError, TypeError) as error:
            raise InputError(f"{path} is not a fixture: {error}") from None

    def save(self, path: Path) -> None:
        values = {name: value for name, value in vars(self).items() if _LEFT_OUT.get(name, ...) != value}
        values["expected"] = values.pop("expected")
        text = json.dumps(values, ensure_ascii=False, indent=2, default=_tagged)
        path.write_text(text + "\n", "utf-8", errors="backslashreplace", newline="\n")

    def path_in(self, folder: Path) -> Path:
        """Readable, safe on every file system, and different for URLs that differ only in punctuation."""
        parts = urlsplit(self.url)
        words = re.findall(r"[a-z0-9]+", unquote(f"{parts.path} {parts.query}").lower())
        digest = hashlib.sha256(f"{self.url} {self.callback}{self.body}".encode(errors="replace")).hexdigest()[:6]
        return folder / self.spider / f"{'-'.join(words)[-60:].lstrip('-') or 'index'}-{digest}.json"


def _tagged(value: object) -> object:
    """For what a list's callback often hands to that of an article."""
    if isinstance(value, date):
        return {"$datetime" if isinstance(value, datetime) else "$date": value.isoformat()}
    if isinstance(value, Notice):
        return {"$notice": {each.name: getattr(value, each.name) for each in fields(Notice)}}
    if is_item(value):
        return ItemAdapter(value).asdict()
    raise InputError(f"A fixture cannot hold the {type(value).__name__} in the request's meta or cb_kwargs.")


def _untagged(value: dict[str, Any]) -> object:
    match value:
        case {"$date": text}:
            return date.fromisoformat(text)
        case {"$datetime": text}:
            return datetime.fromisoformat(text)
        case {"$notice": values}:
            return Notice(**values)
    return value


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


def fetch(fixture: Fixture, process: CrawlerProcessBase, saved: Sequence[Path] = (), headers: Any = None) -> bytes:
    """The page of a new fixture, whose URL is still as it was typed. It fills in what the request and response tell.

    The request is the spider's own, if that makes one for the URL: at its start, in a `saved` fixture or on its lists.
    """
    if not isinstance(seed := parse_line(fixture.url), Seed):
        raise InputError("The page's address must be an http or https URL.")
    url, spider = strip_url(seed.url), build_spider(fixture, process.settings)
    # As in a crawl, a page other than a start URL is taken for a row of its site's list.
    starts = [strip_url(each) for each in spider.start_urls if host_of(each) == host_of(url)]
    is_start = url in starts or not starts
    meta = {"source": url, "role": "seed"} if is_start else {"source": starts[0], "role": "row"}
    typed = Request(seed.url, method=fixture.method, body=fixture.body, headers=headers, meta=meta)
    known = [request for path in saved for request in _requests_in(path, process.settings)]
    request, response = _download(process, type(spider), typed, known, fixture)
    callback = getattr(request.callback, "__name__", "parse")
    fixture.callback = callback if fixture.callback == "parse" else fixture.callback
    fixture.method, fixture.body = request.method, request.body.decode(errors="surrogateescape")
    fixture.meta = {name: value for name, value in request.meta.items() if name not in UNSTORED} | fixture.meta
    fixture.cb_kwargs = request.cb_kwargs | fixture.cb_kwargs
    # As a replay will find them.
    text = json.dumps([fixture.meta, fixture.cb_kwargs], default=_tagged)
    fixture.meta, fixture.cb_kwargs = json.loads(text, object_hook=_untagged)
    fixture.url = strip_url(response.url)
    fixture.content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
    return response.body


def _requests_in(path: Path, settings: Settings) -> list[Request]:
    try:
        fixture = Fixture.load(path)
        _, response = _respond(fixture, page_path(path).read_bytes(), settings)
        return [each for each in _run(outputs_of(response)) if isinstance(each, Request)]
    except Exception:  # its own test says what is wrong with it
        return []


def _download(
    process: CrawlerProcessBase, spider_class: type[Spider], typed: Request, known: list[Request], fixture: Fixture
) -> tuple[Request, Response]:
    """A crawl of one page, so that robots.txt, the limits and the spider's own settings all hold."""
    requests: list[Request] = []
    responses: list[Response] = []
    url, arguments = typed.url, fixture.arguments

    class OnePage(spider_class):  # type: ignore[valid-type,misc]
        async def start(self) -> AsyncIterator[Any]:
            scope_of(self).add_seed(url)
            requests.append(request := await find_request(self, spider_class, typed, known) or typed)
            meta = {name: value for name, value in request.meta.items() if name not in ("role", "source")}
            yield request.replace(callback=self.keep_response, errback=self.leave_to_outcome, cb_kwargs={}, meta=meta)

        def keep_response(self, response: Response) -> None:
            responses.append(response)

        def leave_to_outcome(self, failure: object) -> None:
            """The run's outcome has the reason in plain words."""

    run_crawl(process, crawler := process.create_crawler(OnePage), arguments, "The download was interrupted.")
    if not responses:
        reasons = [trouble.reason for trouble in outcome_of(crawler).broken.values()]
        raise InputError(f"Cannot save {strip_url(url)}: {reasons[0] if reasons else 'no page came back'}.")
    return requests[0], responses[0]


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
    found = _run(_run_callback(*_respond(fixture, body, settings)))
    result: dict[str, list[Any]] = json.loads(ScrapyJSONEncoder().encode(found))
    return result


def _run(work: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run` would take away the loop that a crawl is about to use."""
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(work)


def _respond(fixture: Fixture, body: bytes, settings: Settings) -> tuple[Spider, Response]:
    spider = build_spider(fixture, settings)
    for seed in (*spider.start_urls, fixture.meta.get("source", fixture.url)):
        scope_of(spider).add_seed(seed)
    headers = Headers({"Content-Type": fixture.content_type})
    response_class = responsetypes.from_args(headers, fixture.url, body=body)
    callback, meta, cb_kwargs = getattr(spider, fixture.callback), deepcopy(fixture.meta), deepcopy(fixture.cb_kwargs)
    sent = fixture.body.encode(errors="surrogateescape")
    request = Request(fixture.url, callback, fixture.method, body=sent, meta=meta, cb_kwargs=cb_kwargs)
    return spider, response_class(fixture.url, headers=headers, body=body, request=request)


async def _run_callback(spider: Spider, response: Response) -> dict[str, list[Any]]:
    outputs = await outputs_of(response)
    pipeline = ExtractPipeline(spider.crawler, Workers(spider.crawler))
    items, requests = [], []
    for output in outputs:
        if isinstance(output, Request):
            requests.append(output.url)
        elif isinstance(output, Notice):
            attach_page(output, response, spider)
            try:
                record = to_record(await pipeline.process_item(output))
            except BadNotice as error:
                raise InputError(f"{response.url}: {error}.") from None
            except DropItem:
                continue
            items.append({name: value for name, value in record.items() if name not in _UNCHECKED})
        elif output is not None:
            items.append(ItemAdapter(output).asdict())
    bodies = [each.body.decode(errors="replace") for each in outputs if isinstance(each, Request) and each.body]
    return {"items": items, "requests": requests, **({"bodies": bodies} if bodies else {})}
