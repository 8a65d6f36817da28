"""A page's links, each resolved once."""

import re
from dataclasses import dataclass
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from racecrawl.extract.markup import text_of
from racecrawl.scope.urls import resolve

MAX_LINKS = 20_000

_SCRIPT_URL = re.compile(
    r"""['"]((?:https?://|\.{0,2}/)[^'"\s]+|[\w/.-]+\.(?:s?html?|[jap]sp|aspx|php)[^'"\s]*)['"](?!\s*\+)"""
)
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
    script: str = ""  # what a click runs, where that names no address
    form: str | None = None  # the body, if a click posts a form
    is_teaser: bool = False  # it says "read more", and `text` is the heading above it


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
    anchors = []
    for node in tree.css("a, area, frame, iframe, [onclick]:is(li, tr, td, div)")[:MAX_LINKS]:
        attributes = node.attributes
        href = (attributes.get("href") or attributes.get("src") or "").strip()
        script = ""
        if href in _NO_TARGET or href[:11].lower() == "javascript:":
            script = f"{attributes.get('onclick') or ''} {href}"[:4000]
            in_script = _SCRIPT_URL.search(script)
            href, script = (in_script[1], "") if in_script else ("", script)
        if href not in resolved:
            start = root if href.startswith(_ROOTED) else base if href[0] in "?#" else folder
            resolved[href] = _resolve(start, href, encoding)
        anchors.append(Anchor(node, resolved[href], text_of(node), (attributes.get("title") or "").strip(), script))
    return anchors
