"""Discuz links each thread many ways, and every page to tools, profiles and a copy of the site under `archiver/`."""

import re

from selectolax.lexbor import LexborHTMLParser

from racecrawl.discover.anchors import Anchor
from racecrawl.discover.survey import Row
from racecrawl.extract.dates import find_full_date

_THREAD = re.compile(r"/thread-\d+-(\d+)-\d+\.html|/forum\.php\?mod=viewthread&(?:.*&page=(\d+))?")
_PATH_INFO = re.compile(r"/(?:portal|forum)\.php/(?:[^?]*/)?")
_CAME_FROM = re.compile(r"&extra=[^&]*")
_LIST_PAGE = re.compile(r"(/thread-\d+-\d+)-\d+\.html")
_TOOL = re.compile(
    r"/(?:home|member|misc|search|connect|plugin|api)\.php|/space-(?:uid|username)-|/archiver/(?:$|\?|index\.php)"
    r"|[?&]mod=(?:redirect|post|misc|ajax|rss|comment|portalcp|guide|attachment)\b"
    r"|[?&](?:mobile|authorid|ordertype|action|showoldetails)="
)
_VIEW = re.compile(r"[?&](?:filter|orderby)=")


def is_discuz(html: str) -> bool:
    return "Discuz!" in html or "discuz_uid" in html or 'id="normalthread_' in html


def is_thread(url: str) -> bool:
    """Its later pages hold replies, which are no part of a notice."""
    return bool(_THREAD.search(url))


def tidy_links(anchors: list[Anchor], page_url: str) -> None:
    for anchor in anchors:
        if url := anchor.url:
            thread = _THREAD.search(url)
            is_reply = thread and (thread[1] or thread[2] or "1") != "1"
            is_sorted_copy = _VIEW.search(url) and not _VIEW.search(page_url)
            url = _LIST_PAGE.sub(r"\1-1.html", _CAME_FROM.sub("", _PATH_INFO.sub("/", url)))
            anchor.url = None if is_reply or is_sorted_copy or _TOOL.search(url) or _TOOL.search(anchor.url) else url


def thread_rows(tree: LexborHTMLParser, anchors: list[Anchor]) -> list[Row]:
    """With the day that each thread began. A row also shows its last reply's, which keeps changing."""
    by_node = {each.node.mem_id: each for each in anchors if each.url and is_thread(each.url)}
    rows = []
    for thread in tree.css("tbody:is([id^=normalthread], [id^=stickthread])"):
        if links := [by_node[each.mem_id] for each in thread.css("a") if each.mem_id in by_node]:
            link = max(links, key=lambda each: ("xst" in (each.node.attributes.get("class") or ""), len(each.text)))
            began = thread.css_first("td.by em, td.author em")
            day = find_full_date(began.html or "") if began else None  # "3 days ago" has its date in an attribute
            rows.append(Row(str(link.url), link.text, day))
    return rows
