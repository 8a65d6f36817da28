"""Which links lead into an endless site. docs/crawling.md lists the rules. Each begins with a cheap test."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol
from urllib.parse import unquote

from racecrawl.reasons import Reason
from racecrawl.scope.urls import has_session_id, identity, split, without_sid

MAX_DEPTH = 20
MAX_REPEATS = 2
_YEARS_AHEAD = 5
_YEARS_BACK = 30
# A list's first page often has two addresses, so one page that repeats the rows before it proves nothing.
_MAX_SAME_ROWS = 1
_MAX_EMPTY_PAGES = 10
_MAX_EMPTY_DATES = 36
_MAX_QUERY_GROWTH = 4

# Numbers and the short names of hashed folders repeat by chance, as in /1/1/1/5.htm.
_BY_CHANCE = re.compile(r"\d+|[0-9a-fA-F]{1,2}")
_CHANCE_REPEATS = 3
# Not /info/2098/12.htm or thread-2098-1-1.html, whose numbers are ids.
_PATH_DATE = re.compile(
    r"/([12]\d{3})(?:/(?:0?[1-9]|1[0-2])(?:/[0-3]?\d)?(?=/|$)|-(?:0[1-9]|1[0-2])(?:-[0-3]\d)?(?![\d-]))"
)
_DATE_PARAMETER = re.compile(
    r"(?:\w*(?:year|month|date|day|week)|y|ym|nian)=([12]\d{3})(?:\d\d|\d{4}|(?:[-/.]|%2f)\d.*)?"
    r"|[^=]+=([12]\d{3})(?:[-/]|%2f)\d\d?(?:(?:[-/]|%2f)\d\d?)?",
    re.IGNORECASE,
)
_REST_OF_DATE = re.compile(r"(?:\w*(?:month|day|week)|mon?|m|d|yue)=\d\d?", re.IGNORECASE)
_ESCAPED_AGAIN = re.compile(r"%(?:25)+")
_DIGITS = re.compile(r"\d+")


def depth(url: str) -> int:
    return split(url)[3].count("/")


def repeats(url: str) -> tuple[int, str]:
    """How often the path's most repeated folder occurs, next to itself or not, and its name."""
    folders = [each for each in split(url)[3].split("/")[1:-1] if each]
    if len(set(folders)) == len(folders):
        return 1, ""
    counts = Counter(folders).items()
    return max((count - _CHANCE_REPEATS if _BY_CHANCE.fullmatch(name) else count, name) for name, count in counts)


@lru_cache(maxsize=256)
def calendar_of(url: str) -> tuple[str, int | None]:
    """The URL without its date, and that date's year if it has one."""
    _, host, port, path, query = split(url)
    year = None
    if match := _PATH_DATE.search(path):
        year, path = int(match[1]), path[: match.start()] + path[match.end() :]
    others = []
    for parameter in filter(None, query.split("&")):
        if match := _DATE_PARAMETER.fullmatch(parameter):
            year = int(match[1] or match[2])
        elif not _REST_OF_DATE.fullmatch(parameter):
            others.append(parameter)
    return f"{host}{port}{path.rstrip('/')}?{'&'.join(sorted(others))}", year


def calendar_step(page: str, link: str) -> int | None:
    """The year that a link leads to, if it is the same page for another date."""
    calendar, year = calendar_of(link)
    if year is None or calendar != calendar_of(page)[0] or split(page)[3:] == split(link)[3:]:
        return None
    return year


def is_far(year: int, this_year: int) -> bool:
    return not this_year - _YEARS_BACK <= year <= this_year + _YEARS_AHEAD


def query_grows(page: str, link: str) -> bool:
    """Whether a link's query holds all of its page's and more, as further parameters or wrapped in one."""
    before, after = split(page)[4], split(link)[4]
    if not before or len(after) < len(before) + 2:
        return False
    return set(before.split("&")) <= set(after.split("&")) or _plain(before) in _plain(after)


def _plain(query: str) -> str:
    return unquote(_ESCAPED_AGAIN.sub("%", query))


def differs_in_numbers(page: str, link: str) -> bool:
    """Whether the paths are the same but for numbers, as those of a list's pages are."""
    return _DIGITS.sub("", split(page)[3]) == _DIGITS.sub("", split(link)[3])


class Step(Protocol):
    """What a request carries of the way that led to it."""

    source: str | None
    role: str | None  # None in a plain Scrapy spider
    listed: list[str] | None
    hops: int
    query_growth: int


@dataclass(slots=True)
class Trace:
    """What is kept of a page, to compare the pages that it leads to with."""

    body: int  # a hash, and 0 for none
    asked: int  # a hash of its address and its request's body
    is_redirect: bool
    is_later_page: bool
    parent: "Trace | None" = None
    rows: int | None = None
    same_rows: int = 0  # how many pages before it had these rows too
    has_new_rows: bool = False


class Traps:
    """For one run only: yesterday's first page may well be today's second."""

    def __init__(self, max_hops: int, this_year: int) -> None:
        self._max_hops, self._this_year = max_hops, this_year
        self._traces: dict[int, Trace] = {}
        self._first_shown: dict[int, int] = {}  # for each set of rows, the page that showed it first
        self._sessions: dict[int, int] = {}
        self._empty_dates: Counter[str] = Counter()

    def arrive(self, url: str, via: str | None, trace: Trace) -> Trace:
        trace.parent = self._traces.get(hash(via))
        self._traces[hash(url)] = trace
        return trace

    def objection(self, page: str, came: Step, trace: Trace, url: str, step: Step) -> Reason | None:
        """To the link from `page` to `url`. It also counts the link's hops and its query's growth into `step`."""
        if step.role == "row" and not trace.has_new_rows:  # spiders yield a page's rows before its other links
            trace.has_new_rows = True
            self._empty_dates.pop(calendar_of(page)[0], None)
        if trace.parent and trace.body and trace.parent.body == trace.body:
            return Reason("identical page", page=page)
        return (
            _path_objection(url, step)
            or self._hops_objection(page, came, trace, url, step)
            or (self._rows_objection(trace, step) if step.role == "next" else None)
            or (self._calendar_objection(page, trace, url, step) if step.role != "row" else None)
            or (_query_objection(page, came, url, step) if step.role not in ("row", "next") else None)
        )

    def session_objection(self, url: str, row: str | None = None) -> Reason | None:
        """`row` is the link's key where it is a row, whose `sid` may be the article's id."""
        if not has_session_id(url):
            return None
        first = self._sessions.setdefault(hash((identity(without_sid(url)), row)), hash(url))
        return Reason("session id") if first != hash(url) else None

    def _hops_objection(self, page: str, came: Step, trace: Trace, url: str, step: Step) -> Reason | None:
        if step.role is None:  # a plain spider does not say which link is the next page
            is_free = differs_in_numbers(page, url)
        else:
            is_free = step.role == "next" or trace.is_redirect or (trace.has_new_rows and step.listed is not None)
        step.hops = came.hops + (not is_free)
        # A list that was reached keeps its rows.
        if self._max_hops and not is_free and step.hops > self._max_hops + (step.role == "row"):
            return Reason("hops", hops=step.hops, limit=self._max_hops)
        return None

    def _rows_objection(self, trace: Trace, step: Step) -> Reason | None:
        if step.listed is None:
            return None
        if trace.rows is None:
            trace.rows = hash(frozenset(map(identity, step.listed)))
            trace.same_rows = trace.parent.same_rows + 1 if trace.parent and trace.parent.rows == trace.rows else 0
        # Past its end, a list may answer every page number with its last page, or its first.
        first = self._first_shown.setdefault(hash((step.source, *step.listed)), trace.asked)
        if step.listed and trace.is_later_page and first != trace.asked:
            return Reason("same rows/earlier")
        is_stuck = trace.same_rows > (_MAX_SAME_ROWS if step.listed else _MAX_EMPTY_PAGES)
        return Reason("same rows", count=trace.same_rows + 1) if is_stuck else None

    def _calendar_objection(self, page: str, trace: Trace, url: str, step: Step) -> Reason | None:
        if (year := calendar_step(page, url)) is None:
            return None
        calendar, page_year = calendar_of(page)
        # A list may carry a filter such as until=2099-12-31 from page to page.
        if is_far(year, self._this_year) and not (trace.has_new_rows and year == page_year):
            return Reason("calendar/far", year=year)
        if page_year and step.role and not trace.has_new_rows:
            self._empty_dates[calendar] += 1
            if self._empty_dates[calendar] > _MAX_EMPTY_DATES:
                return Reason("calendar/empty", count=_MAX_EMPTY_DATES)
        return None


def _path_objection(url: str, step: Step) -> Reason | None:
    """What the source's own address has is never a trap."""
    source = step.source or ""
    if depth(url) > MAX_DEPTH and depth(url) > depth(source) + 2:
        return Reason("deep path", depth=depth(url), limit=MAX_DEPTH)
    count, name = repeats(url)
    if count > MAX_REPEATS and count > max(MAX_REPEATS, repeats(source)[0]) + (step.role == "row"):
        return Reason("repeating path", name=name)
    return None


def _query_objection(page: str, came: Step, url: str, step: Step) -> Reason | None:
    step.query_growth = came.query_growth + 1 if query_grows(page, url) else 0
    return Reason("growing query", count=step.query_growth) if step.query_growth > _MAX_QUERY_GROWTH else None
