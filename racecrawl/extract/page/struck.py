"""Struck-out text. It stays in the article, between `~~`, so that a reader sees which date was replaced."""

import re

from selectolax.lexbor import LexborHTMLParser

# Control characters, which `markup.parse` has taken out of the page itself.
OPEN, CLOSE = "\x01", "\x02"

_STRUCK = "del, s, strike, [style*=line-through i], .strike, .strikethrough, .line-through"
_CLASS = re.compile(r"\s*[a-z]*\.[a-zA-Z][\w-]{0,60}\s*", re.ASCII)
_GAP = re.compile(rf"{CLOSE}(\s*){OPEN}")
_MAX_CLASSES = 20


def mark_struck(tree: LexborHTMLParser, selector: str | None = None) -> None:
    """Marks each piece of text, since the element may span lines or lie inside another that is struck."""
    seen: set[int] = set()
    for element in tree.css(selector or struck_selector(tree)):
        if element.mem_id not in seen:
            for node in list(element.traverse(include_text=True)):
                seen.add(node.mem_id)
                if node.is_text_node and (node.text_content or "").strip():
                    node.insert_before(OPEN)
                    node.insert_after(CLOSE)


def struck_selector(tree: LexborHTMLParser) -> str:
    sheets = (sheet for style in tree.tags("style") if "line-through" in (sheet := style.text()))
    rules = (rule.partition("{") for sheet in sheets for rule in sheet.split("}") if "line-through" in rule)
    classes = [each.strip() for selectors, _, _ in rules for each in selectors.split(",") if _CLASS.fullmatch(each)]
    return ", ".join([_STRUCK, *classes[:_MAX_CLASSES]])


def as_text(marked: str) -> str:
    return _GAP.sub(r"\1", marked).replace(OPEN, "~~").replace(CLOSE, "~~")


def as_html(marked: str) -> str:
    return marked.replace(OPEN, "<s>").replace(CLOSE, "</s>")
