"""Reads a page that needs its scripts: a shell, or a list that only a click can turn. See docs/crawling.md."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import asdict, replace
from datetime import date, timedelta
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse
from scrapy.http.request import NO_CALLBACK

from racecrawl.crawl.internals import download_aside, is_closing
from racecrawl.crawl.record import record_of
from racecrawl.crawl.skips import Skipped
from racecrawl.discover import Row, Survey
from racecrawl.discover.learning import LearntCall, call_behind, for_other_days, shown_titles, squeezed, with_paging
from racecrawl.discover.links import counts_as_list
from racecrawl.discover.listcalls import content_type
from racecrawl.discover.routes import link_routes
from racecrawl.downloads.rendering import Rendering
from racecrawl.extensions.learnt import Learnt
from racecrawl.extract.markup import parse
from racecrawl.items import Rules
from racecrawl.reasons import Reason
from racecrawl.scheduler import scheduler_of
from racecrawl.scope.urls import identity, route_of, with_route

if TYPE_CHECKING:
    from racecrawl.downloads.tab import Tab

logger = logging.getLogger(__name__)

_REMEMBERED_LISTS = 50
_TRUSTED_FOR = timedelta(days=30)  # a site may move on, and leave its old call answering


class ScriptedList:
    """All its pages are read here, and the spider sees them as one."""

    def __init__(
        self,
        crawler: Crawler,
        response: HtmlResponse,
        found: Survey,
        rules: Rules,
        survey: Callable[[HtmlResponse], Awaitable[Survey]],
    ) -> None:
        assert response.request
        self._crawler, self._response, self._request, self._rules = crawler, response, response.request, rules
        self._given, self._survey = found, survey
        self._learnt, self._record = Learnt.of(crawler), record_of(response)
        self._known = self._learnt.about(self._record.source)
        self._role = self._record.role or "seed"
        self._limit = crawler.settings.getint("RACECRAWL_MAX_CLICKS")
        self._original = Rendering.of(crawler).originals.get(self._request)
        self._turns_pages: bool = getattr(crawler.spider, "turns_pages", True)
        self._may_learn = self._turns_pages and self._role == "seed" and not self._original and not rules.notices
        self._rows: dict[str, Row] = {}
        self._unlinked: LearntCall | None = None  # makes the rows of a page that has no links
        self._offered: list[Row] = []  # by that call
        self._is_read_through: bool | None = False  # None if it is no list

    async def read(self, may_render: bool) -> tuple[HtmlResponse, Survey]:
        """Raises Skipped if only the browser could read it, and did not."""
        by_call = None
        if self._may_learn and (stored := self._known.get("call")):
            by_call, is_enough = await self._read_calls(LearntCall.from_record(stored))
            if by_call and is_enough and self._known.get("checked", "") > str(date.today() - _TRUSTED_FOR):
                return self._response, by_call
        try:
            if may_render:
                return await self._read_in_browser()
        except Skipped:
            if not by_call and not self._given.next_pages:  # a guessed address is then worth a try
                raise
        return self._response, by_call or self._given

    def remember(self) -> None:
        """Once its rows are recorded. Until then, known rows do not prove that the pages behind them were read."""
        if self._is_read_through is not None:
            others = [
                url for url in self._learnt.about(self._record.source).get("read", ()) if url != self._request.url
            ]
            lists = [self._request.url] * self._is_read_through + others[:_REMEMBERED_LISTS]
            self._learnt.note(self._record.source, read=sorted(lists))

    async def _read_calls(self, call: LearntCall) -> tuple[Survey | None, bool]:
        """Its rows, if it still gives any, and whether the browser could add nothing to them."""
        frame = replace(self._given, is_list=True, is_shell=False, is_bare=False, redirect=None)
        if not (rows := self._add(await self._ask(call, 0) or [])):
            return None, False
        if not call.step:  # it may have grown a second page, which matters if no row at its end is known
            return self._whole(frame, None), not await self._has_news(rows[-1:], False)
        pages = 1
        while rows and await self._wants_more(rows):
            if why := self._why_stop(pages):
                return self._whole(frame, why, pages), True
            if (given := await self._ask(call, pages)) is None:
                return self._whole(frame, Reason("pages/call", page=pages + 1), pages), False
            rows, pages = self._add(given), pages + 1
        return self._whole(frame, None), True

    async def _ask(self, call: LearntCall, index: int) -> list[Row] | None:
        """With no cookie and no header of the page's own, so that a call that needs one is never learnt."""
        url, body = call.page(index)
        headers = {
            "Accept": "application/json, */*",
            "X-Requested-With": "XMLHttpRequest",
            "Referer": self._response.url,
        }
        headers |= {"Content-Type": content_type(body)} if body is not None else {}
        meta = {"source": self._record.source, "dont_merge_cookies": True, "allow_offsite": True}
        request = Request(url, NO_CALLBACK, "GET" if body is None else "POST", headers, body, meta=meta)
        try:
            reply = await download_aside(self._crawler, request)
        except Exception as error:
            logger.info("No answer from %s: %s", url, error)
            return None
        declared = (reply.headers.get("Content-Type") or b"").decode("latin-1")
        return call.rows(reply.body, declared) if reply.status == 200 else None

    async def _read_in_browser(self) -> tuple[HtmlResponse, Survey]:
        async with self._open() as tab:
            rendered = await tab.snapshot()
            found = await self._survey_tab(tab, rendered)
            if self._role == "seed" and self._given.is_shell and not found.is_shell and not self._original:
                self._learnt.note(self._record.source, render=True)
            if found.rows and counts_as_list(found, self._role, self._rules):
                return rendered, await self._click_through(tab, found)
            if self._given.rows and self._given.has_more:
                raise Skipped.because("pages/click", page=2)
            titles = [] if found.is_article or self._role != "seed" else shown_titles(_text(rendered), tab.exchanges)
            if not titles:
                self._is_read_through = None
                return rendered, found
            samples = [(titles[0], await tab.open_row(titles[0]))]
        # Its rows have no links. Two of them show how their addresses are made.
        async with self._open() as tab:
            samples.append((titles[1], await tab.open_row(titles[1])))
        rows = [
            Row(with_route(url, route) if (route := route_of(url)) else url, title) for title, url in samples if url
        ]
        async with self._open() as tab:
            self._unlinked = call_behind(rows, tab.exchanges) if len({row.url for row in rows}) == 2 else None
            if not (found := await self._survey_tab(tab, await tab.snapshot())).is_list:
                return rendered, replace(found, rows=[], is_bare=True, problem=Reason("empty/unlinked"))
            return rendered, await self._click_through(tab, found)

    def _open(self) -> AbstractAsyncContextManager["Tab"]:
        browser = Rendering.of(self._crawler).browser
        return browser.open(self._request, self._original or self._response, is_asked=bool(self._original))

    async def _survey_tab(self, tab: "Tab", page: HtmlResponse) -> Survey:
        """Of an application's routes, only rows are followed."""
        html, routes = link_routes(page.text, page.url)
        found = await self._survey(page.replace(url=page.url.partition("#")[0], body=html))
        for row in found.rows:
            row.url = routes.get(row.url, row.url)
        found.links = [url for url in found.links if url not in routes]
        found.next_pages = [routes.get(url, url) for url in found.next_pages]
        if self._unlinked:
            # A page that was turned without a call shows more of an earlier reply.
            self._offered = [
                row for _, reply in tab.exchanges for row in self._unlinked.rows(reply, None) or ()
            ] or self._offered
            text = _text(page)
            found.rows = [row for row in self._offered if squeezed(row.title) in text]
            found.is_list, found.is_shell, found.is_bare = bool(found.rows), False, False
        return found

    async def _click_through(self, tab: "Tab", first: Survey) -> Survey:
        self._rows = {}
        pages, links, found, why, is_end = [self._add(first.rows)], [*first.links], first, None, False
        built = [row for row in pages[0] if row.url not in self._given.links]
        call = (self._unlinked or call_behind(built, tab.exchanges)) if self._may_learn else None
        call = call and for_other_days(call, date.today())
        size = max(len(call.rows(reply, None) or ()) for _, reply in tab.exchanges) if call else 0
        paged: LearntCall | None = None
        actions: list[str] = []
        try:
            # A call is of use only with its paging, which the second page shows.
            while await self._wants_more(pages[-1]) or (call and len(pages) == 1):
                if why := self._why_stop(len(pages)):
                    why = why if found.has_more or found.next_pages or actions else None
                    break
                number = (first.page_number or 1) + len(pages) - 1
                actions.append(await tab.turn(number))
                before, found = found, await self._survey_tab(tab, await tab.snapshot())
                if not (rows := self._add(found.rows)):
                    is_end = _has_ended(tab, before, number, actions)
                    why = None if is_end else Reason("pages/click", page=number + 1)
                    break
                if call and len(pages) == 1:
                    paged = with_paging(call, size, rows, tab.exchanges, date.today())
                pages.append(rows)
                links += found.links
        except Skipped as skip:
            why = skip.detail
        if len(pages) == 1 and first.next_pages:
            return first  # its links serve
        if self._may_learn:
            later = [row for page in pages[1 : 2 if paged else None] for row in page]
            await self._learn(paged or (call if is_end else None), built + later, links)
        return self._whole(replace(first, links=list(dict.fromkeys(links))), why, len(pages))

    async def _learn(self, call: LearntCall | None, rows: list[Row], links: list[str]) -> None:
        """Only a call that gives these rows without the browser, and none that the pages did not show."""
        if call:
            pages = [await self._ask(call, index) or [] for index in range(2 if call.step else 1)]
            given = {identity(row.url) for page in pages for row in page}
            if not {identity(row.url) for row in rows} <= given <= {*self._rows, *map(identity, links)}:
                call = None
        self._learnt.note(self._record.source, call=call and asdict(call), checked=call and date.today().isoformat())

    def _add(self, rows: list[Row]) -> list[Row]:
        """Those that no earlier page had."""
        new = {key: row for row in rows if (key := identity(row.url)) not in self._rows}
        self._rows |= new
        return list(new.values())

    async def _wants_more(self, rows: list[Row]) -> bool:
        is_exploring = self._request.url not in self._known.get("read", ())
        return self._turns_pages and await self._has_news(rows, is_exploring)

    async def _has_news(self, rows: list[Row], is_exploring: bool) -> bool:
        scheduler = scheduler_of(self._crawler)
        frontier = None if scheduler is None else scheduler.frontier
        return not frontier or await frontier.turns_page(self._record.source, rows, is_exploring)

    def _why_stop(self, pages: int) -> str | None:
        if is_closing(self._crawler):
            return Reason("unreachable/stopped")
        return Reason("pages/limit", limit=self._limit) if pages > self._limit else None

    def _whole(self, first: Survey, why: str | None, pages: int = 1) -> Survey:
        """`why` is what kept it from the pages that it still needs."""
        self._is_read_through = not why
        whole = replace(first, rows=list(self._rows.values()), next_pages=[], next_form=None, is_next_guessed=False)
        if why:
            return replace(whole, has_more=True, problem=why, page_number=(first.page_number or 1) + pages - 1)
        return replace(whole, has_more=False, page_count=None, row_count=None)


def _has_ended(tab: "Tab", last: Survey, number: int, actions: list[str]) -> bool:
    """After a turn that brought no new row. Many a pager leaves its button live on the last page."""
    if number < (last.page_count or 0):
        return False
    if actions[-1] == "disabled" or (actions[-1] == "scrolled" and "clicked" in actions):
        return True
    if tab.has_failed and (actions[-1] == "clicked" or len(actions) > 1):
        return False
    return not last.has_more or tab.was_answered or (len(actions) > 1 and not tab.exchanges)


def _text(page: HtmlResponse) -> str:
    tree = parse(page.text)
    tree.strip_tags(["script", "style", "template"])
    return squeezed(tree.text())
