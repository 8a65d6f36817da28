"""HTML parsed as a browser does, with nesting bounded as a browser bounds it."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from racecrawl.items import InputError
from racecrawl.scope.urls import resolve

MAX_DEPTH = 512
# The parser's time grows with depth for every tag. Below this many tags, that cannot add up to much.
_FEW_TAGS = 6000
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f\ud800-\udfff]")
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)[^<>]*+>")
_NEVER_NEST = frozenset(
    tag
    for group in (
        "area base br col embed hr img input link meta param source track wbr",
        "html head body a p li dt dd tr td th option script style title textarea",
    )
    for tag in group.split()
)


def parse(html: str) -> LexborHTMLParser:
    html = _CONTROL.sub("", html)
    return LexborHTMLParser(_flatten(html) if html.count("<") > _FEW_TAGS else html)


def _flatten(html: str) -> str:
    """Drop the tags that lie too deep, and keep their text."""
    stack: list[str] = []
    open_count: dict[str, int] = {}

    def keep(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        if name in _NEVER_NEST or (tag[0].endswith("/>") and name != "div"):
            return tag[0]
        if not tag[1]:
            stack.append(name)
            open_count[name] = open_count.get(name, 0) + 1
            return tag[0] if len(stack) <= MAX_DEPTH else "<br>" * (name == "div")
        if not open_count.get(name):
            return tag[0]
        while (closed := stack.pop()) != name:
            open_count[closed] -= 1
        open_count[name] -= 1
        return tag[0] if len(stack) < MAX_DEPTH else ""

    return _TAG.sub(keep, html)


def check_selector(selector: str) -> None:
    try:
        LexborHTMLParser("<p>").css(selector)
    except SelectolaxError:
        raise InputError(f"{selector!r} is not a CSS selector.") from None


def base_url(tree: LexborHTMLParser, url: str) -> str:
    base = tree.css_first("base[href]")
    return (base and resolve(url, base.attributes["href"] or "")) or url


def text_of(node: LexborNode, separator: str = "") -> str:
    return " ".join(node.text(separator=separator).split())


def weight(text: str) -> int:
    """How much a text says. A Chinese character says about as much as three letters, and takes three bytes."""
    return len(text.encode())
