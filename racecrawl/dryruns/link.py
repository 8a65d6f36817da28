"""Fetches one link as a crawl fetches a row of a list, with its later pages, files and pictures."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import suppress
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.settings import Settings
from twisted.python.failure import Failure

from racecrawl.crawl.failures import explain
from racecrawl.crawl.internals import download_aside
from racecrawl.crawl.record import record_of
from racecrawl.crawl.running import run_crawl
from racecrawl.crawl.sources import scope_of
from racecrawl.dryruns.preview import dry_settings
from racecrawl.extract import pictures
from racecrawl.extract.flags import WALLS, set_pictures
from racecrawl.extract.scans import MOST_PICTURES
from racecrawl.items import Image, InputError, Notice, Picture
from racecrawl.reasons import Reason
from racecrawl.scope.prefixes import Directive
from racecrawl.scope.seeds import parse_line
from racecrawl.signals import url_skipped
from racecrawl.spiders.base import NoticeSpider

# The first would take the link for a seed, whose host may be a private address.
_LEFT_OUT = ("racecrawl.middlewares.sources.SourcesMiddleware", "racecrawl.middlewares.health.SourceRowsMiddleware")


class _LinkSpider(NoticeSpider):
    name = "link"
    turns_pages = False

    def __init__(self, url: str, named: list[str], lines: list[str], **rules: Any) -> None:
        super().__init__(**rules)
        self._url = url
        self.problems: list[str] = []
        for each in named:
            scope_of(self).add_seed(each)
        for entry in map(parse_line, lines):
            if isinstance(entry, Directive):
                scope_of(self).add_directive(entry)

    async def start(self) -> AsyncIterator[Request]:
        yield self._request(self._url, "row", {"source": self._url})

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Request | Notice]:
        outputs, found = list(super().parse(response, **kwargs)), record_of(response).survey
        notices = [each for each in outputs if isinstance(each, Notice) and each.url in (None, response.url)]
        if found and (found.redirect or found.first_part):
            yield from outputs[:1]
        elif found and found.is_list and not found.is_article:
            self.problems.insert(0, Reason("intake/list"))
        else:
            yield from notices[:1]

    def failed(self, failure: Failure) -> Iterator[Notice]:
        self.problems.append(explain(failure.value or Exception()).reason)
        yield from ()


def fetch_link(
    settings: Settings, url: str, sources: list[str], lines: list[str], rules: Mapping[str, Any]
) -> tuple[Notice, list[Image]]:
    """Only `sources` may lie at a private address. `lines` are the saved + and - lines. One call in a process."""
    settings = dry_settings(settings)
    for name in _LEFT_OUT:
        settings["SPIDER_MIDDLEWARES"].set(name, None, priority="cmdline")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(_LinkSpider)
    found: list[tuple[Notice, list[Image]]] = []
    skips: list[str] = []

    async def keep(item: Notice) -> None:
        found.append((item, await _fetch_pictures(crawler, item)))

    def note(detail: str) -> None:
        skips.append(detail)

    crawler.signals.connect(keep, signals.item_scraped)
    crawler.signals.connect(note, url_skipped)
    run_crawl(process, crawler, {"url": url, "named": sources, "lines": lines, **rules}, Reason("intake/no answer"))
    assert isinstance(crawler.spider, _LinkSpider)
    walls = [
        Reason(f"intake/{flag}") for notice, _ in found for flag in WALLS if flag in notice.flags and not notice.text
    ]
    if found and not walls:
        return found[0]
    why = [*walls, *crawler.spider.problems, *skips, Reason("intake/no notice")][0]
    raise InputError(why if why == Reason("intake/list") else Reason("intake/not fetched", why=why))


async def _fetch_pictures(crawler: Crawler, notice: Notice) -> list[Image]:
    meta = {
        "allowed_suffixes": pictures.SUFFIXES,
        "download_maxsize": crawler.settings.getint("RACECRAWL_PICTURE_MAXSIZE"),
    }
    kept, images = [], []
    for picture in notice.images[:MOST_PICTURES]:
        image = None
        with suppress(Exception):  # the notice is worth having without it
            request = Request(picture.url, NO_CALLBACK, headers={"Referer": str(notice.url)}, meta=meta)
            image = pictures.read_image((await download_aside(crawler, request)).body)
        if not (image and pictures.is_icon(image)):
            kept.append(Picture(picture.url, image.sha256 if image else None))
            images += [image] if image else []
    set_pictures(notice, kept + notice.images[MOST_PICTURES:])
    return images
