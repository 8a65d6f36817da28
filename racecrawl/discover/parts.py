"""The pages of one article. A link must look like a pager's, and its address like the first page's with a number."""

import re
from collections.abc import Iterator

from racecrawl.discover.anchors import Anchor, find_anchors
from racecrawl.discover.discuz import is_thread
from racecrawl.discover.pagers import Pager, find_pager
from racecrawl.extract.markup import base_url, parse
from racecrawl.scope.urls import identity

_NUMBERED = (
    re.compile(r"(?<=[?&])(?:page|pageno|pagenum|pageindex|pn|pg|cpage)=(\d{1,3})(?:&|$)", re.I),
    re.compile(r"[_-](\d{1,3})(?=\.[a-z]+(?:\?|$))"),
    re.compile(r"(?<=/)(?:page/)?(\d{1,2})/?$"),
)
_LABEL = re.compile(r"\W*第?\s*(?:\d{1,3}|首)\s*[页頁]?\W*")
_PAGER_HINT = re.compile(r">[\s\[第]*\d{1,2}[\s\]页頁]*</|[下后後]一?[页頁]|[Nn]ext")


def _unnumbered(url: str) -> Iterator[tuple[str, int]]:
    for pattern in _NUMBERED:
        if match := pattern.search(url):
            yield (url[: match.start()] + url[match.end() :]).rstrip("?&"), int(match[1])


def part_number(first: str, url: str) -> int | None:
    """The number in `url`, if it addresses a later page of the article that begins at `first`."""
    for bare, number in _unnumbered(url):
        if number and identity(bare).rstrip("/") == identity(first).rstrip("/"):
            return number
        # article-7-1.html and article-7-2.html are one article; news-1.html and news-2.html are two.
        has_id = re.search(r"\d\.[a-z]+$", bare) or bare.partition("?")[0] == url.partition("?")[0]
        if number > 1 and has_id and (identity(bare), 1) in [(identity(each), n) for each, n in _unnumbered(first)]:
            return number
    return None


def _pager_links(anchors: list[Anchor], pager: Pager) -> list[str]:
    numbered = [each.url for each in anchors if each.url and len(each.text) < 12 and _LABEL.fullmatch(each.text)]
    return sorted({*numbered, *pager.links, *filter(None, [pager.next])})


def first_part(anchors: list[Anchor], pager: Pager, url: str) -> str | None:
    """Where the article begins, if `url` is a later page of it."""
    if not (readings := [(bare, number) for bare, number in _unnumbered(url) if number]):
        return None
    links = _pager_links(anchors, pager)
    bare, number = readings[0]
    if number == 1:  # ?page=1 is a first page
        return None
    # A home link is no sign, though /news/ and /news/2 look alike.
    homes = {each.url for each in anchors if each.text in ("首页", "首頁")} if url.startswith(bare) else set()
    if first := next((each for each in links if each not in homes and part_number(each, url)), None):
        return first
    is_id = url.startswith(bare) and "?" not in url
    return bare if not is_id and any(part_number(bare, each) == number - 1 > 1 for each in links) else None


def next_part(html: str, url: str, encoding: str, first: str) -> str | None:
    """The page after the one at `url`, in the article that begins at `first`."""
    if not _PAGER_HINT.search(html):
        return None
    tree = parse(html)
    anchors = find_anchors(tree, base_url(tree, url), encoding)
    return next_part_among(anchors, find_pager(tree, anchors, url), url, first)


def next_part_among(anchors: list[Anchor], pager: Pager, url: str, first: str) -> str | None:
    """As `next_part`, for a page whose links are already read."""
    if is_thread(url):
        return None
    current = part_number(first, url) or 0
    later = [(number, link) for link in _pager_links(anchors, pager) if (number := part_number(first, link))]
    # Number 1 is the first page again, except on sites that count from 0 and call it the next.
    later = [(number, link) for number, link in later if number > current and (number > 1 or link == pager.next)]
    return min(later)[1] if later else None
