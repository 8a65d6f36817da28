"""Drops the links that lead into an endless site. docs/manners.md lists the rules."""

from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import date
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from racecrawl.crawl.component import Component
from racecrawl.crawl.skips import Skipped, report_skip
from racecrawl.scope import traps
from racecrawl.scope.urls import has_session_id, identity

# A list's first page often has two addresses, so one page that repeats the rows before it proves nothing.
_MAX_SAME_ROWS = 1
_MAX_EMPTY_PAGES = 10
_MAX_EMPTY_DATES = 36
_MAX_QUERY_GROWTH = 4


@dataclass(slots=True)
class _Page:
    """What the pages that it leads to are compared with."""

    body: int
    rows: int | None = None
    same_rows: int = 0  # how many pages before it had these rows too
    has_new_rows: bool = False


class TrapMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._max_hops = crawler.settings.getint("RACECRAWL_MAX_HOPS")
        self._year = date.today().year
        # For this run only: yesterday's first page may well be today's second.
        self._pages: dict[int, _Page] = {}
        self._sessions: dict[int, int] = {}
        self._empty_dates: Counter[str] = Counter()

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        parent = self._pages.get(hash(response.meta.get("via")))
        page = None
        async for output in result:
            if isinstance(output, Request) and not output.meta.get("allow_traps"):
                if page is None:
                    page = self._pages[hash(response.url)] = _Page(hash(response.body))
                if skip := self._objection(output, response, page, parent):
                    report_skip(self.crawler, output.url, skip, output)
                    continue
            yield output

    def _objection(self, link: Request, response: Response, page: _Page, parent: _Page | None) -> Skipped | None:
        role = link.meta.get("role")
        if role == "row" and not page.has_new_rows:  # spiders yield a page's rows before its other links
            page.has_new_rows = True
            self._empty_dates.pop(traps.calendar_of(response.url)[0], None)
        if parent and parent.body == page.body and response.body:
            return Skipped("identical page", f"it is on {response.url}, which is the same as the page that led there")
        return (
            _path_objection(link)
            or self._hops_objection(link, response, page)
            or (_rows_objection(link, page, parent) if role == "next" else None)
            or (self._calendar_objection(link, response, page) if role != "row" else None)
            or (_query_objection(link, response) if role not in ("row", "next") else None)
            or self._session_objection(link)
        )

    def _hops_objection(self, link: Request, response: Response, page: _Page) -> Skipped | None:
        role = link.meta.get("role")
        if role is None:  # a plain spider does not say which link is the next page
            is_free = traps.differs_in_numbers(response.url, link.url)
        else:
            is_redirect = bool(getattr(response.meta.get("survey"), "redirect", None))
            is_free = role == "next" or is_redirect or (page.has_new_rows and "listed" in link.meta)
        hops = link.meta["hops"] = response.meta.get("hops", 0) + (not is_free)
        # A list that was reached keeps its rows.
        if self._max_hops and not is_free and hops > self._max_hops + (role == "row"):
            return Skipped("hops", f"it is {hops} links from its source, and RACECRAWL_MAX_HOPS is {self._max_hops}")
        return None

    def _calendar_objection(self, link: Request, response: Response, page: _Page) -> Skipped | None:
        year = traps.calendar_step(response.url, link.url)
        if year is None:
            return None
        calendar, page_year = traps.calendar_of(response.url)
        # A list may carry a filter such as until=2099-12-31 from page to page.
        if traps.is_far(year, self._year) and not (page.has_new_rows and year == page_year):
            return Skipped("calendar", f"it turns a calendar to the year {year}")
        if page_year and "role" in link.meta and not page.has_new_rows:
            self._empty_dates[calendar] += 1
            if self._empty_dates[calendar] > _MAX_EMPTY_DATES:
                return Skipped(
                    "calendar", f"it turns a calendar whose last {_MAX_EMPTY_DATES} dates listed nothing new"
                )
        return None

    def _session_objection(self, link: Request) -> Skipped | None:
        if link.dont_filter or link.method != "GET" or not has_session_id(link.url):
            return None
        if self._sessions.setdefault(hash(identity(link.url)), hash(link.url)) != hash(link.url):
            return Skipped("session id", "it differs from an earlier link only in its session id")
        return None


def _path_objection(link: Request) -> Skipped | None:
    """What the source's own address has is never a trap."""
    source = link.meta.get("source") or ""
    if (depth := traps.depth(link.url)) > traps.MAX_DEPTH and depth > traps.depth(source) + 2:
        return Skipped("deep path", f"its path is {depth} levels deep, and the limit is {traps.MAX_DEPTH}")
    count, name = traps.repeats(link.url)
    if count > traps.MAX_REPEATS and count > max(traps.MAX_REPEATS, traps.repeats(source)[0]) + (
        link.meta.get("role") == "row"
    ):
        return Skipped("repeating path", f"its path keeps repeating /{name}/")
    return None


def _rows_objection(link: Request, page: _Page, parent: _Page | None) -> Skipped | None:
    listed = link.meta.get("listed")
    if listed is None:
        return None
    if page.rows is None:
        page.rows = hash(frozenset(map(identity, listed)))
        page.same_rows = parent.same_rows + 1 if parent and parent.rows == page.rows else 0
    if page.same_rows > (_MAX_SAME_ROWS if listed else _MAX_EMPTY_PAGES):
        return Skipped("same rows", f"the {page.same_rows + 1} pages before it all list the same rows")
    return None


def _query_objection(link: Request, response: Response) -> Skipped | None:
    if not traps.query_grows(response.url, link.url):
        link.meta.pop("query_growth", None)
        return None
    growth = link.meta["query_growth"] = response.meta.get("query_growth", 0) + 1
    if growth > _MAX_QUERY_GROWTH:
        return Skipped("growing query", f"its query has grown with each of the last {growth} links")
    return None
