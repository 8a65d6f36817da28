"""Bytes or text of any kind that we read, as a notice with its blanks still open."""

import re
from collections.abc import Callable
from contextlib import suppress

from w3lib.encoding import html_body_declared_encoding, read_bom, resolve_encoding

from racecrawl.extract.documents import file_type, read_document
from racecrawl.extract.files import notice_from_text
from racecrawl.extract.scans import MOST_PICTURES
from racecrawl.extract.scans.embedded import pictures_in
from racecrawl.extract.scans.engine import is_installed, scan_picture
from racecrawl.items import Document, InputError, Notice, Page, Scan
from racecrawl.reasons import Reason
from racecrawl.scope import text_files

_START = 4096
_TEXT_SUFFIXES = (".txt", ".text", ".md")
_TAG = re.compile(
    r"<(?:!doctype|!--|\?xml|/[a-z]+\d?>|(?:html|head|body|meta|title|div|p|br|h\d|table|a|img)[\s/>])", re.I
)
_MHTML = re.compile(rb"(?:\xef\xbb\xbf)?(?:[\w-]+:.*\n(?:[ \t].*\n)*){0,20}?content-type:\s*multipart/related", re.I)
_MOST_DAMAGED = 0.02  # of a page's characters beyond ASCII; more, and it is not in the encoding that it names


def read_here(data: bytes, url: str | None) -> Document:
    try:
        return read_document(data, url)
    except Exception:  # each parser has errors of its own
        return Document(url, flag="unreadable")


def scan_here(data: bytes) -> list[Scan]:
    """Nothing without the extra `ocr`, or if the file is broken."""
    try:
        return [scan_picture(each) for each in pictures_in(data, MOST_PICTURES)] if is_installed() else []
    except Exception:  # each decoder has errors of its own, and the notice keeps its flag
        return []


def open_notice(
    data: bytes | str,
    url: str | None,
    name: str = "The input",
    suffix: str = "",
    read_file: Callable[[bytes, str | None], Document] = read_here,
) -> Notice:
    """The content tells what it is. A file's `suffix` settles what that leaves open, and `name` is for errors."""
    if isinstance(data, str):
        if _MHTML.match(data[:_START].encode(errors="replace")):
            return _with_page(_saved_page(data.encode(errors="replace"), url, name))
        text = data.encode(errors="replace").decode().lstrip("\ufeff")
        return _with_page(Page(url, text)) if _TAG.search(text) else notice_from_text(text, url)
    if _MHTML.match(data[:_START]):
        return _with_page(_saved_page(data, url, name))
    if file_type(data) or (suffix in (".pdf", ".docx") and b"<" not in data[:_START]):
        return _with_page(Page(url, "", documents=[read_file(data, url)]))
    has_tags = _TAG.search(data.replace(b"\0", b"").decode("latin-1"))  # also in UTF-16
    if suffix not in _TEXT_SUFFIXES and ("htm" in suffix or has_tags):
        return _with_page(page_from_bytes(data, url))
    return notice_from_text(text_files.decode(data, name), url)


def _with_page(page: Page) -> Notice:
    notice = Notice(page.url)
    notice.page = page
    return notice


def page_from_bytes(data: bytes, url: str | None, charset: str | None = None) -> Page:
    """A saved page has lost its headers, and has often been encoded anew under its old `<meta>`."""
    marked, mark = read_bom(data)
    if marked and mark:
        return Page(url, data[len(mark) :].decode(marked, "replace"), marked)
    named = (charset and resolve_encoding(charset)) or html_body_declared_encoding(data)
    named = None if named and named.startswith(("utf-16", "utf-32")) else named  # or its name could not be read
    if data.isascii() and named:
        return Page(url, data.decode(named, "replace"), named)
    for encoding in ("utf-8", named) if named else ("utf-8",):
        text = data.decode(encoding, "replace")
        if text.count("\ufffd") <= _MOST_DAMAGED * (len(text) - len(text.encode("ascii", "ignore"))):
            return Page(url, text, encoding)
    with suppress(InputError):
        return Page(url, text_files.decode(data, ""), named or "utf-8")
    return Page(url, data.decode(named or "cp1252", "replace"), named or "cp1252")


def _saved_page(data: bytes, url: str | None, name: str) -> Page:
    """MHTML: the page is the first part that is HTML, and its frames and pictures follow."""
    from email import message_from_bytes

    for part in message_from_bytes(data.removeprefix(b"\xef\xbb\xbf")).walk():
        if part.get_content_type() == "text/html" and isinstance(body := part.get_payload(decode=True), bytes):
            location = "".join(str(part.get("Content-Location", "")).split())
            own = location if location.startswith(("http://", "https://")) else None
            return page_from_bytes(body, url or own, part.get_content_charset())
    raise InputError(Reason("file/no page", file=name))
