"""Rows that lead to no readable page: to a file, a login wall, WeChat or the home page."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Any

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError

from racecrawl.crawl.skips import Skipped
from racecrawl.extract import pictures
from racecrawl.extract.documents import file_type
from racecrawl.items import Notice, Page
from racecrawl.scope.filters import DOCUMENT_SUFFIXES, is_wechat
from racecrawl.scope.urls import host_of, identity, split, suffix_of

FILE_SUFFIXES = DOCUMENT_SUFFIXES + pictures.SUFFIXES
_HOME_PATH = re.compile(r"/(?:(?:index|default|main|home|portal)(?:\.[a-z]{2,5})?)?", re.I)
_NAMES_A_PAGE = re.compile(r"[?&](?:\w*id|p)=", re.I)


def is_file(response: Response) -> bool:
    """A document or a picture, if only a broken one. Any file counts where a row with a title links to it."""
    kind = file_type(response.body)
    meta = response.request.meta if response.request else {}
    if meta.get("row_title"):
        return bool(kind) or (suffix_of(response.url) in FILE_SUFFIXES and b"<html" not in response.body[:4096].lower())
    is_word = kind == "docx" and b"word/document.xml" in response.body
    return meta.get("role") != "link" and (kind == "pdf" or is_word)


def earlier_urls(meta: Mapping[str, Any]) -> list[str]:
    """The addresses that redirected to a request's own: by script, then by HTTP or a meta tag."""
    return [*meta.get("earlier_urls", ()), *meta.get("redirect_urls", ())]


def is_same_site(url: str, other: str) -> bool:
    return host_of(url).removeprefix("www.") == host_of(other).removeprefix("www.")


def leads_home(url: str, target: str) -> bool:
    """Whether a redirect goes to the site's own home page. That of another site may be a contest's."""
    return is_same_site(url, target) and _is_home(target) and not _is_home(url)


def _is_home(url: str) -> bool:
    return bool(_HOME_PATH.fullmatch(split(url)[3].partition(";")[0])) and not _NAMES_A_PAGE.search(identity(url))


def row_page(url: str, meta: Mapping[str, Any]) -> Page:
    """A page of which only its row is known so far."""
    row_date = date.fromisoformat(meta["row_date"]) if meta.get("row_date") else None
    return Page(url, "", row_title=meta.get("row_title"), row_date=row_date, earlier_urls=earlier_urls(meta))


def walled_notice(url: str, meta: Mapping[str, Any], flag: str) -> Notice:
    notice = Notice(url, meta.get("source"))
    notice.page = row_page(url, meta)
    notice.page.obstacle = flag
    if first := notice.page.earlier_urls[:1]:  # many rows may lead to one wall
        notice.url, notice.page.url, notice.page.earlier_urls = first[0], first[0], []
    return notice


def notice_of_failed_row(request: Request, error: BaseException) -> Notice | None:
    meta = request.meta
    if not meta.get("row_title") or (isinstance(error, Skipped) and error.reason == "directive"):
        return None
    if wall := meta.get("wall"):
        flag = wall
    elif is_wechat(request.url):
        flag = "wechat"
    elif isinstance(error, HttpError) and error.response.status in (401, 403):
        flag = "login"
    elif isinstance(error, DownloadCancelledError) and suffix_of(request.url) in FILE_SUFFIXES:
        flag = "unreadable"
    else:
        return None
    return walled_notice(request.url, meta, flag)
