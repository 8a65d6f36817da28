"""HTML parsed as a browser does, with nesting bounded as a browser bounds it."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from racecrawl.scope.urls import resolve

MAX_DEPTH = 512
# The parser's time grows with depth for every tag. Below this many tags, that cannot add up to much.
_FEW_TAGS = 6000
_CONTROL = bytes([*range(0x09), 0x0B, *range(0x0E, 0x20), 0x7F])
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)[^<>]*+>")


def _tags(*groups: str) -> frozenset[str]:
    return frozenset(" ".join(groups).split())


_NEVER_NEST = _tags(
    "area base br col embed hr img input link meta param source track wbr",
    "html head body a p tr td th tbody option script style title textarea",
    "path circle ellipse line polygon polyline rect stop use",
)
_ITEMS = _tags("li dt dd")
_BLOCKS = _ITEMS | _tags(
    "div ul ol dl table section article main aside nav header footer form blockquote pre figure center address",
    "details fieldset h1 h2 h3 h4 h5 h6",
)


def parse(html: str) -> LexborHTMLParser:
    data = html.encode(errors="ignore").translate(None, _CONTROL)  # lone surrogates go too
    return LexborHTMLParser(_flatten(data.decode()) if data.count(b"<") > _FEW_TAGS else data)


def _flatten(html: str) -> str:
    """Drop the tags that lie too deep, and keep their text.

    Inline tags are counted apart, so that a long page's unclosed <font> tags do not cost it its blocks.
    """
    blocks: list[str] = []
    open_count: Counter[str] = Counter()
    inline_depth = 0

    def keep(tag: re.Match[str]) -> str:
        nonlocal inline_depth
        name, closes = tag[2].lower(), tag[1]
        if name in _NEVER_NEST or (closes and not open_count[name]):
            return tag[0]
        if name not in _BLOCKS:
            step = -1 if closes else 1
            open_count[name] += step
            inline_depth += step
            return tag[0] if inline_depth + bool(closes) <= MAX_DEPTH else ""
        if closes:
            while (closed := blocks.pop()) != name:
                open_count[closed] -= 1
            open_count[name] -= 1
            return tag[0] if len(blocks) < MAX_DEPTH else "<br>"
        if not (name in _ITEMS and blocks[-1:] == [name]):  # an item closes the one before it
            blocks.append(name)
            open_count[name] += 1
        return tag[0] if len(blocks) <= MAX_DEPTH else "<br>"

    return _TAG.sub(keep, html)


def base_url(tree: LexborHTMLParser, url: str) -> str:
    base = next((each for each in tree.tags("base") if "href" in each.attributes), None)
    return (base and resolve(url, base.attributes["href"] or "")) or url


def text_of(node: LexborNode, separator: str = "") -> str:
    return squeeze(node.text(separator=separator))


def squeeze(text: str) -> str:
    """With one space between words, and none around them."""
    text = text.strip()
    # Most text is so already. No white space but the space itself counts as printable.
    return text if text.isprintable() and "  " not in text else " ".join(text.split())


def weight(text: str) -> int:
    """How much a text says. A Chinese character says about as much as three letters, and takes three bytes."""
    return len(text.encode(errors="replace"))
