"""Decides what each capture is to an import. All lists are read first, so that their rows can help their articles."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from scrapy.http import HtmlResponse

from racecrawl.archive.collection import Archive, looks_like_page
from racecrawl.discover import Survey, survey
from racecrawl.discover.feeds import read_feed
from racecrawl.discover.parts import part_number
from racecrawl.extract import complete
from racecrawl.items import Notice, Page, to_record
from racecrawl.scope.filters import DEFAULT_DROPPED_SUFFIXES, drop_reason, is_login, is_wechat
from racecrawl.scope.urls import is_http
from racecrawl.store.scratch import Capture

_VERSIONS_TRIED = 10
_PAGE_TYPES = ("html", "xml", "text/plain")


@dataclass
class _Read:
    page: Page
    found: Survey


def plan(archive: Archive) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each URL that may be a notice, with the `meta` of its request."""
    index = archive.index
    archive.resolve_revisits()
    learn_url = lru_cache(maxsize=4096)(archive.find)
    for capture in index.best_captures():
        if read := _read(archive, capture):
            archive.counts["pages"] += 1
            _note_page(archive, capture, read.found)
            for link in read.found.links if archive.has_guesses else []:
                if is_http(link):
                    learn_url(link)
    for url, title, day in index.rows():
        end, capture = archive.follow(url)
        if title and (wall := _wall(url, end, capture)):
            yield url, {"row_title": title, "row_date": day, "wall": wall, "captured_at": 0, "is_dated": False}
        elif capture and index.role_of(capture)[0] != "part":
            index.set_role(capture, "row", title, day)
    for capture in index.best_captures():
        role, title, day = index.role_of(capture)
        if capture.form == "text":
            if notice := archive.read_text(capture):
                archive.counts["texts"] += 1
                yield capture.url, {"record": to_record(notice), **_timing(capture)}
        elif role in ("row", "link"):
            capture = _latest_good(archive, capture)
            yield (
                capture.url,
                {"role": role, "row_title": title, "row_date": day, "capture": capture, **_timing(capture)},
            )


def _timing(capture: Capture) -> dict[str, Any]:
    return {"captured_at": capture.time, "is_dated": bool(capture.is_dated)}


def _read(archive: Archive, capture: Capture) -> _Read | None:
    is_page_type = not capture.content_type or any(each in capture.content_type.lower() for each in _PAGE_TYPES)
    if capture.form == "text" or not is_page_type or drop_reason(capture.url, DEFAULT_DROPPED_SUFFIXES):
        return None
    body, content_type = archive.load(capture) or (b"", None)
    if not looks_like_page(body):
        return None
    try:
        response = HtmlResponse(capture.url, body=body, headers={"Content-Type": content_type or ""})
        found = read_feed(body, capture.url) or survey(response.text, capture.url, response.encoding)
    except Exception as error:  # one bad page never stops the rest
        archive.report(f"{capture.url} is skipped: {error!r}")
        return None
    return _Read(Page(capture.url, response.text, response.encoding), found)


def _note_page(archive: Archive, capture: Capture, found: Survey) -> None:
    index = archive.index
    role = index.role_of(capture)[0]
    is_paged = role == "next" or found.is_later_page or found.next_pages
    if found.redirect:
        index.set_forward(capture, found.redirect)
    elif found.is_list or (is_paged and len(found.rows) > 2 and not found.is_article):
        archive.counts["lists"] += 1
        for row in found.rows:
            if is_http(row.url):
                index.add_row(row.url, row.title, row.date.isoformat() if row.date else None)
        _mark(archive, found.next_pages, "next")
    elif found.first_part and archive.find(found.first_part):
        index.set_role(capture, "part")
    else:
        if not role:
            index.set_role(capture, "link")
        _mark(archive, [url for url in found.next_pages + found.links if part_number(capture.url, url)], "part")


def _mark(archive: Archive, urls: list[str], role: str) -> None:
    for capture in filter(None, map(archive.find, urls)):
        archive.index.set_role(capture, role)


def _wall(url: str, end: str, capture: Capture | None) -> str | None:
    """The flag that a crawl would give to the row."""
    if (is_login(end) and not is_login(url)) or (capture and capture.status in (401, 403)):
        return "login"
    return "wechat" if is_wechat(end) and not (capture and capture.status == 200) else None


def _latest_good(archive: Archive, latest: Capture) -> Capture:
    """A login wall or an empty page also answers 200."""
    good = [each for each in archive.index.versions(latest.url) if each.status == 200 and each.form != "text"]
    distinct = list({each.digest or each.id: each for each in reversed(good)}.values())
    if len(distinct) > 1:
        for capture in sorted(distinct, key=good.index)[:_VERSIONS_TRIED]:
            if read := _read(archive, capture):
                notice = Notice()
                notice.page = read.page
                complete(notice)
                if (notice.text or notice.images) and notice.kind != "list":
                    return capture
    return latest
