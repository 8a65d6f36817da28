"""Compares what a source promised with what was read. docs/daily-run.md gives the rules."""

import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, TypedDict

from racecrawl.discover.survey import Survey
from racecrawl.reasons import Reason
from racecrawl.scope.filters import is_wechat
from racecrawl.scope.revisits import Visit

_FULL_PAGE = 8  # rows of a first page that leave no doubt that its pager means it
# A row that stays unread has been reported this often, and then no longer hides the source's next fault.
_REPORTED_TRIES = 7
_ROWS_WE_MAY_NOT_READ = ("robots", "download/too large", "private address")
_LEAST_SILENCE = timedelta(days=30)
_LEAST_DAYS, _RECENT_DAYS = 6, 40


class Paging(TypedDict):
    """How far a list has been read. The request for its next page carries it, as JSON."""

    pages: int
    rows: int
    page_count: int | None
    row_count: int | None
    digests: list[int]  # of the rows on its first page and on its latest
    has_more: bool


def turn_page(before: Paging | None, found: Survey, rows: list[str]) -> tuple[Paging, bool]:
    """The paging with this page, and whether the page brought anything."""
    digest = zlib.crc32("\n".join(sorted(rows)).encode(errors="replace"))
    if before and (not rows or digest in before["digests"]):
        return before, False
    # A stored request may be old, and its count of pages with it. That goes with the totals of the same day.
    is_first = not before and not found.is_later_page
    number = found.page_number or (before["pages"] + 1 if before else int(is_first))
    counted = found.page_count if found.page_number or is_first else before and before["page_count"]
    paging = Paging(
        pages=number,
        rows=len(rows) + (before["rows"] if before else 0),
        page_count=counted or None,
        row_count=before["row_count"] if before else found.row_count if is_first else None,
        digests=[before["digests"][0] if before else digest, digest],
        has_more=found.has_more or bool(found.next_pages and not found.is_next_guessed),
    )
    return paging, True


def paging_shortfall(paging: Paging, has_brought: bool, goes_on: bool, cause: str | None = None) -> Reason | None:
    """For a list's page. `goes_on` says that its next page has been requested, and `cause` why not, if known."""
    if has_brought and goes_on:
        return None
    pages, rows, page_count, row_count = paging["pages"], paging["rows"], paging["page_count"], paging["row_count"]
    why = cause or Reason("partial/no way on" if has_brought else "partial/nothing new")
    if page_count and pages < page_count:
        return Reason("partial/pages", read=pages, count=page_count, why=why)
    # Totals count hidden and deleted rows too, and rows move on while a list is read.
    if row_count and row_count - rows > max(2, row_count // 10, rows // pages if pages > 1 else 0):
        return Reason("partial/rows", read=rows, count=row_count)
    # Past its end, many a list still links to a next page.
    is_promised = paging["has_more"] and not page_count and (has_brought or (pages == 1 and rows >= _FULL_PAGE))
    if is_promised and not (row_count and rows >= row_count):
        return Reason("partial/more", read=max(pages, 1), why=why)
    return None


def reach_shortfall(rows: int, left: list[str]) -> Reason | None:
    """A few rows that lead to other sites are the rule. A list that is mostly such rows is not being read."""
    return Reason("partial/elsewhere", count=len(left), rows=rows, url=left[0]) if 2 * len(left) > rows else None


@dataclass
class Miss:
    """A request that did not end well."""

    visit: Visit
    meta: Mapping[str, Any]

    @property
    def code(self) -> str:
        return str(getattr(self.visit.reason, "code", ""))

    def of_list(self) -> Reason | None:
        if isinstance(reason := self.visit.reason, Reason) and self.code.startswith("partial/"):
            return reason
        if self.meta.get("role") != "next" or self.code == "directive" or self.code == "filter":
            return None
        paging: Paging | None = self.meta.get("paging")
        if self.visit.state == "gone" and (self.visit.found or not paging or not _expects_more(paging)):
            return None  # the list has shrunk, or this page was a guess
        why = Reason("partial/page failed", url=self.visit.url, why=reason)
        if paging and (count := paging["page_count"]) and paging["pages"] < count:
            return Reason("partial/pages", read=paging["pages"], count=count, why=why)
        return Reason("partial/more", read=paging["pages"] if paging else 1, why=why)

    def is_unread_notice(self) -> bool:
        visit, role = self.visit, self.meta.get("role")
        if visit.is_seed or visit.failures > _REPORTED_TRIES or self.code == "result/pictures" or is_wechat(visit.url):
            return False
        if visit.state == "failed":
            return role in ("row", None) or (role == "link" and visit.found == "notice")
        # A notice that was read may be taken down, and a JSON row says enough by itself.
        is_lost = visit.found is None if visit.state == "gone" else self.code in _ROWS_WE_MAY_NOT_READ
        return role == "row" and is_lost and not self.meta.get("row_fields")


def _expects_more(paging: Paging) -> bool:
    return paging["pages"] < paging["page_count"] if paging["page_count"] else paging["has_more"]


def source_shortfall(misses: Collection[Miss], cap: int | None = None) -> Reason | None:
    """`cap` is given where the source has reached RACECRAWL_MAX_PAGES."""
    of_list = next(filter(None, (each.of_list() for each in misses)), Reason("partial/cap", cap=cap) if cap else None)
    if not (unread := [each.visit for each in misses if each.is_unread_notice()]):
        return of_list
    example = min(unread, key=lambda each: (each.state != "failed", each.status is None, each.url))
    of_rows = Reason("partial/notices", count=len(unread), url=example.url, why=example.reason)
    return Reason("partial/both", first=of_list, second=of_rows) if of_list else of_rows


def quiet_from(days: Iterable[date]) -> tuple[date, date] | None:
    """The last day on which a source had a notice, and the day from which its silence is far longer than is usual."""
    recent = sorted(set(days))[-_RECENT_DAYS:]
    if len(recent) < _LEAST_DAYS:
        return None
    gaps = sorted(later - earlier for earlier, later in pairwise(recent))
    # The longest is likely a holiday, which will come again.
    return recent[-1], recent[-1] + min(
        max(_LEAST_SILENCE, 4 * gaps[len(gaps) * 3 // 4], 1.25 * gaps[-1]), timedelta(730)
    )
