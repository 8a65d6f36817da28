"""A page's links, each resolved once."""

import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from racecrawl.discover.labels import is_pager_label, label_of
from racecrawl.extract.markup import text_of
from racecrawl.scope.urls import resolve

MAX_LINKS = 20_000

_SCRIPT_URL = re.compile(
    r"""['"]((?:https?://|\.{0,2}/)[^'"\s]+|[\w/.-]+\.(?:s?html?|[jap]sp|aspx|php)[^'"\s]*)['"](?!\s*\+)"""
)
_CLICKED = "a, area, frame, iframe, button, input:is([type=submit i], [type=image i]), [onclick]"
_LINKS = frozenset(("a", "area", "frame", "iframe", "li", "tr", "td", "div"))  # any other counts only in a pager
_NO_TARGET = ("", "#", "#!", "###")
_ROOTED = ("/", "http://", "https://")
# A site's pages share their menus. They share these entries too, as each link is given only the base that it needs.
_resolve = lru_cache(maxsize=8192)(resolve)


@dataclass(slots=True)
class Anchor:
    node: LexborNode
    url: str | None  # None where the link leads nowhere, as on a pager's last page
    text: str
    title: str
    script: str = ""  # what a click runs
    form: str | None = None  # the body, if a click posts a form
    is_teaser: bool = False  # it says "read more", and `text` is the heading above it
    is_guessed: bool = False  # `url` is what such a script usually opens


class Openings:
    """The first words of elements, each read once: thousands of links may share one parent."""

    def __init__(self) -> None:
        self._texts: dict[int, str] = {}

    def of(self, node: LexborNode) -> str:
        if node.mem_id not in self._texts:
            self._texts[node.mem_id] = text_of(node, " ")[:200]
        return self._texts[node.mem_id]


def find_anchors(tree: LexborHTMLParser, base: str, encoding: str) -> list[Anchor]:
    resolved: dict[str, str | None] = {"": None}
    folder = resolve(base, "./") or base
    root = resolve(base, "/") or base
    anchors: list[Anchor] = []
    for node in {each.mem_id: each for each in tree.css(_CLICKED)[: 2 * MAX_LINKS]}.values():
        if len(anchors) == MAX_LINKS:
            break
        attributes, script = node.attributes, ""
        if node.tag in _LINKS:
            href, text = (attributes.get("href") or attributes.get("src") or "").strip(), text_of(node)
        elif is_pager_label(text := label_of(node)) and "disabled" not in attributes:
            href = ""
        else:
            continue
        if href in _NO_TARGET or href[:11].lower() == "javascript:":
            script = f"{attributes.get('onclick') or ''} {unquote(href)}"[:4000]
            in_script = _SCRIPT_URL.search(script)
            href = in_script[1] if in_script else (attributes.get("data-href") or attributes.get("data-url") or "")
        if href not in resolved:
            start = root if href.startswith(_ROOTED) else base if href[0] in "?#" else folder
            resolved[href] = _resolve(start, href, encoding)
        anchors.append(Anchor(node, resolved[href], text, (attributes.get("title") or "").strip(), script))
    return anchors
