"""What a page says of itself in its title, meta tags and schema.org data."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from html import unescape

from selectolax.lexbor import LexborHTMLParser

from racecrawl.extract.dates import find_full_date
from racecrawl.extract.markup import text_of

_TITLES = ("articletitle", "og:title", "twitter:title", "headline", "dc.title")
_DATES = (
    "pubdate", "article:published_time", "datepublished", "publishdate", "publish_date", "og:published_time",
    "og:release_date", "dc.date.issued", "dcterms.issued", "firstpublishedtime", "dateupdate",
)  # fmt: skip
_WANTED = {*_TITLES, *_DATES, "og:site_name", "sitename"}
# Patterns, because much of the JSON-LD on the web is not valid JSON.
_LD_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_LD_ARTICLE = re.compile(r'"@type"\s*:\s*\[?\s*"\w*(?:Article|Posting)"')
_WECHAT_TIME = re.compile(r'\bct\s*=\s*"(\d{10})"')
_CHINA = timedelta(hours=8)


@dataclass
class Metadata:
    window_title: str
    titles: list[str]  # stated to be the article's
    site_name: str
    published: date | None


def read_metadata(tree: LexborHTMLParser) -> Metadata:
    tags: dict[str, str] = {}
    for attributes in (node.attributes for node in tree.tags("meta")):
        name = (attributes.get("property") or attributes.get("name") or attributes.get("itemprop") or "").lower()
        if name in _WANTED and "content" in attributes:
            tags.setdefault(name, " ".join(unescape(attributes["content"] or "").split())[:500])
    dates = [tags.get(name, "") for name in _DATES]
    for script in tree.css('script[type="application/ld+json"]') if b'"datePublished"' in tree.raw_html else ():
        if _LD_ARTICLE.search(data := script.text()):
            dates += _LD_DATE.findall(data)[:1]
    if marked := tree.css_first("[itemprop=datePublished], time[pubdate], time.published, abbr.published"):
        dates.append(marked.attributes.get("datetime") or marked.attributes.get("title") or text_of(marked)[:80])
    published = next(filter(None, map(find_full_date, filter(None, dates))), None)
    if not published and b"js_content" in tree.raw_html and tree.css_first("#js_content"):
        stamps = (_WECHAT_TIME.search(script.text()) for script in tree.css("script"))
        if stamp := next(filter(None, stamps), None):
            published = (datetime.fromtimestamp(int(stamp[1]), UTC) + _CHINA).date()
    title = tree.css_first("title")
    return Metadata(
        text_of(title)[:500] if title else "",
        [tags[name] for name in _TITLES if tags.get(name)],
        tags.get("og:site_name") or tags.get("sitename") or "",
        published,
    )
