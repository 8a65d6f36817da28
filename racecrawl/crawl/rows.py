"""A row's page, and the notice of a row that leads to none: to a file, a login page, WeChat or the home page."""

import re
from collections.abc import Mapping
from datetime import date
from html import escape
from typing import Any

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy.spidermiddlewares.httperror import HttpError

from racecrawl.crawl.failures import is_too_large
from racecrawl.crawl.record import Record, record_of
from racecrawl.crawl.skips import TRANSIENT, UNWANTED, Skipped
from racecrawl.discover.jsonlists import read_json
from racecrawl.discover.jsonrows import read_detail
from racecrawl.discover.jsonvalues import as_html, as_text
from racecrawl.extract import pictures
from racecrawl.extract.documents import file_type
from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.versions.faults import as_unread
from racecrawl.extract.versions.standins import is_error_page
from racecrawl.items import Notice, Page, Rules, from_record
from racecrawl.scope.filters import DOCUMENT_SUFFIXES, is_wechat
from racecrawl.scope.urls import host_of, identity, split, suffix_of

FILE_SUFFIXES = DOCUMENT_SUFFIXES + pictures.SUFFIXES
_MAPPED = ("title", "text", "published", "deadline", "deadline_time", "deadline_evidence", "organizers", "level")
_HOME_PATH = re.compile(r"/(?:(?:index|default|main|home|portal)(?:\.[a-z]{2,5})?)?", re.I)
_NAMES_A_PAGE = re.compile(r"[?&](?:\w*id|p)=", re.I)


def is_file(response: Response) -> bool:
    """A document or a picture, if only a broken one. Any file counts where a row with a title links to it."""
    kind, record = file_type(response.body), record_of(response)
    if record.row_title:
        return bool(kind) or (suffix_of(response.url) in FILE_SUFFIXES and b"<html" not in response.body[:4096].lower())
    is_word = kind == "docx" and b"word/document.xml" in response.body
    return record.role != "link" and (kind == "pdf" or is_word)


def earlier_urls(meta: Mapping[str, Any]) -> list[str]:
    return Record(meta).former_urls


def is_same_site(url: str, other: str) -> bool:
    return host_of(url).removeprefix("www.") == host_of(other).removeprefix("www.")


def leads_home(url: str, target: str) -> bool:
    """Whether a redirect goes to the site's own home page. That of another site may be a contest's."""
    return is_same_site(url, target) and _is_home(target) and not _is_home(url)


def _is_home(url: str) -> bool:
    return bool(_HOME_PATH.fullmatch(split(url)[3].partition(";")[0])) and not _NAMES_A_PAGE.search(identity(url))


def row_page(url: str, meta: Mapping[str, Any]) -> Page:
    """A page of which only its row is known so far."""
    record = Record(meta)
    row_date = date.fromisoformat(record.row_date) if record.row_date else None
    return Page(url, "", row_title=record.row_title, row_date=row_date, earlier_urls=record.former_urls)


def page_of(response: TextResponse, rules: Rules) -> Page:
    page = row_page(response.url, record_of(response).meta)
    page.html, page.encoding, page.rules = response.text, response.encoding, rules
    return page


def walled_notice(url: str, meta: Mapping[str, Any], flag: str) -> Notice:
    notice = Notice(url, Record(meta).source)
    notice.page = row_page(url, meta)
    notice.page.obstacle = flag
    if first := notice.page.earlier_urls[:1]:  # many rows may lead to one login page
        notice.url, notice.page.url, notice.page.earlier_urls = first[0], first[0], []
    return notice


def notice_of_failed_row(request: Request, error: BaseException) -> Notice | None:
    record = record_of(request)
    if not record.row_title or (isinstance(error, Skipped) and error.reason in UNWANTED):
        return None
    if record.wall:
        flag = record.wall
    elif is_wechat(request.url):
        flag = "wechat"
    elif isinstance(error, HttpError) and error.response.status in (401, 403):
        flag = "login"
    elif is_too_large(error) and (not record.row_fields or suffix_of(request.url) in FILE_SUFFIXES):
        flag = "unreadable"
    elif record.row_fields:
        return None
    elif isinstance(error, Skipped):
        flag = "failed" if error.reason in TRANSIENT else ""  # what a rule forbids is only counted
    elif isinstance(error, HttpError):
        flag = "" if error.response.status in (404, 410) else "failed"  # a dead link has no notice
    else:
        flag = "" if isinstance(error, IgnoreRequest) else "failed"
    return walled_notice(request.url, record.meta, flag) if flag else None


def instead_of_error_page(notice: Notice, lexicon: Lexicon) -> Notice | None:
    """A row that leads to one is a flagged notice under the row's own title and address."""
    page = notice.page
    if not (page and page.html and page.row_title and notice.given and notice.text):
        return None
    if page.row_title[:8] in page.html or not is_error_page(notice, lexicon):
        return None
    unread = as_unread(notice, lexicon)
    notice.given, notice.page = unread.given, unread.page
    return unread


def with_fields(notice: Notice, meta: Mapping[str, Any]) -> Notice:
    """What a JSON list says wins over the page. A summary only stands in for a page that was not read."""
    if values := Record(meta).row_fields:
        mapped = from_record(Notice, values | {"organizers": values.get("organizers", "").splitlines()})
        for name in _MAPPED:
            setattr(notice, name, getattr(mapped, name))
        if mapped.title and mapped.deadline:
            notice.kind, notice.kind_reason = "contest", "its list gives it a deadline"
        if notice.page and not notice.page.html:
            notice.url = mapped.url or notice.url
            notice.text = notice.text or values.get("summary")
    return notice


def notice_from_fields(url: str, meta: Mapping[str, Any], *, has_failed: bool = False) -> Notice:
    """For a JSON row whose own page tells nothing. Many may lead to one shell, so it keeps the row's address."""
    url = [*earlier_urls(meta), url][0]
    notice = Notice(url, Record(meta).source)
    notice.page = row_page(url, meta)
    notice.page.is_partial = has_failed
    return with_fields(notice, meta)


def notice_from_detail(response: Response, rules: Rules) -> Notice | None:
    """For the reply to a JSON row's detail call. Its text is read as a page, so that its files and pictures are too."""
    record = record_of(response)
    if "detail" not in (values := record.row_fields or {}):
        return None
    data, _ = read_json(response.body, None) or (None, None)
    found, text = read_detail(data, rules.json_fields)
    has_failed = not (found or text or "text" in values)
    notice = notice_from_fields(values["url"], {**record.meta, "row_fields": found | values}, has_failed=has_failed)
    if len(as_text(text)) >= len(values.get("text", "")) and (html := as_html(text)):
        page = notice.page = row_page(values["url"], record.only("row_title", "row_date"))
        page.html = f"<h1>{escape(notice.title or '')}</h1><div id=detail-text>{html}</div>"
        page.rules, notice.text, notice.is_one_page = Rules(body_css="#detail-text"), None, True
    return notice
