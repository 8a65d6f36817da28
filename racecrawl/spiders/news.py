from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.robotstxt import ProtegoRobotParser, RobotParser

from racecrawl.crawl.record import record_of
from racecrawl.discover import Survey
from racecrawl.discover.news import is_article_url
from racecrawl.items import Rules
from racecrawl.scope.domains import domain_of
from racecrawl.scope.urls import host_of, origin_of, split
from racecrawl.spiders.base import NoticeSpider


class NewsSpider(NoticeSpider):
    """Collects articles by their addresses, and from feeds and sitemaps.

    Its Sohu patterns come from published URLs. It has not been tried against the live site.
    """

    name = "news"
    _sitemaps: dict[str, list[str]]

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider._sitemaps = {}
        crawler.signals.connect(spider._note_sitemaps, signals.robots_parsed)
        return spider

    def _note_sitemaps(self, robotparser: RobotParser, request: Request) -> None:
        if isinstance(robotparser, ProtegoRobotParser):
            self._sitemaps[origin_of(request.url)] = list(robotparser.rp.sitemaps)

    def survey(self, response: Response) -> Survey | None:
        found = super().survey(response)
        if found and record_of(response).role in (None, "seed") and not is_article_url(response.url):
            is_whole_site = split(response.url)[3] == "/"
            found.next_pages += found.feeds + (self._sitemaps.get(origin_of(response.url), []) if is_whole_site else [])
            found.is_list = True
        return found

    def is_notice(self, url: str, role: str, found: Survey, rules: Rules) -> bool:
        return super().is_notice(url, role, found, rules) and (
            bool(rules.notices) or role == "row" or is_article_url(url)
        )

    def may_reach(self, url: str, home: str) -> bool:
        """A news site spreads its articles over the hosts of its domain."""
        return super().may_reach(url, home) or domain_of(host_of(url)) == domain_of(host_of(home))

    def link_role(self, url: str, home: str, rules: Rules, *, is_row: bool, is_next: bool) -> str | None:
        return super().link_role(url, home, rules, is_row=is_row or is_article_url(url), is_next=is_next)
