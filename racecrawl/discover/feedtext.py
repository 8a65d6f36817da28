"""From a feed's bytes, as they are really served, to XML that a parser reads without loss."""

import re
import zlib
from html import escape, unescape
from html.entities import html5

from w3lib.encoding import http_content_type_encoding, resolve_encoding

LARGEST = 50 * 1024 * 1024  # the sitemap protocol's own limit

_HEAD = 8192
# `document` is the root of Baidu's news feeds.
_LANDMARK = re.compile(
    rb"<(?:!--.*?(?:-->|\Z)|(?P<page>!doctype\s+html|html|head|body|title|div|p)\b"
    rb"|(?P<root>(?:\w+:)?(?:rss|RDF|feed|urlset|sitemapindex)(?=[\s>])|document>\s*<webSite))",
    re.I | re.S,
)
_DECLARED = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w-]+)""")
_CDATA = r"<!\[CDATA\[.*?(?:\]\]>|\Z)"
# Prose holds raw HTML, whose unclosed tags would swallow the elements after it.
_FAULT = re.compile(
    rf"{_CDATA}|<!--.*?(?:-->|\Z)"
    r"|<(?P<name>title|description|summary|content(?::encoded)?|text)(?:\s[^<>]*+)?(?<!/)>"
    rf"(?P<prose>(?:[^<]++|{_CDATA}|<(?!/(?:(?P=name)|item|entry)\s*>))*+)(?:</(?P=name)\s*>)?"
    r"|&(?P<entity>#?\w{1,32};)?|<(?![A-Za-z_/?])",
    re.I | re.S,
)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MARKUP = re.compile(r"<!\[CDATA\[|\]\]>|</?(?:a|b|i|u|p|em|br|div|img|font|span|strong|su[bp])\b[^<>]*>", re.I)
_ENTITY = re.compile(r"&(#?\w{1,32};)")


def unpack(body: bytes) -> tuple[bytes, bool]:
    """Without gzip and UTF-16, and whether that is all of it."""
    is_whole = True
    if body.startswith(b"\x1f\x8b"):
        stream = zlib.decompressobj(wbits=31)
        try:
            body, is_whole = stream.decompress(body, LARGEST), stream.eof
        except zlib.error:
            return b"", False
    if body.startswith((b"\xff\xfe", b"\xfe\xff")):
        body = body.decode("utf-16", "replace").encode()
    return body, is_whole


def find_root(body: bytes) -> int | None:
    """Past whatever a server has put before it, such as PHP's warnings. None for a page, or JSON."""
    for found in _LANDMARK.finditer(body, 0, _HEAD):
        if found["page"]:
            break
        if found["root"]:
            return None if body[:_HEAD].lstrip().startswith((b"{", b"[")) else found.start()
    return None


def decode(body: bytes, start: int, content_type: str | None) -> tuple[str, str]:
    """The text from `start` on, and its encoding. Labels are often wrong, and only UTF-8 proves itself."""
    text = body[start:].decode("utf-8", "replace")
    broken = text.count("\ufffd")  # a few are summaries that were cut within a character
    if not broken or 5 * broken < len(text) - len(text.encode("ascii", "ignore")):
        return text, "utf-8"
    declared = _DECLARED.search(body, 0, start)
    labels = (declared and resolve_encoding(declared[1].decode()), http_content_type_encoding(content_type))
    encoding = next((label for label in labels if label and not label.startswith("utf")), "gb18030")
    try:
        return body[start:].decode(encoding, "replace"), encoding
    except (LookupError, UnicodeError):  # a codec that is not for text
        return text, "utf-8"


def repair(text: str) -> str:
    """After one unknown entity or bare `&`, libxml2 would drop every later `&amp;`."""
    return _CONTROL.sub("", _FAULT.sub(_repaired, text))


def _repaired(fault: re.Match[str]) -> str:
    if fault["name"]:
        return f"<title>{escape(_plain(fault['prose']))}</title>" if fault["name"].lower() == "title" else ""
    if fault["entity"]:
        return escape(_character(fault[0]))
    return escape(fault[0]) if len(fault[0]) == 1 else fault[0]


def _character(entity: str) -> str:
    """`unescape` alone would also read the `&reg` of `&region;`."""
    return unescape(entity) if entity[1] == "#" else html5.get(entity[1:], entity)


def _plain(title: str) -> str:
    """Titles come as HTML, and escaped once or twice."""
    for _ in range(2):
        title = _ENTITY.sub(lambda entity: _character(entity[0]), title)
    return _MARKUP.sub("", title)
