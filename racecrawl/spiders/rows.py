"""Rows that lead to no readable page: to a file, a login wall or WeChat."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError

from racecrawl import pictures
from racecrawl.extract.documents import file_type
from racecrawl.items import Notice, Page
from racecrawl.scope.filters import DOCUMENT_SUFFIXES, is_wechat
from racecrawl.scope.urls import suffix_of
from racecrawl.skips import Skipped

FILE_SUFFIXES = DOCUMENT_SUFFIXES + pictures.SUFFIXES


def is_file(response: Response) -> bool:
    """A document or a picture, if only a broken one. Any file counts where a row with a title links to it."""
    kind = file_type(response.body)
    meta = response.request.meta if response.request else {}
    if meta.get("row_title"):
        return bool(kind) or (suffix_of(response.url) in FILE_SUFFIXES and b"<html" not in response.body[:4096].lower())
    is_word = kind == "docx" and b"word/document.xml" in response.body
    return meta.get("role") != "link" and (kind == "pdf" or is_word)


def row_page(url: str, meta: Mapping[str, Any]) -> Page:
    """A page of which only its row is known so far."""
    row_date = date.fromisoformat(meta["row_date"]) if meta.get("row_date") else None
    return Page(url, "", row_title=meta.get("row_title"), row_date=row_date)


def walled_notice(url: str, meta: Mapping[str, Any], flag: str) -> Notice:
    notice = Notice(url, meta.get("source"))
    notice.page = row_page(url, meta)
    notice.page.obstacle = flag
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
    return walled_notice(meta.get("redirect_urls", [request.url])[0], meta, flag)
