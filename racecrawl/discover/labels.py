"""The words on a pager's controls."""

import re

from selectolax.lexbor import LexborNode

from racecrawl.extract.markup import text_of

NEXT = re.compile(
    r"[\W_]*(?:[下后後] ?一? ?[页頁]|next(?: page)?|older(?: posts| entries| news)?|(?:load|加载)? ?more posts)[\W_]*",
    re.I,
)
PREVIOUS = re.compile(r"[\W_]*(?:[上前] ?一? ?[页頁]|prev(?:ious)?(?: page)?|newer(?: posts| entries| news)?)[\W_]*")
ENDS = re.compile(r"[\W_]*(?:最?[尾末后後] ?一?[页頁]|第一[页頁]|first(?: page)?|last(?: page)?)[\W_]*|[<>«»‹›|]{1,3}")
LAST = re.compile(r"[\W_]*(?:[尾末] ?[页頁]|最[后後末]一?[页頁]|last(?: page)?)[\W_]*", re.I)
NUMBER = re.compile(r"[\[第.… ]*(\d{1,5})[\]页頁.… ]*")
LOAD_MORE = re.compile(r"\W*(?:(?:点击|點擊)?(?:加载|加載|載入|载入)更多\w{0,2}|load more(?: \w+)?)\W*", re.I)
ANY_LABEL = re.compile("|".join(each.pattern for each in (NEXT, PREVIOUS, ENDS, NUMBER)))
ARROWS = (">", "›", "→", "»", ">>")
ELLIPSES = ("...", "…", "[...]")

_NAMED_NEXT = re.compile(r"(?:^|[\s_$/-]|btn|page|lnk|lb)next(?:_?page|btn)?(?:$|[\s.])", re.I)


def is_pager_label(text: str) -> bool:
    return len(text) <= 16 and (text in ELLIPSES or bool(ANY_LABEL.fullmatch(text.lower())))


def label_of(node: LexborNode) -> str:
    """In lower case. An arrow, an icon or a picture is "next" if its attributes say so."""
    attributes = node.attributes
    text = text_of(node) or (attributes.get("value") or "" if node.tag == "input" else "")
    if text and text not in ARROWS:
        return text.lower()
    shown = picture.attributes if (picture := node.css_first("img")) else attributes
    names = [attributes.get("aria-label"), attributes.get("title"), shown.get("alt"), shown.get("title")]
    if name := next((each.strip() for each in names if each and is_pager_label(each.strip())), None):
        return name.lower()
    around = node.parent.attributes.get("class") if node.parent and node.parent.tag in ("li", "span") else None
    hints = [*map(attributes.get, ("class", "rel", "id", "name")), shown.get("src"), around]
    return "next" if _NAMED_NEXT.search(" ".join(filter(None, hints))) else text
