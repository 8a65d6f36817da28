"""A page as lines of text within nested blocks.

The parser has already balanced the tags, so its output can be scanned with a pattern. That visits only block
elements, where walking the tree would visit each of Word's thousand spans from Python.
"""

import re
from dataclasses import dataclass
from html import unescape

from selectolax.lexbor import LexborHTMLParser

from racecrawl.extract.markup import squeeze, weight
from racecrawl.extract.page.struck import OPEN, as_text, mark_struck

_BLOCKS = (
    "div|p|li|ul|ol|td|tr|th|table|br|hr|h[1-6]|dl|dd|dt|section|article|main|aside|nav|header|footer|form"
    "|blockquote|pre|figure|figcaption|center|address|caption|details|summary|fieldset|body"
)
_BLOCK_TAG = re.compile(rf"<(/?+)({_BLOCKS})( [^>]*+|)>")
_COMMENT = re.compile(r"<!--[^-]*+(?:-(?!->)[^-]*+)*+-->")
_TAG = re.compile(r"<[^>]*+>")
# An address to write to, or a question that unfolds in place, leads to no other page.
_LINK_START = r'<a [^>]*?href="(?!mailto:|tel:|#[^"][^>]*>[^<]{25})'
_LINK_OPENS = re.compile(_LINK_START)
_LINK = re.compile(rf"{_LINK_START}[^>]*>([^<]*+(?:<(?!/a>)[^<]*+)*+)")
_NAMES = re.compile(r' (?:class|id|role)="([^"]*)"')
_NOT_CONTENT = "script style template svg select textarea button noembed noframes xmp title iframe"


@dataclass(slots=True, eq=False)
class Block:
    tag: str
    attributes: str
    parent: "Block | None"
    first: int  # its lines are first to stop
    start: int  # its markup is start to end
    stop: int = 0
    end: int = 0
    names: str = ""  # its class, id and role


@dataclass(slots=True)
class Line:
    text: str
    weight: int
    linked: int  # the part of its weight that lies in links
    block: Block
    start: int
    end: int
    is_noise: bool = False

    @property
    def is_link(self) -> bool:
        return self.linked > 0.7 * self.weight


@dataclass
class Outline:
    html: str
    blocks: list[Block]  # in document order
    lines: list[Line]

    def markup_of(self, line: Line) -> str:
        return self.html[line.start : line.end]


def outline_of(tree: LexborHTMLParser, struck: str | None = None) -> Outline:
    """Changes the tree."""
    mark_struck(tree, struck)
    tree.strip_tags(_NOT_CONTENT.split())
    html = _COMMENT.sub("", (tree.body.html if tree.body else None) or "<body></body>")
    root = block = Block("", "", None, 0, 0)
    blocks, lines = [root], list[Line]()
    position, in_link = 0, False
    for tag in _BLOCK_TAG.finditer(html):
        start, end = tag.span()
        if start > position and not (markup := html[position:start]).isspace():
            if block.tag == "pre":
                for part in markup.split("\n"):
                    _add_line(lines, part, block, position, in_link)
                    position += len(part) + 1
            else:
                _add_line(lines, markup, block, position, in_link)
            if "<a " in markup or in_link:
                closed = markup.rfind("</a>")
                in_link = bool(_LINK_OPENS.search(markup, closed + 1)) or (in_link and closed < 0)
        position = end
        closes, name, attributes = tag.groups()
        if closes:
            block.stop, block.end = len(lines), position
            block = block.parent or root
        elif name != "br" and name != "hr":
            block = Block(name, attributes, block, len(lines), start)
            if attributes:
                block.names = " ".join(_NAMES.findall(attributes)).lower()[:300]
            blocks.append(block)
    root.stop, root.end = len(lines), len(html)
    return Outline(html, blocks, lines)


def plain_text(markup: str) -> str:
    if "<" in markup:
        markup = _TAG.sub("", markup)
    if OPEN in markup:
        markup = as_text(markup)
    if "&" in markup:
        markup = unescape(markup.replace("&nbsp;", " "))
    return squeeze(markup.replace("\u200b", "").replace("\ufeff", "").replace("\xad", ""))


def _add_line(lines: list[Line], markup: str, block: Block, start: int, in_link: bool) -> None:
    if text := plain_text(markup):
        size = weight(text)
        linked = size if in_link else 0
        if not in_link and "<a " in markup:
            inside = _TAG.sub("", "".join(_LINK.findall(markup)))
            linked = min(weight(" ".join(inside.split())), size)
        lines.append(Line(text, size, linked, block, start, start + len(markup)))
