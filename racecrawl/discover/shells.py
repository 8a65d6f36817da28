"""Pages with nothing on them, or nothing until their scripts have run."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from racecrawl.discover.anchors import Anchor
from racecrawl.discover.scripts import Scripts
from racecrawl.extract.markup import parse, weight

_MOUNTS = "#app, #root, #__next, #__nuxt, #q-app, app-root, [ng-view], [ui-view], router-view"
_LOOPS = "[v-for], [ng-repeat], [x-for]"
_FETCHES = re.compile(
    r"fetch(?<!\wfetch)\(|(?:\$|jQuery)\.(?:ajax|getJSON|get|post)\(|axios(?<!\waxios)\b|XMLHttpRequest"
    r"|\.innerHTML\s*\+?=|\)\.load\(\s*['\"]"
)
_LIST_NAME = re.compile(r"list|news|notice|article|result|rows|data|tzgg", re.I)
_NOT_THE_LIST = re.compile(r"nav|menu|search|suggest|link|banner|slide|comment|foot|head|share|file|attach", re.I)
_PAGER_NAME = re.compile(r"pag(?:e|er|es|ing|ination)(?:[-_]?(?:bar|box|div|nav))?\d*(?:\s|$)|fenye", re.I)
_ROW_TEMPLATE = re.compile(
    r"""<(?:script[^<>]{0,200}(?:text/(?:html|x-|template)|tmpl)[^<>]{0,200}|template[^<>]{0,200})>"""
    r"(?:(?!</script|</template).){0,2000}?<a\b",
    re.I | re.S,
)
_WAITING = re.compile(r"(?:数据|内容)?(?:正在)?(?:加载|載入|载入|加載)中?\W*(?:请稍[候后等]\W*)?|loading\W*|", re.I)
_FRAME_PARTS = (
    "a, header, footer, nav, aside, noscript, [class*=foot i], [id*=foot i], [class*=header i], [id*=header i],"
    " [class*=copyright i], [class*=sidebar i], [id*=sidebar i], [class~=bottom], [id=bottom], [class*=menu i]"
)
_SCRIPT = re.compile(r"<script", re.I)
_NOSCRIPT = re.compile(r"<noscript>(.{0,1000}?)</noscript>", re.I | re.S)
_DAY = re.compile(r"\d月\d|20\d\d[-/.]\d\d?[-/.]\d|[A-Z][a-z]{2,8}\d\d?(?:[a-z]{2})?,?20\d\d|\d[A-Z][a-z]{2,8},?20\d\d")
_MAX_HOLDERS = 1000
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


def awaits_rows(tree: LexborHTMLParser, html: str, scripts: Scripts) -> bool:
    """Whether a site's full frame of menus and footers stands around the place where a script will put a list."""
    if not tree.body or not _SCRIPT.search(html):
        return False
    said = _outside_frame(tree.body, {each.mem_id for each in tree.css(_FRAME_PARTS)})
    if weight(said) > _FRAME or _DAY.search(said):
        return False
    empty = [
        (f"{each.attributes.get('id') or ''} {each.attributes.get('class') or ''}".strip(), each.text().strip())
        for each in tree.css(":is(ul, ol, tbody, table, dl, div):is([id], [class])")[:_MAX_HOLDERS]
        if not each.css_first("a, img, iframe, input") and _WAITING.fullmatch(each.text().strip())
    ]
    lists = [(name, text) for name, text in empty if _LIST_NAME.search(name) and not _NOT_THE_LIST.search(name)]
    has_pager = any(_PAGER_NAME.search(name) for name, _ in empty)
    if any(
        not _NOT_THE_LIST.search(each.attributes.get("v-for") or "") and each.css_first("a")
        for each in tree.css(_LOOPS)
    ):
        return True
    if not lists:
        return has_pager and bool(_FETCHES.search(html))
    is_named = any(
        f"#{word}" in scripts.code or f".{word}" in scripts.code for name, _ in lists for word in name.split()
    )
    return (
        has_pager
        or any(text for _, text in lists)
        or (is_named and bool(_FETCHES.search(html)))
        or bool(_ROW_TEMPLATE.search(html))
    )


def _outside_frame(body: LexborNode, frame: set[int]) -> str:
    parts: list[str] = []
    waiting = list(body.iter(include_text=True))
    while waiting and len(parts) < _FRAME:
        node = waiting.pop()
        if node.is_text_node:
            parts += node.text().split()
        elif node.mem_id not in frame:
            waiting += node.iter(include_text=True)
    return "".join(parts)
