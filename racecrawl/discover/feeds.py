"""RSS, Atom and sitemaps, read as lists."""

import re
from datetime import date

from lxml import etree
from w3lib.encoding import html_to_unicode

from racecrawl.discover.survey import Row, Survey
from racecrawl.extract.dates import find_full_date
from racecrawl.scope.urls import resolve

_ROOT = re.compile(
    rb"\s*(?:<\?[^>]*>\s*|<!--.*?-->\s*|<!DOCTYPE[^>[]*(?:\[.*?\]\s*)?>\s*)*+<(?:\w+:)?(?:rss|RDF|feed|urlset|sitemapindex)\b",
    re.S,
)
_DATES = ("published", "pubDate", "date", "publication_date")


def read_feed(body: bytes, url: str, content_type: str | None = None) -> Survey | None:
    """None if it is no feed."""
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not _ROOT.match(body[:4096]):
        return None
    # libxml2 would stop at the first character that GB2312 lacks, and knows nothing of the response's header.
    body = html_to_unicode(content_type, body)[1].encode()
    parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False, no_network=True)
    root = etree.fromstring(body, parser)
    found = Survey(is_list=True)
    if root is None:
        return found
    for entry in root.iter("{*}item", "{*}entry"):
        if link := _link(entry, url):
            found.rows.append(Row(link, _text(entry, "title") or None, _date(entry)))
    found.is_declared = bool(found.rows)  # a sitemap may name only its own site's pages
    for entry in root.iterchildren("{*}url", "{*}sitemap"):
        if (location := _text(entry, "loc")) and (link := resolve(url, location)):
            if entry.tag.endswith("sitemap"):
                found.next_pages.append(link)
            else:
                found.rows.append(Row(link, None, _date(entry)))
    following = (each.get("href") for each in root.iterchildren("{*}link") if each.get("rel") == "next")
    found.next_pages += filter(None, (resolve(url, href) for href in following if href))
    return found


def _text(entry: etree._Element, name: str) -> str:
    texts = ("".join(map(str, child.itertext())) for child in entry.iter(f"{{*}}{name}"))
    return " ".join(next(texts, "").split())


def _link(entry: etree._Element, url: str) -> str | None:
    for link in entry.iterchildren("{*}link"):
        if link.get("rel", "alternate") == "alternate" and (href := link.get("href") or link.text):
            return resolve(url, href)
    return resolve(url, guid) if (guid := _text(entry, "guid")).startswith("http") else None


def _date(entry: etree._Element) -> date | None:
    return next(filter(None, (find_full_date(_text(entry, name)) for name in _DATES)), None)
