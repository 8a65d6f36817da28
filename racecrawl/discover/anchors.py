"""A page's links, each resolved once."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from racecrawl.markup import text_of
from racecrawl.scope.urls import resolve

MAX_LINKS = 20_000

_SCRIPT_URL = re.compile(
    r"""['"]((?:https?://|\.{0,2}/)[^'"\s]+|[\w/.-]+\.(?:s?html?|[jap]sp|aspx|php)[^'"\s]*)['"](?!\s*\+)"""
)
_NO_TARGET = ("", "#", "#!", "###")


@dataclass(slots=True)
class Anchor:
    node: LexborNode
    url: str | None  # None where the link leads nowhere, as on a pager's last page
    text: str
    title: str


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
    anchors = []
    for node in tree.css("a, area, frame, iframe, :is(li, tr, td, div)[onclick]")[:MAX_LINKS]:
        attributes = node.attributes
        href = (attributes.get("href") or attributes.get("src") or "").strip()
        if href in _NO_TARGET or href[:11].lower() == "javascript:":
            in_script = _SCRIPT_URL.search(f"{attributes.get('onclick') or ''} {href}"[:4000])
            href = in_script[1] if in_script else ""
        if href not in resolved:
            resolved[href] = resolve(base, href, encoding)
        anchors.append(Anchor(node, resolved[href], text_of(node), (attributes.get("title") or "").strip()))
    return anchors
