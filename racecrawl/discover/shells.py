"""Pages with nothing on them, or nothing until their scripts have run."""

import re

from selectolax.lexbor import LexborHTMLParser

from racecrawl.discover.anchors import Anchor
from racecrawl.extract.markup import parse, weight

_MOUNTS = "#app, #root, #__next, #__nuxt, #q-app, app-root, [ng-view], [ui-view], router-view"
_LOOPS = "[v-for], [ng-repeat], [x-for]"
_FETCHES = re.compile(
    r"fetch(?<!\wfetch)\(|\$\.(?:ajax|getJSON|get|post)\(|axios(?<!\waxios)\b|XMLHttpRequest|\.innerHTML\s*\+?="
)
_SCRIPT = re.compile(r"<script", re.I)
_NOSCRIPT = re.compile(r"<noscript>(.{0,1000}?)</noscript>", re.I | re.S)
_DAY = re.compile(r"\d月\d|20\d\d[-/.]\d\d?[-/.]\d|[A-Z][a-z]{2,8}\d\d?(?:[a-z]{2})?,?20\d\d|\d[A-Z][a-z]{2,8},?20\d\d")
_HEADLINE, _FEW_WORDS, _FRAME = 24, 60, 450  # in `weight`: eight characters, "loading", and a header with a footer


def is_bare(tree: LexborHTMLParser, text: str, anchors: list[Anchor]) -> bool:
    """For a page with no rows and no article. A short notice still has a headline or a date."""
    return (
        is_only_a_frame(text, anchors)
        and not any(weight(each.text().strip()) >= _HEADLINE for each in tree.css("h1, h2"))
        and not _DAY.search(text)
    )


def is_only_a_frame(text: str, anchors: list[Anchor]) -> bool:
    return weight(text) - sum(weight(each.text) for each in anchors) <= _FRAME


def is_shell(tree: LexborHTMLParser, html: str, text: str, anchors: list[Anchor]) -> bool:
    """For a page with no rows and no article. `tree` and `text` are without scripts."""
    if not is_only_a_frame(text, anchors) or not _SCRIPT.search(html):
        return False
    # What stands in <noscript> is an excuse, and no content.
    said = weight(text) - sum(weight("".join(parse(each).text().split())) for each in _NOSCRIPT.findall(html)[:3])
    if tree.css_first(_LOOPS) or any(
        weight(each.text().strip()) < _FEW_WORDS and not each.css_first("img, a[href]") for each in tree.css(_MOUNTS)
    ):
        return True
    if said < _FEW_WORDS and not tree.css_first("img, iframe, frame, embed, object, video, a[href], input"):
        return True
    holders = tree.css("ul, ol, tbody, main, div:is([id*=list i], [class*=list i])") if _FETCHES.search(html) else []
    return any(weight(each.text().strip()) < _FEW_WORDS and not each.css_first("a, img") for each in holders)
