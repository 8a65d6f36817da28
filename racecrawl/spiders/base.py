"""What every notice spider shares: seeds in, lists followed, articles out."""

from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import fields, replace
from difflib import get_close_matches
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

from scrapy import Request, Spider
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from racecrawl.crawl.failures import explain
from racecrawl.crawl.lists import as_next_page, counts_as_list, survey_of
from racecrawl.crawl.mapped import notice_from_fields, with_fields
from racecrawl.crawl.rows import (
    FILE_SUFFIXES,
    earlier_urls,
    is_file,
    leads_home,
    notice_of_failed_row,
    row_page,
    walled_notice,
)
from racecrawl.crawl.skips import EXPLANATIONS, Skipped, UrlRules, report_skip, scope_of
from racecrawl.discover import Row, Survey
from racecrawl.discover.parts import part_number
from racecrawl.extract import complete
from racecrawl.extract.facts.kind import looks_like_contest
from racecrawl.extract.flags import WALLS
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import InputError, Notice, Rules
from racecrawl.scope.filters import is_login, is_wechat
from racecrawl.scope.prefixes import Directive
from racecrawl.scope.rules import matches, rules_from
from racecrawl.scope.seeds import BadLine, Entry, Seed, parse_line, read_seeds
from racecrawl.scope.urls import host_of, is_http, suffix_of

# How a page was reached, and the priority that gives it.
PRIORITIES = {"seed": 100, "contest row": 30, "next": 20, "row": 10, "link": 0}
# Seeds are read this many at a time, so that a directive applies to the seeds around it.
_SEED_BATCH = 10_000


class NoticeSpider(Spider):
    """Without patterns, it finds a board's rows and next pages by itself. See docs/add-a-spider.md."""

    follow: list[str] | str = []
    notices: list[str] | str = []
    seeds: str | None = None
    revisit = "due"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.takes_seeds():  # a spider with sources of its own may have arguments of its own
            self._check_spelling(kwargs)
        self.rules = rules_from({field.name: getattr(self, field.name, None) for field in fields(Rules)})
        self.source_rules: dict[str | None, Rules] = {}  # of the saved sources that have their own
        self.surveyed: WeakKeyDictionary[Response, Survey] = WeakKeyDictionary()  # ahead of time, by a worker
        self.entries: Iterable[Entry] = (
            read_seeds(self.seeds) if self.seeds is not None else filter(None, map(parse_line, self.start_urls))
        )
        # Most links repeat on every page, and building a Request for each costs more than the rest of a crawl.
        self._requested: set[int] = set()
        self._passed_over: set[int] = set()
        self._pages: dict[int, int] = {}  # for each set of rows, the first page that showed it

    def _check_spelling(self, given: Iterable[str]) -> None:
        known = ["seeds", "revisit", "since", "shard", *(field.name for field in fields(Rules))]
        for name in given:
            if (
                name not in known
                and not hasattr(type(self), name)
                and (meant := get_close_matches(name.lower(), known, 1, 0.8))
            ):
                raise InputError(f"There is no argument {name}. Did you mean -a {meant[0]}=?")

    def takes_seeds(self) -> bool:
        """Whether it has no sources of its own, and so crawls the remembered ones."""
        return not self.start_urls and type(self).start is NoticeSpider.start

    def rules_of(self, source: str | None) -> Rules:
        return self.source_rules.get(source, self.rules)

    async def start(self) -> AsyncIterator[Any]:
        entries = iter(self.entries)
        scope = scope_of(self)
        while batch := list(islice(entries, _SEED_BATCH)):
            for entry in batch:
                if isinstance(entry, Seed):
                    scope.add_seed(entry.url)
                elif isinstance(entry, Directive):
                    scope.add_directive(entry)
                    yield entry
                elif isinstance(entry, BadLine):
                    self.logger.warning("Skipped %s", entry)
                    self.crawler.stats.inc_value("racecrawl/bad_seed_lines")
            for entry in batch:
                if isinstance(entry, Seed):
                    yield self._request(entry.url, "seed", {"source": entry.url})

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Request | Notice]:
        meta = response.meta
        role = meta.get("role", "seed")
        if is_file(response):
            if role != "next":
                yield with_fields(Notice(), meta)
            return
        found = self.survey(response)
        if found is None:
            if "row_fields" in meta:
                yield notice_from_fields(response.url, meta)
            return
        if found.problem:
            self.logger.warning("The list at %s: %s", response.url, found.problem)
        source = meta.get("source", response.url)
        # Where a seed has moved, its new address sets the scope.
        home = response.url if role == "seed" else meta.get("home", source)
        inherited = {"source": source} if home == source else {"source": source, "home": home}
        rules = self.rules_of(source)
        is_board = counts_as_list(found, role, rules)
        # For the source's health, and for when to look at this page again.
        meta["survey"] = found
        meta["found"] = ("later list" if role == "next" or found.is_later_page else "list") if is_board else "page"
        if found.redirect:
            yield from self._follow_redirect(response, found.redirect, role, home, inherited)
            return
        is_notice = self.is_notice(response.url, role, found, rules)
        if "row_fields" in meta and (found.is_shell or not is_notice):
            yield notice_from_fields(response.url, meta)
        elif is_notice and found.first_part:
            yield self._request(found.first_part, role, {**inherited, **_row_meta(meta)})
        elif is_notice:
            yield with_fields(self._notice(response, role), meta)
        if "row_fields" not in meta:
            yield from self._send(self._onward(response, found, is_board, is_notice, inherited))

    def _follow_redirect(
        self, response: Response, target: str, role: str, home: str, inherited: dict[str, Any]
    ) -> Iterator[Request | Notice]:
        """One that a script makes."""
        meta = response.meta
        if role == "row" and is_login(target):
            yield with_fields(walled_notice(response.url, meta, "login"), meta)
        elif "row_fields" in meta:  # an application's shell holds such scripts for other occasions
            yield notice_from_fields(response.url, meta)
        elif role == "row" and leads_home(response.url, target):
            report_skip(self.crawler, response.url, Skipped("dead end", "it redirects to the site's home page"))
        elif self.may_reach(target, home) or (role == "row" and is_http(target)):
            onward = {**inherited, **_row_meta(meta), "earlier_urls": [*earlier_urls(meta), response.url]}
            yield from self._send([self._request(target, role, onward)])

    def _onward(
        self, response: Response, found: Survey, is_board: bool, is_notice: bool, inherited: dict[str, Any]
    ) -> list[Request]:
        source = inherited["source"]
        rules = self.rules_of(source)
        listed = [row.url for row in found.rows] if is_board else []
        listed += [url for url in found.links if matches(rules.notices, url)]
        if is_board and listed and self._repeats(response, source, listed) and found.is_later_page:
            found = replace(found, next_pages=[])
        requests = []
        for url, role, row in self._choose_links(found, is_board, inherited.get("home", source), rules):
            if is_notice and part_number(found.first_part or response.url, url):
                continue  # the pipeline fetches it
            details: dict[str, Any] = {}
            if row:
                details = {"row_title": row.title, "row_date": row.date and row.date.isoformat()}
                details |= {"row_fields": row.fields} if row.fields else {}
            if role == "next" or (role == "link" and rules.follow):
                details["listed"] = listed  # the frontier turns the page only if some of these are new
            else:
                self._requested.add(hash(url))
            request = self._request(url, role, {**inherited, **details})
            requests.append(as_next_page(request, response, found) if role == "next" else request)
        # An idle host takes the first request at once, and the frontier must know the rows before the next page.
        return sorted(requests, key=lambda request: ("listed" in request.meta, -request.priority))

    def _repeats(self, response: Response, source: str, listed: list[str]) -> bool:
        """Past its end, a list may answer every page number with its last page, or its first."""
        page = hash((response.url, response.request and response.request.body))
        return self._pages.setdefault(hash((source, *listed)), page) != page

    def _notice(self, response: Response, role: str) -> Notice:
        """Many rows may lead to one wall, so such a notice keeps the address that its row gave."""
        if role == "row" and (earlier := response.meta.get("redirect_urls")) and isinstance(response, TextResponse):
            notice = Notice()
            notice.page = replace(row_page(response.url, response.meta), html=response.text)
            complete(notice, load_lexicon(self.settings["RACECRAWL_WORDS_DIR"]))
            if not notice.text and (wall := next((each for each in WALLS if each in notice.flags), None)):
                return walled_notice(earlier[0], response.meta, wall)
        return Notice()

    def _send(self, requests: list[Request]) -> Iterator[Request | Notice]:
        """The scheduler calls no errback for what it refuses, so a refused row that says enough is kept here."""
        for request in requests:
            url, meta = request.url, request.meta
            skip = UrlRules(self.crawler).objection(request) if is_wechat(url) or "row_fields" in meta else None
            if skip and skip.reason != "directive":
                report_skip(self.crawler, url, skip)
                yield (
                    with_fields(walled_notice(url, meta, "wechat"), meta)
                    if is_wechat(url)
                    else notice_from_fields(url, meta)
                )
            else:
                yield request

    def survey(self, response: Response) -> Survey | None:
        rules = self.rules_of(response.meta.get("source", response.url))
        return survey_of(response, rules, self.surveyed.pop(response, None))

    def is_notice(self, url: str, role: str, found: Survey, rules: Rules) -> bool:
        if rules.notices:
            return matches(rules.notices, url)
        if role == "row":  # a poster beside a sidebar can look like a list, and must not be lost for it
            return not (found.is_list and (found.next_pages or not found.links))
        if role == "next" or found.is_list or found.is_shell or rules.rows_css or (role == "seed" and found.is_bare):
            return False
        return not (rules.follow and matches(rules.follow, url))

    def may_reach(self, url: str, home: str) -> bool:
        """Where the rows of a list, and links that match a pattern, may lie."""
        return host_of(url) == host_of(home) or scope_of(self).covers(home, url)

    def link_role(self, url: str, home: str, rules: Rules, *, is_row: bool, is_next: bool) -> str | None:
        """How to follow a link, or None to leave it."""
        if not self.may_reach(url, home) and not (is_row and is_wechat(url)):
            return None
        if matches(rules.notices, url) if rules.notices else is_row:
            return "row"
        if rules.follow:
            is_wanted = matches(rules.follow, url)
        else:  # a source that names its rows wants no others
            is_wanted = is_next or (not rules.rows_css and scope_of(self).covers(home, url))
        return ("next" if is_next else "link") if is_wanted else None

    def _choose_links(
        self, found: Survey, is_board: bool, home: str, rules: Rules
    ) -> Iterator[tuple[str, str, Row | None]]:
        rows = {row.url: row for row in found.rows} if is_board else {}
        next_pages = found.next_pages if is_board or rules.follow else []
        for url in dict.fromkeys([*rows, *next_pages, *found.links]):
            is_plain = url not in rows and url not in next_pages
            is_posted = found.next_form is not None and url in next_pages  # often to the page's own address
            if (hash(url) in self._requested and not is_posted) or (
                is_plain and hash((home, url)) in self._passed_over
            ):
                continue
            near = url if found.is_declared and url in rows else home
            if is_http(url) and (
                role := self.link_role(url, near, rules, is_row=url in rows, is_next=url in next_pages)
            ):
                yield url, role, rows.get(url)
            elif hash((home, url)) not in self._passed_over:
                self._passed_over.add(hash((home, url)))
                reason = "scope" if is_http(url) else "scheme"
                report_skip(self.crawler, url, Skipped(reason, EXPLANATIONS[reason]))

    def _request(self, url: str, role: str, meta: dict[str, Any]) -> Request:
        title = meta.get("row_title")
        is_contest = title and looks_like_contest(title, load_lexicon(self.settings["RACECRAWL_WORDS_DIR"]))
        priority = PRIORITIES["contest row" if is_contest else role]
        meta = {**meta, "role": role}
        if role == "row":
            meta["allowed_suffixes"] = FILE_SUFFIXES
            if suffix_of(url) in FILE_SUFFIXES:
                meta["download_maxsize"] = self.settings.getint("RACECRAWL_DOCUMENT_MAXSIZE")
        return Request(url, errback=self.failed, priority=priority, meta=meta)

    def failed(self, failure: Failure) -> Iterator[Notice]:
        """A flagged notice for a row behind a wall. Otherwise one line, where Scrapy would log a traceback."""
        error, request = failure.value, failure.request  # type: ignore[attr-defined]
        if notice := notice_of_failed_row(request, error or Exception()):
            yield with_fields(notice, request.meta)
            return
        # Another kind of IgnoreRequest says that the page has not changed.
        is_failure = isinstance(error, HttpError) or not isinstance(error, IgnoreRequest)
        if "row_fields" in request.meta and (
            is_failure or (isinstance(error, Skipped) and error.reason != "directive")
        ):
            yield notice_from_fields(request.url, request.meta, has_failed=True)
        if is_failure:
            self.crawler.stats.inc_value("racecrawl/pages/failed")
            self.logger.info("Failed %s: %s", request.url, explain(error or Exception()).reason)


def _row_meta(meta: dict[str, Any]) -> dict[str, Any]:
    return {name: meta[name] for name in ("row_title", "row_date", "row_fields") if name in meta}
