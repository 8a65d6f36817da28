"""What every notice spider shares: seeds in, lists followed, articles out."""

from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import fields
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from typing import Any

from scrapy import Request, Spider
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from racecrawl.crawl.failures import explain
from racecrawl.crawl.filtering import UrlRules
from racecrawl.crawl.lists import as_first_page, as_next_page, as_other_months, read_ahead, survey_of
from racecrawl.crawl.record import Record, record_of
from racecrawl.crawl.rows import (
    FILE_SUFFIXES,
    is_file,
    leads_home,
    notice_from_detail,
    notice_from_fields,
    notice_of_failed_row,
    page_of,
    walled_notice,
    with_fields,
)
from racecrawl.crawl.skips import UNWANTED, Skipped, report_skip
from racecrawl.crawl.sources import sources_of
from racecrawl.discover import Survey
from racecrawl.discover.feeds import may_be_packed_feed
from racecrawl.discover.links import LinkChooser, counts_as_list, counts_as_notice, is_within_reach, role_of
from racecrawl.extract import read_afresh
from racecrawl.extract.facts.kind import looks_like_contest
from racecrawl.extract.flags import WALLS
from racecrawl.extract.lexicon import Lexicon, lexicon_of
from racecrawl.items import InputError, Notice, Rules, to_record
from racecrawl.scope.filters import is_login, is_wechat
from racecrawl.scope.prefixes import Directive
from racecrawl.scope.revisits import ROW
from racecrawl.scope.rules import rules_from
from racecrawl.scope.seeds import BadLine, Entry, Seed, parse_line, read_seeds
from racecrawl.scope.urls import is_http, suffix_of

# How a page was reached, and the priority that gives it.
PRIORITIES = {"seed": 100, "contest row": 30, "next": 20, "row": 10, "link": 0}
# Seeds are read this many at a time, so that a directive applies to the seeds around it.
_SEED_BATCH = 10_000
_OUT_OF_SCOPE, _NOT_HTTP = Skipped.because("scope"), Skipped.because("scheme")


class NoticeSpider(Spider):
    """Without patterns, it finds a board's rows and next pages by itself. See docs/add-a-spider.md."""

    follow: list[str] | str = []
    notices: list[str] | str = []
    seeds: str | None = None
    revisit = "due"
    turns_pages = True  # by clicks or a learnt call, before `parse` sees the list

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.takes_seeds():  # a spider with sources of its own may have arguments of its own
            self._check_spelling(kwargs)
        self.rules = rules_from({field.name: getattr(self, field.name, None) for field in fields(Rules)})
        self.source_rules, self._scope = sources_of(self).rules, sources_of(self).scope
        self.entries: Iterable[Entry] = (
            read_seeds(self.seeds) if self.seeds is not None else filter(None, map(parse_line, self.start_urls))
        )
        self._links = LinkChooser(self.link_role)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return lexicon_of(self.settings)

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
        entries = iter(sources_of(self).choose(self.entries))
        while batch := list(islice(entries, _SEED_BATCH)):
            for entry in batch:
                if isinstance(entry, Seed):
                    self._scope.add_seed(entry.url)
                elif isinstance(entry, Directive):
                    self._scope.add_directive(entry)
                    yield entry
                elif isinstance(entry, BadLine):
                    self.logger.warning("Skipped %s", entry)
                    self.crawler.stats.inc_value("racecrawl/bad_seed_lines")
            for entry in batch:
                if isinstance(entry, Seed):
                    yield as_first_page(
                        self._request(entry.url, "seed", {"source": entry.url}), self.rules_of(entry.url)
                    )

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Request | Notice]:
        record = record_of(response)
        role, meta = record.role or "seed", record.meta
        if is_file(response):
            if role != "next":
                yield with_fields(Notice(), meta)
            return
        if record.row_fields and (notice := notice_from_detail(response, self.rules_of(record.source))):
            yield notice
            return
        if (found := self.survey(response)) is None:
            if record.row_fields:
                yield notice_from_fields(response.url, meta)
            return
        if found.problem:
            self.logger.warning("The list at %s: %s", response.url, found.problem)
        rules = self.rules_of(record.source or response.url)
        is_board = counts_as_list(found, role, rules)
        # For the source's health, and for when to look at this page again.
        record.survey = found
        record.found = ("later list" if role == "next" or found.is_later_page else "list") if is_board else "page"
        if found.redirect:
            for target in found.frames or [found.redirect]:
                yield from self._follow_redirect(response, target, role)
            if found.frames:  # a home page's other frames, and its links
                yield from self._send(self._onward(response, found, rules, is_board, is_notice=False))
            return
        is_notice = self.is_notice(response.url, role, found, rules)
        if record.row_fields and (found.is_shell or not is_notice):
            yield notice_from_fields(response.url, meta)
        elif is_notice and found.first_part:
            yield self._request(found.first_part, role, _inherited(response) | record.only(*ROW))
        elif is_notice:
            yield with_fields(self._notice(response, role), meta)
        if not record.row_fields:
            yield from self._send(self._onward(response, found, rules, is_board, is_notice))
        if role == "seed" and is_board and record.source:
            yield from as_other_months(self._request(record.source, "next", _inherited(response)), rules)

    def _follow_redirect(self, response: Response, target: str, role: str) -> Iterator[Request | Notice]:
        """One that a script makes."""
        record = record_of(response)
        if role == "row" and is_login(target):
            yield with_fields(walled_notice(response.url, record.meta, "login"), record.meta)
        elif record.row_fields:  # an application's shell holds such scripts for other occasions
            yield notice_from_fields(response.url, record.meta)
        elif role == "row" and leads_home(response.url, target):
            report_skip(self.crawler, response.url, Skipped.because("dead end/home"))
        elif self.may_reach(target, _home(response)) or (
            is_http(target) and (role == "row" or self.rules_of(record.source).board_only)
        ):
            request = self._request(target, role, _inherited(response) | record.only(*ROW))
            record_of(request).earlier_urls = [*record.former_urls, response.url]
            yield from self._send([request])

    def _onward(
        self, response: Response, found: Survey, rules: Rules, is_board: bool, is_notice: bool
    ) -> list[Request]:
        requests, article = [], response.url if is_notice else None
        for url, role, row, listed in self._links.choose(found, is_board, _home(response), rules, article):
            if role is None:
                report_skip(self.crawler, url, _OUT_OF_SCOPE if is_http(url) else _NOT_HTTP)
                continue
            record = Record(_inherited(response))
            if row:
                record.row_title, record.row_date = row.title, to_record(row.date)
            if row and row.fields:
                record.row_fields = row.fields
            if listed is not None:
                record.listed = listed
            request = self._request(url, role, record.meta)
            requests.append(as_next_page(request, response, found) if role == "next" else request)
        # An idle host takes the first request at once, and the frontier must know the rows before the next page.
        return sorted(requests, key=lambda request: (record_of(request).listed is not None, -request.priority))

    def _notice(self, response: Response, role: str) -> Notice:
        """Many rows may lead to one login page, so such a notice keeps the address that its row gave."""
        if role == "row" and (earlier := record_of(response).redirect_urls) and isinstance(response, TextResponse):
            notice = read_afresh({}, page_of(response, Rules()), self._lexicon)
            if not notice.text and (wall := next((each for each in WALLS if each in notice.flags), None)):
                return walled_notice(earlier[0], response.meta, wall)
        return Notice()

    def _send(self, requests: list[Request]) -> Iterator[Request | Notice]:
        """The scheduler calls no errback for what it refuses, so a refused row that says enough is kept here."""
        for request in requests:
            url, meta = request.url, request.meta
            says_enough = is_wechat(url) or record_of(request).row_fields
            skip = UrlRules.of(self.crawler).objection(request) if says_enough else None
            if not skip or skip.reason in UNWANTED:
                yield request
                continue
            report_skip(self.crawler, url, skip)
            yield (
                with_fields(walled_notice(url, meta, "wechat"), meta)
                if is_wechat(url)
                else notice_from_fields(url, meta)
            )

    def survey(self, response: Response) -> Survey | None:
        rules = self.rules_of(record_of(response).source or response.url)
        return survey_of(response, rules, read_ahead.get(response, (None, None))[0])

    def is_notice(self, url: str, role: str, found: Survey, rules: Rules) -> bool:
        return counts_as_notice(url, role, found, rules)

    def may_reach(self, url: str, home: str) -> bool:
        """Where the rows of a list, and links that match a pattern, may lie."""
        return is_within_reach(url, home, self._scope)

    def link_role(self, url: str, home: str, rules: Rules, *, is_row: bool, is_next: bool) -> str | None:
        """How to follow a link, or None to leave it."""
        return role_of(url, home, rules, self._scope, self.may_reach, is_row, is_next)

    def _request(self, url: str, role: str, meta: dict[str, Any]) -> Request:
        record = Record(meta)
        record.role = role
        if role == "row":
            record.allowed_suffixes = FILE_SUFFIXES
            if suffix_of(url) in FILE_SUFFIXES:
                record.download_maxsize = self.settings.getint("RACECRAWL_DOCUMENT_MAXSIZE")
        elif role in ("seed", "next") and may_be_packed_feed(url):
            record.allowed_suffixes = [".gz"]
        is_contest = record.row_title and looks_like_contest(record.row_title, self._lexicon)
        return Request(url, errback=self.failed, priority=PRIORITIES["contest row" if is_contest else role], meta=meta)

    def failed(self, failure: Failure) -> Iterator[Notice]:
        """A flagged notice for a row that could not be had, and one line where Scrapy would log a traceback."""
        error, request = failure.value or Exception(), failure.request  # type: ignore[attr-defined]
        if notice := notice_of_failed_row(request, error):
            yield with_fields(notice, request.meta)
            if notice.page and notice.page.obstacle != "failed":
                return
        # Another kind of IgnoreRequest says that the page has not changed.
        is_failure = isinstance(error, HttpError) or not isinstance(error, IgnoreRequest)
        is_wanted = isinstance(error, Skipped) and error.reason not in UNWANTED
        if record_of(request).row_fields and (is_failure or is_wanted):
            yield notice_from_fields(request.url, request.meta, has_failed=True)
        if is_failure:
            self.crawler.stats.inc_value("racecrawl/pages/failed")
            self.logger.info("Failed %s: %s", request.url, explain(error).reason)


def _home(response: Response) -> str:
    """What sets the scope: the seed, or its new address where it has moved."""
    record = record_of(response)
    return response.url if record.role in (None, "seed") else record.home or record.source or response.url


def _inherited(response: Response) -> dict[str, Any]:
    source, home = record_of(response).source or response.url, _home(response)
    return {"source": source} if home == source else {"source": source, "home": home}
