"""Which links can head a row, and the title that each gives it."""

import re
from dataclasses import replace

from selectolax.lexbor import LexborNode

from racecrawl.discover.anchors import Anchor, Openings
from racecrawl.discover.rowdates import row_date
from racecrawl.extract.markup import text_of, weight

TITLE_WEIGHT = 15  # five Chinese characters, or about three words

_HEADINGS = "h1, h2, h3, h4, h5, h6"
_DAY = r"[\[(（]?(?:20\d\d[-/.]\d\d?[-/.]\d\d?|\d\d[-/.]\d\d[-/.](?:20)?\d\d)[\])）]?"
_DECORATION = re.compile(rf"^[·•▪■>»\s]*(?:{_DAY}\s*)?|\s*{_DAY}$")
_READ_ON = re.compile(
    r"\W*(?:(?:点击)?(?:查看|阅读|了解)(?:详情|全文)|详情|详细|(?:(?:view|see|more) )?details|(?:read|learn) more)\W*",
    re.I,
)
_BARE_ADDRESS = re.compile(r"(?:https?://|www\.|[a-z\d-]+\.[a-z.]+/)[!-~…]*")
_LABEL_LINK = re.compile(r"\b(?:author|tag|category)\b")
_YEAR = re.compile(r"20\d\d|\d\d[-/.]\d\d[-/.]\d")
_WORD_BEFORE = re.compile(r"(?:\b[a-z]+|[见看阅问击录考和与及的在由])\s*$")
_WORD_AFTER = re.compile(r"\s*(?:[，。；]|\.(?!\.)|(?!by |on |posted )[a-z]+ [a-z])")


def as_row_link(anchor: Anchor, openings: Openings) -> Anchor | None:
    """None for what heads no row: a menu's word, a byline, a link within a sentence."""
    if len(anchor.text) < 20 and _READ_ON.fullmatch(anchor.text):
        heading = _heading_of(anchor)
        return replace(anchor, text=heading, title="", is_teaser=True) if heading else None
    if not (weight(anchor.text) >= TITLE_WEIGHT or _has_whole_title(anchor) or _is_alone_with_date(anchor, openings)):
        return None
    is_label = _LABEL_LINK.search(anchor.node.attributes.get("rel") or "")
    return None if is_label or _BARE_ADDRESS.fullmatch(anchor.text) or _is_in_sentence(anchor.node) else anchor


def _heading_of(anchor: Anchor) -> str | None:
    """The heading that a "read more" link stands under, unless it is a link itself."""
    node: LexborNode | None = anchor.node
    for _ in range(16):
        if node is None or node.tag in ("body", "li", "article"):
            break
        if not (before := node.prev):
            node = node.parent
            continue
        node = before
        if node.is_element_node and (heading := node.css_first(_HEADINGS)):
            return None if heading.css_first("a[href]") or heading.tag == "h1" else text_of(heading)
    return None


def _is_alone_with_date(anchor: Anchor, openings: Openings) -> bool:
    node = anchor.node.parent
    for _ in range(3):
        if node is None or not anchor.text:
            break
        if node.tag in ("li", "tr"):
            beside = openings.of(node).replace(anchor.text, " ", 1)
            return len(beside) < 30 and bool(_YEAR.search(beside) and row_date(beside))
        node = node.parent
    return False


def _is_in_sentence(link: LexborNode) -> bool:
    before, after = (node.text() if node and node.is_text_node else "" for node in (link.prev, link.next))
    return bool(_WORD_BEFORE.search(before[-20:]) or _WORD_AFTER.match(after[:40]))


def _has_whole_title(anchor: Anchor) -> bool:
    """The title attribute is whole where the text is cut short. Elsewhere it is a hint, such as "click to open"."""
    return weight(anchor.title) >= TITLE_WEIGHT and (anchor.title[:4] in anchor.text or not anchor.text)


def title_of(anchor: Anchor) -> str:
    """A card's link also holds its date and summary."""
    if _has_whole_title(anchor):
        return " ".join(anchor.title.split())
    heading = anchor.node.css_first(f"{_HEADINGS}, [class*=tit], [class*=name]")
    text = text_of(heading) if heading else ""
    if weight(text) < TITLE_WEIGHT:
        parts = [text_of(child) for child in anchor.node.iter() if child.tag in ("p", "div", "span")]
        titles = [part for part in parts if weight(part) >= TITLE_WEIGHT and not part[-2:].isdigit()]
        text = titles[0] if titles and len(parts) > 1 else anchor.text or anchor.title
    return _DECORATION.sub("", text[:500])
