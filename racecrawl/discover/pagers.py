"""A list's pager: which link leads on, and which merely jump about."""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser

from racecrawl.discover.anchors import Anchor
from racecrawl.extract.markup import text_of
from racecrawl.scope.urls import is_http, resolve

_NEXT = re.compile(
    r"[\W_]*(?:[下后後]一?[页頁]|next(?: page)?|older(?: posts| entries| news)?|(?:load|加载)? ?more posts)[\W_]*"
)
_PREVIOUS = re.compile(r"[\W_]*(?:[上前]一?[页頁]|prev(?:ious)?(?: page)?|newer(?: posts| entries| news)?)[\W_]*")
_ENDS = re.compile(r"[\W_]*(?:最?[尾末后後]一?[页頁]|第一[页頁]|first(?: page)?|last(?: page)?)[\W_]*|[<>«»‹›|]{1,3}")
LAST = re.compile(r"[\W_]*(?:[尾末][页頁]|最[后後]一?[页頁]|last(?: page)?)[\W_]*", re.I)
_NUMBER = re.compile(r"[\[第.… ]*(\d{1,5})[\]页頁.… ]*")
_ANY_LABEL = re.compile("|".join(each.pattern for each in (_NEXT, _PREVIOUS, _ENDS, _NUMBER)))
_FIRST_OR_HOME = ("首页", "首頁")
_NEIGHBOURS = re.compile(r"[上下]一?[页頁]")
_CURRENT = re.compile(r"\b(?:active|current|cur|on|thisclass|selected)\b")
_ARROWS = (">", "›", "→", "»", ">>")


@dataclass
class Pager:
    next: str | None = None
    links: set[str] = field(default_factory=set)
    is_later_page: bool = False
    form: str | None = None  # the body, if the next page is a POST
    counts_from: int | None = None


def is_pager_label(text: str) -> bool:
    return len(text) <= 16 and bool(_ANY_LABEL.fullmatch(text.lower()))


def find_pager(tree: LexborHTMLParser, anchors: list[Anchor], url: str) -> Pager:
    pager = Pager()
    numbered: dict[int, Anchor] = {}
    arrows: dict[str, str] = {}
    for anchor in anchors:
        if len(anchor.text) > 16 or not anchor.url or not is_http(anchor.url):
            continue
        label = (anchor.text or anchor.title).lower()
        if not label or label in _ARROWS:
            attributes = anchor.node.attributes
            hints = f"{attributes.get('class')} {attributes.get('rel')}".lower().split()
            picture = anchor.node.css_first("img[alt]")
            label = label or (picture and picture.attributes["alt"]) or ""
            label = attributes.get("aria-label") or anchor.title or ("next" if "next" in hints else label)
            label = label.lower() if _NEXT.fullmatch(label.lower()) else anchor.text
        if not _ANY_LABEL.fullmatch(label) and label not in _FIRST_OR_HOME:  # most links, at one test
            continue
        if _NEXT.fullmatch(label):
            if not pager.next and (anchor.url != url or anchor.form):
                pager.next, pager.form = anchor.url, anchor.form
        elif _PREVIOUS.fullmatch(label):
            pager.is_later_page |= anchor.url != url or bool(anchor.form)
        elif number := _NUMBER.fullmatch(label):
            if not 1990 < int(number[1]) < 2100:  # archives are linked by year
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
        pager.is_later_page = current > 1
        if not pager.next and (following := numbered.get(current + 1)):
            pager.next, pager.form = following.url, following.form
    if not pager.next and (link := tree.css_first("link[rel=next][href]")):
        pager.next = resolve(url, link.attributes["href"] or "")
    if not pager.next and numbered and not current:
        pager.next = next((arrows[each] for each in _ARROWS if arrows.get(each, url) != url), None)
    return pager


def _current_number(numbered: dict[int, Anchor], url: str) -> int | None:
    """The page's own number: linked to itself, marked, or standing unlinked among the others."""
    for number, anchor in numbered.items():
        marks = [node.attributes.get("class") or "" for node in (anchor.node, anchor.node.parent) if node]
        if (anchor.url == url and not anchor.form) or any(map(_CURRENT.search, marks)):
            return number
    node = next(iter(numbered.values())).node if numbered else None
    for _ in range(3):
        node = node.parent if node else None
        if node is None or len(text := text_of(node, " ")) > 300:
            break
        shown = {int(word) for word in re.findall(r"(?<!\S)\[?(\d{1,5})\]?(?!\S)", text)} - numbered.keys()
        if beside := [each for each in shown if each - 1 in numbered or each + 1 in numbered]:
            return min(beside)
    return None
