"""Decides what each capture is to an import. All lists are read first, so that their rows can help their articles."""

import time
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from scrapy.http import HtmlResponse

from racecrawl.archive.collection import Archive, looks_like_page
from racecrawl.discover import Survey, survey
from racecrawl.discover.feeds import read_feed
from racecrawl.discover.jsonlists import read_json_list
from racecrawl.discover.parts import part_number
from racecrawl.extract import complete
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.extract.versions.standins import is_stand_in
from racecrawl.items import Notice, Page, to_record
from racecrawl.scope.filters import DEFAULT_DROPPED_SUFFIXES, drop_reason, is_login, is_wechat
from racecrawl.scope.urls import is_http
from racecrawl.store.scratch import Capture

_VERSIONS_TRIED = 10
_PAGE_TYPES = ("html", "xml", "json", "text/plain")

Job = tuple[str, dict[str, Any]]


def plan(archive: Archive, leads_home: Callable[[str, str], bool]) -> Iterator[Job]:
    """Each URL that may be a notice, with the `meta` of its request. The lists are read at once, not on demand."""
    archive.resolve_revisits()
    _survey_all(archive)
    return chain(_place_rows(archive, leads_home), _articles(archive))


def _articles(archive: Archive) -> Iterator[Job]:
    for capture in archive.index.best_captures():
        details = archive.index.role_of(capture)
        if capture.form == "text":
            if notice := archive.read_text(capture):
                archive.counts["texts"] += 1
                yield capture.url, {"record": to_record(notice), **_timing(capture)}
        elif details["role"] in ("row", "link"):
            good = _latest_good(archive, capture)
            yield good.url, {**details, "capture": good, **_timing(good)}


def _survey_all(archive: Archive) -> None:
    learn_url = lru_cache(maxsize=4096)(archive.find)
    for capture in archive.index.best_captures():
        if read := _read(archive, capture):
            _, found = read
            archive.counts["pages"] += 1
            _note_page(archive, capture, found)
            for link in filter(is_http, found.links if archive.has_guesses else []):
                learn_url(link)


def _place_rows(archive: Archive, leads_home: Callable[[str, str], bool]) -> Iterator[Job]:
    """Gives each row to the capture that it leads to, and yields those that lead to a wall."""
    index = archive.index
    for url, title, day in index.rows():
        end, capture = archive.follow(url)
        row = {"row_title": title, "row_date": day}
        if title and (wall := _wall(url, end, capture)):
            yield url, {**row, "wall": wall, "captured_at": time.time(), "is_dated": False}
        elif capture and index.role_of(capture)["role"] != "part" and not leads_home(url, end):
            index.set_role(capture, "row", **row, earlier_urls=[url] if end != url else [])


def _timing(capture: Capture) -> dict[str, Any]:
    return {"captured_at": capture.time, "is_dated": bool(capture.is_dated)}


def _read(archive: Archive, capture: Capture) -> tuple[Page, Survey] | None:
    is_page_type = not capture.content_type or any(each in capture.content_type.lower() for each in _PAGE_TYPES)
    if capture.form == "text" or not is_page_type or drop_reason(capture.url, DEFAULT_DROPPED_SUFFIXES):
        return None
    body, content_type = archive.load(capture) or (b"", None)
    url, content_type = capture.url, content_type or ""
    try:
        response = HtmlResponse(url, body=body, headers={"Content-Type": content_type})
        found = read_feed(body, url, content_type) or read_json_list(body, content_type, url, {})
        if not found and not looks_like_page(body):
            return None
        found = found or survey(response.text, url, response.encoding)
    except Exception as error:  # one bad page never stops the rest
        archive.report(f"{capture.url} is skipped: {error!r}")
        return None
    return Page(capture.url, response.text, response.encoding), found


def _note_page(archive: Archive, capture: Capture, found: Survey) -> None:
    index = archive.index
    role = index.role_of(capture)["role"]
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
    """A login wall, an apology or an empty page also answers 200."""
    good = [each for each in archive.index.versions(latest.url) if each.status == 200 and each.form != "text"]
    distinct = list({each.digest or each.id: each for each in reversed(good)}.values())
    if len(distinct) > 1:
        for capture in sorted(distinct, key=good.index)[:_VERSIONS_TRIED]:
            if read := _read(archive, capture):
                notice = Notice()
                notice.page, _ = read
                complete(notice)
                if notice.kind != "list" and not is_stand_in(notice, load_lexicon()):
                    return capture
    return latest
