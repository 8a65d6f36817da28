"""A short crawl that looks for a site's boards, and stores nothing."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from scrapy import Request, signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.exceptions import DontCloseSpider, IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy.settings import Settings

from racecrawl.crawl.component import Component
from racecrawl.crawl.record import record_of
from racecrawl.crawl.running import run_crawl
from racecrawl.discover.columns import Outline, read_outline
from racecrawl.discover.finder import Lead, Search
from racecrawl.discover.health import rowless_trouble
from racecrawl.dryruns.preview import dry_settings
from racecrawl.extensions.outcome import outcome_of
from racecrawl.reasons import Reason
from racecrawl.scope.seeds import Seed, parse_line
from racecrawl.spiders.base import NoticeSpider

MAX_REQUESTS = 60
MAX_SECONDS = 180

_WORTH_RENDERING = 5  # a page's scripts and styles count as requests too


class Findings(NamedTuple):
    boards: list[dict[str, Any]]
    requests: int
    is_cut_short: bool  # some links were left unread
    problem: str | None  # why there is no board


class BudgetMiddleware(Component):
    """Next to the downloader, where robots.txt, redirects and retries pass too."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.spent = 0

    def process_request(self, request: Request) -> None:
        if self.spent >= MAX_REQUESTS:
            raise IgnoreRequest
        self.spent += 1


class FinderSpider(NoticeSpider):
    """It asks for one page at a time, since each may show a better one to ask for next."""

    name = "find"
    turns_pages = False

    def __init__(self, url: str, lines: list[str], **rules: Any) -> None:
        super().__init__(**rules)
        self.seeds = self._url = url
        self.entries = [*filter(None, map(parse_line, lines)), Seed(url)]
        self._lead = Lead(url)
        self.search: Search | None = None
        self.problem: str | None = None

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Any]:
        if found := self.survey(response):
            record_of(response).survey = found
            self.search = self.search or Search(self._url, self._lexicon)
            outline = Outline("", [])
            if isinstance(response, TextResponse) and not found.is_declared:
                outline = read_outline(response.text, response.url, response.encoding, found)
                if self._lead.depth == 0 and not found.rows and not found.redirect:
                    trouble = rowless_trouble(response.text, found, found.is_list, self._lexicon)
                    self.problem = trouble.reason if trouble else None
            self.search.read(self._lead, response.url, found, outline)
        yield from ()

    def go_on(self) -> None:
        if self.search and _spent(self.crawler) < MAX_REQUESTS and (lead := self.search.next_lead()):
            self._lead = lead
            meta: dict[str, Any] = {"source": self._url}
            if lead.worth < _WORTH_RENDERING and not self.rules.render:
                meta["playwright"] = False
            self.crawler.engine.crawl(self._request(lead.url, "link", meta))
            raise DontCloseSpider


def _spent(crawler: Crawler) -> int:
    budget = crawler.get_downloader_middleware(BudgetMiddleware)
    return budget.spent if budget else 0


def find_boards(settings: Settings, seed: Seed, lines: list[str]) -> Findings:
    """`lines` are the saved + and - lines. Twisted's reactor allows one call in a process."""
    settings = dry_settings(settings)
    settings.setdict({"DOWNLOAD_TIMEOUT": 10, "CLOSESPIDER_TIMEOUT": MAX_SECONDS}, priority="project")
    settings["DOWNLOADER_MIDDLEWARES"].set(BudgetMiddleware, 945, priority="cmdline")
    settings["SPIDER_MIDDLEWARES"].set("racecrawl.middlewares.health.SourceRowsMiddleware", None, priority="cmdline")

    def go_on(spider: FinderSpider) -> None:
        spider.go_on()

    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(FinderSpider)
    crawler.signals.connect(go_on, signals.spider_idle)
    run_crawl(process, crawler, {"url": seed.url, "lines": lines, **(seed.rules or {})}, "The search was interrupted.")
    spider, trouble = crawler.spider, outcome_of(crawler).broken.get(seed.url)
    assert isinstance(spider, FinderSpider)
    boards = spider.search.boards() if spider.search else []
    problem = trouble.reason if trouble and not spider.search else spider.problem or Reason("find/none")
    is_cut_short = bool(spider.search and spider.search.has_leads)
    return Findings(boards, _spent(crawler), is_cut_short, None if boards else problem)
