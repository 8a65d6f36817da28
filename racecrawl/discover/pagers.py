"""A list's pager: which link leads on, and which merely jump about."""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from racecrawl.discover.anchors import Anchor
from racecrawl.discover.labels import ANY_LABEL, ARROWS, ELLIPSES, NEXT, NUMBER, PREVIOUS, is_pager_label, label_of
from racecrawl.extract.markup import text_of
from racecrawl.scope.urls import is_http, resolve

__all__ = ["Pager", "find_pager", "is_current", "is_pager_label"]

_FIRST_OR_HOME = ("首页", "首頁")
_NEIGHBOURS = re.compile(r"[上下]一?[页頁]")
_CURRENT = re.compile(r"\b(?:active|curr?(?:ent)?|on|thisclass|selected)\b")
_COUNTED = re.compile(r"(?<![\d第])(?<!第 )(\d{1,5}) [条條]")
_CALENDAR = re.compile(r"calend|rili", re.I)


@dataclass
class Pager:
    next: str | None = None
    links: set[str] = field(default_factory=set)
    is_later_page: bool = False
    form: str | None = None  # the body, if the next page is a POST
    counts_from: int | None = None
    number: int | None = None  # of this page, from 1
    highest: int = 0  # of the numbered links
    count: int | None = None  # of pages, and of rows, as a script or a drop-down list has them
    row_count: int | None = None
    is_guessed: bool = False
    leads_back: bool = False  # its "next" is this page again, at another address


def find_pager(tree: LexborHTMLParser, anchors: list[Anchor], url: str) -> Pager:
    pager = Pager()
    numbered: dict[int, Anchor] = {}
    arrows: dict[str, str] = {}
    onward = None  # the dots after the numbers, which lead to the next ten
    for anchor in anchors:
        if len(anchor.text) > 16 or not anchor.url or not is_http(anchor.url):
            continue
        label = anchor.text.lower() if anchor.text and anchor.text not in ARROWS else label_of(anchor.node)
        if label in ELLIPSES and numbered:
            onward = anchor
        if not ANY_LABEL.fullmatch(label) and label not in _FIRST_OR_HOME:  # most links, at one test
            continue
        if NEXT.fullmatch(label):
            if not pager.next and (anchor.url != url or anchor.form):
                pager.next, pager.form, pager.is_guessed = anchor.url, anchor.form, anchor.is_guessed
        elif PREVIOUS.fullmatch(label):
            pager.is_later_page |= anchor.url != url or bool(anchor.form)
        elif number := NUMBER.fullmatch(label):
            if not 1990 < int(number[1]) < 2100 and not _is_in_calendar(anchor.node):  # archives link years
                numbered.setdefault(int(number[1]), anchor)
            continue
        elif label in _FIRST_OR_HOME:
            if anchor.node.parent and _NEIGHBOURS.search(text_of(anchor.node.parent)[:60]):
                pager.links.add(anchor.url)
            continue
        arrows.setdefault(label, anchor.url)
        pager.links.add(anchor.url)
    current = _current_number(numbered, url)
    if current:
        pager.links.update(str(anchor.url) for anchor in numbered.values())
        pager.number, pager.highest, pager.is_later_page = current, max(current, *numbered), current > 1
        following = numbered.get(current + 1) or (onward if current == pager.highest else None)
        if not pager.next and following:
            pager.next, pager.form, pager.is_guessed = following.url, following.form, following.is_guessed
    behind = [each for number, each in numbered.items() if current and number <= current]
    behind += [each for each in anchors if each.text in _FIRST_OR_HOME and each.url in pager.links]
    pager.leads_back = any((each.url, each.form) == (pager.next, pager.form) for each in behind)
    if not pager.next and (link := tree.css_first("link[rel=next][href]")):
        pager.next = resolve(url, link.attributes["href"] or "")
    if not pager.next and numbered and not current:
        pager.next = next((arrows[each] for each in ARROWS if arrows.get(each, url) != url), None)
    return pager


def is_current(node: LexborNode) -> bool:
    marks = (each.attributes.get("class") or "" for each in (node, node.parent) if each)
    return "aria-current" in node.attributes or any(map(_CURRENT.search, marks))


def _is_in_calendar(node: LexborNode | None) -> bool:
    for _ in range(5):
        if node := node and node.parent:
            attributes = node.attributes
            if _CALENDAR.search(f"{attributes.get('class')} {attributes.get('id')}"):
                return True
    return False


def _current_number(numbered: dict[int, Anchor], url: str) -> int | None:
    """The page's own number: linked to itself, marked, or standing unlinked among the others."""
    for number, anchor in numbered.items():
        if (anchor.url == url and not anchor.form and not anchor.is_guessed) or is_current(anchor.node):
            return number
    node = next(iter(numbered.values())).node if numbered else None
    for _ in range(3):
        node = node.parent if node else None
        if node is None or len(text := text_of(node, " ")) > 300:
            break
        shown = {int(word) for word in re.findall(r"(?<!\S)\[?(\d{1,5})\]?(?!\S)", text)} - numbered.keys()
        shown -= {int(each) for each in _COUNTED.findall(text)}
        if beside := [each for each in shown if each and (each - 1 in numbered or each + 1 in numbered)]:
            return min(beside)
    return None
