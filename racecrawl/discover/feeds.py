"""RSS, Atom and sitemaps, read as lists."""

import re
from datetime import date, timedelta
from email.utils import parsedate

from lxml import etree

from racecrawl.discover.feedtext import LARGEST, decode, find_root, repair, unpack
from racecrawl.discover.survey import Row, Survey
from racecrawl.extract.dates import find_full_date
from racecrawl.reasons import Reason
from racecrawl.scope.urls import is_http, resolve, split

_DATES = ("published", "pubdate", "date", "issued", "publication_date", "updated", "modified")
_UTC_HOUR = re.compile(r"(\d\d?):\d\d(?::[\d.]+)?\s*(?:Z|GMT|UTC?|(?:GMT|UTC)?[+-]00:?00)(?: \d{4}| \(.*)?$", re.I)
_CHINAS_MIDNIGHT = 16
_URL_LINE = re.compile(rb"(?:\xef\xbb\xbf|\s)*+https?://\S+[ \t]*(?:[\r\n]|$)")
_SITEMAP_NAME = re.compile(r"sitemap[^/]*\.(?:xml|txt)(?:\.gz)?$", re.I)
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"


def read_feed(body: bytes, url: str, content_type: str | None = None) -> Survey | None:
    """None if it is no feed."""
    body, is_whole = unpack(body)
    if _URL_LINE.match(body):
        found = _read_lines(decode(body, 0, content_type)[0], url)
    elif (start := find_root(body)) is not None:
        found = _read_xml(*decode(body, start, content_type), url)
    else:
        return None
    if found and not is_whole:
        found.problem = Reason("feed/cut short", megabytes=LARGEST // 2**20)
    return found


def may_be_packed_feed(url: str) -> bool:
    path = split(url)[3].lower()
    return path.endswith(".gz") and not path.endswith(".tar.gz")


def _read_lines(text: str, url: str) -> Survey | None:
    """A text sitemap."""
    lines = [line for each in text.splitlines() if (line := each.strip("\ufeff \t"))]
    locations = list(filter(is_http, lines))
    if 2 * len(locations) <= len(lines):
        return None
    found = Survey(is_list=True)
    for link in filter(None, (resolve(url, location) for location in locations)):
        _add_location(found, link)
    return found


def _read_xml(text: str, encoding: str, url: str) -> Survey:
    parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False, no_network=True)
    root = etree.fromstring(repair(text).encode(errors="replace"), parser)
    found = Survey(is_list=True)
    for node in () if root is None else root.iter(etree.Element):
        name = _name(node)
        if name in ("item", "entry"):
            if link := _link(node, url, encoding):
                found.rows.append(Row(link, _title(node), _date(node)))
                found.is_declared = True  # a sitemap may name only its own site's pages
        elif name in ("url", "sitemap"):
            location = next((_text(child) for child in node if _name(child) == "loc"), "")
            if location and (link := resolve(url, location, encoding)):
                _add_location(found, link, _date(node) if len(node) > 1 else None, is_sitemap=name == "sitemap")
        elif name == "link" and node.get("rel") == "next" and _name(node.getparent()) in ("feed", "channel"):
            found.next_pages += filter(None, [_resolve(node, node.get("href"), url, encoding)])
    return found


def _add_location(found: Survey, link: str, day: date | None = None, *, is_sitemap: bool = False) -> None:
    """Many an index lists its sitemaps as if they were pages."""
    if is_sitemap or _SITEMAP_NAME.search(split(link)[3]):
        found.next_pages.append(link)
    else:
        found.rows.append(Row(link, None, day))


def _name(node: etree._Element | None) -> str:
    """In any case, and with any prefix, declared or not."""
    return "" if node is None else str(node.tag).rpartition("}")[2].rpartition(":")[2].lower()


def _text(node: etree._Element) -> str:
    return " ".join((node.text or "").split())


def _title(entry: etree._Element) -> str | None:
    """Its own goes before that of its picture or video."""
    titles = sorted((child for child in entry if _name(child) == "title"), key=lambda each: each.prefix != entry.prefix)
    return next(filter(None, map(_text, titles)), None)


def _link(entry: etree._Element, url: str, encoding: str) -> str | None:
    links = [child for child in entry if _name(child) == "link" and child.get("rel", "alternate") == "alternate"]
    for link in sorted(links, key=lambda each: "html" not in each.get("type", "html")):
        if found := _resolve(link, link.get("href") or _text(link), url, encoding):
            return found
    ids = (_text(child) for child in entry if _name(child) in ("guid", "id"))
    return _resolve(entry, next(filter(is_http, ids), None), url, encoding)


def _resolve(node: etree._Element, href: str | None, url: str, encoding: str) -> str | None:
    for each in reversed([node, *node.iterancestors()]):
        if base := each.get(_XML_BASE):
            url = resolve(url, base, encoding) or url
    return resolve(url, href, encoding) if href else None


def _date(entry: etree._Element) -> date | None:
    texts = {_name(node): node for node in reversed(list(entry.iter(etree.Element)))}
    return next(filter(None, (_day(_text(texts[name])[:100]) for name in _DATES if name in texts)), None)


def _day(text: str) -> date | None:
    """A time in GMT says nothing of its site's zone, and is taken to China's. Any other zone is the site's own."""
    try:
        day = find_full_date(text) or (date(*parts[:3]) if (parts := parsedate(text)) else None)
    except (ValueError, OverflowError):
        return None
    if not day or not 1970 < day.year < 2100:  # a missing date, as programs write it
        return None
    hour = _UTC_HOUR.search(text)
    return day + timedelta(1) if hour and int(hour[1]) >= _CHINAS_MIDNIGHT else day
