"""What a list says of itself: which page this is, of how many, and whether another follows.

A wrong promise is a false alarm, so numbers count only where they stand among a pager's words, outside the rows.
"""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from racecrawl.discover.anchors import Anchor
from racecrawl.discover.labels import LAST, LOAD_MORE, NEXT, NUMBER, label_of
from racecrawl.discover.pagers import Pager, is_current
from racecrawl.discover.survey import Survey
from racecrawl.extract.markup import squeeze, text_of
from racecrawl.extract.patterns import guarded

_N = r"(?<![\d,])(\d{1,3}(?:,\d{3})+|\d{1,8})(?!\d)"
_IN_ALL = r"(?:[总總]?共[有计計]?|[总總合][计計]) ?[:：]? ?"
_PAGE, _ROWS = "[页頁]", "(?:[条條篇项項笔筆则]|个?记录|個?記錄|个(?:文章|主题|结果))"
_FRACTION = r"(?<![\d/.-])([1-9]\d{0,4}) ?页? ?/ ?([1-9]\d{0,4})(?![\d/.-]| ?[条條])"
_PAGE_COUNT = re.compile(
    rf"(?:{_IN_ALL}|分为? ?){_N} ?{_PAGE}|{_PAGE}[数數] ?[:：] ?{_N}(?! ?/)|page \d+ of {_N}", re.I
)
_PAGE_NUMBER = re.compile(
    rf"[当當目]前(?:{_PAGE}面?)?[是为為:： ]*第? ?{_N}|第 ?{_N} ?{_PAGE} ?[/,，]? ?{_IN_ALL}|page {_N} of \d", re.I
)
_ROW_COUNT = re.compile(
    rf"(?:{_IN_ALL}|共 ?\d+ ?{_PAGE}[ /,，]*){_N} ?{_ROWS}"
    rf"|(?:(?<!{_PAGE})[总總](?:记录|記錄|[条條])?[数數]|记录数|总记录) ?[:：]? ?{_N}"
    rf"|\d of {_N} (?:results|entries|items)",
    re.I,
)
_POSITION = re.compile(_FRACTION)
_WORDS = (
    rf"[上下前后後]一?{_PAGE}|[尾末每]{_PAGE}|{_PAGE}[次码碼]|[转轉]到|跳转|当前第|当前页"
    rf"|{_IN_ALL}\d+ ?(?:{_PAGE}|[条條] ?(?:记录|記錄))"
    rf"|[条條] \d+ ?/ ?\d|\d ?/ ?\d+ ?{_PAGE}|page \d+ of \d|\d of [\d,]+ (?:results|entries|items)"
)
_WORD = re.compile(guarded(_WORDS), re.I)
_REACH = 45  # characters from a pager's word
_DIGITS = re.compile(r"(\d{1,9})")
_WIDGETS = "[class]:is([class*=pagina i], [class*=pager i], [class*=paging i], [class*=laypage], .pages, .page)"
_BUTTONS = "button, input[type=button i], :is(div, span, p, li):is([class*=more i], [id*=more i], [class*=next i])"
_REAL_LINK = "a[href]:not([href=''], [href^='#'], [href^=javascript i])"
_OFF = re.compile(r"disab|unclick|noclick|inactive|\bhid(?:e|den)\b|_d\b|display: ?none", re.I)
_SLIDES = re.compile(r"swiper|slick|slide|carousel|owl-|banner|focus|calendar", re.I)
_DOES_SOMETHING = re.compile(r"(?<![\w$])(?!void|alert|return)[\w$]+ ?\(|location")
_MAX_CONTROLS = 400


def read_promises(
    found: Survey, tree: LexborHTMLParser, anchors: list[Anchor], pager: Pager, rows: list[LexborNode]
) -> None:
    widgets = [each for each in tree.css(_WIDGETS)[:_MAX_CONTROLS] if _is_widget(each)]
    said = " | ".join([*_near_words(_text_outside(tree, rows)), *(text_of(each, " ") for each in widgets)])
    shown, marked = _numbers_in(widgets)
    position = next(((int(a), int(b)) for a, b in _POSITION.findall(said) if int(a) <= int(b)), (None, None))
    number = pager.number or position[0] or _first(_PAGE_NUMBER, said) or marked
    if not number and pager.next and not pager.is_later_page:
        number = 1
    stated = _first(_PAGE_COUNT, said) or position[1] or pager.count
    highest = max(_last_number(anchors, pager, number), pager.highest, *shown if marked else (), 0)
    found.page_number = number or (1 if stated == 1 else None)
    found.page_count = stated or (highest if highest >= (number or 1) + bool(pager.next) else None)
    found.row_count = _first(_ROW_COUNT, said) or pager.row_count
    found.is_next_guessed = pager.is_guessed
    if found.page_count and found.page_number and (stated or found.page_number < found.page_count):
        found.has_more = found.page_number < found.page_count
    elif found.row_count and found.row_count <= len(found.rows):
        found.has_more = False
    elif pager.next:
        found.has_more = not pager.leads_back
    else:
        is_first_of_many = (stated or 0) > 1 and not pager.is_later_page and not pager.links
        is_highest = bool(number and number == highest)
        found.has_more = is_first_of_many or (not is_highest and _has_live_control(tree, anchors))


def _first(pattern: re.Pattern[str], text: str) -> int | None:
    match = pattern.search(text)
    return int(match[match.lastindex or 0].replace(",", "")) or None if match else None


def _text_outside(tree: LexborHTMLParser, rows: list[LexborNode]) -> str:
    inside, above = {each.mem_id for each in rows}, set()
    for row in rows:
        node = row.parent
        while node and node.mem_id not in above:
            above.add(node.mem_id)
            node = node.parent
    parts, waiting = [], [tree.body] if tree.body else []
    while waiting:
        node = waiting.pop()
        if node.mem_id in inside:
            parts.append("|")
        elif node.mem_id in above:
            waiting += reversed(list(node.iter(include_text=True)))
        elif node.is_element_node or node.is_text_node:
            parts.append(node.text(separator=" "))
    return squeeze(" ".join(parts))


def _near_words(text: str) -> Iterator[str]:
    """The stretches around a pager's words, cut at spaces so that no number is cut short."""
    spans: list[list[int]] = []
    for word in _WORD.finditer(text):
        start, end = text.rfind(" ", 0, max(word.start() - _REACH, 0)) + 1, text.find(" ", word.end() + _REACH)
        if not spans or start > spans[-1][1]:
            spans.append([start, start])
        spans[-1][1] = len(text) if end < 0 else end
        if len(spans) > _MAX_CONTROLS or end < 0:
            break
    return (text[start:end] for start, end in spans)


def _is_widget(node: LexborNode) -> bool:
    """Not a whole page of that class, nor the dots under a slide show."""
    return len(text_of(node, " ")) < 200 and not _is_marked(node, _SLIDES, 3)


def _numbers_in(widgets: list[LexborNode]) -> tuple[set[int], int | None]:
    """The numbers of a pager that a script has drawn, which are no links, and the one that is marked."""
    shown, marked = set(), None
    for node in (each for widget in widgets for each in widget.css("a, li, button, [class*=cur]")):
        if (number := NUMBER.fullmatch(text_of(node))) and not 1990 < int(number[1]) < 2100:
            shown.add(int(number[1]))
            marked = marked or (int(number[1]) if is_current(node) else None)
    is_run = marked and (len(shown) == 1 or {marked - 1, marked + 1} & shown)  # unlike sizes: 10, 20, 50
    return shown, marked if is_run else None


def _last_number(anchors: list[Anchor], pager: Pager, number: int | None) -> int:
    """From the one number by which the links to the next and the last page differ."""
    ends = [next((each for each in anchors if label.fullmatch(each.text)), None) for label in (NEXT, LAST)]
    following, last = (_DIGITS.split((each.script or each.url or "") if each else "") for each in ends)
    if not number or not pager.next or len(following) < 2 or following[::2] != last[::2]:
        return 0
    differing = [(int(a), int(b)) for a, b in zip(following[1::2], last[1::2], strict=True) if a != b]
    if len(differing) != 1:
        return 0
    [(step, end)] = differing
    counts_pages = step in (number, number + 1) if end > step else end == 1  # some count down to 1
    return number + 1 + abs(end - step) if counts_pages else 0


def _has_live_control(tree: LexborHTMLParser, anchors: list[Anchor]) -> bool:
    """A last page often keeps its "next" as a link to nowhere, so that must show that it does something."""
    nodes = [each.node for each in anchors if not each.url and len(each.text) <= 16] + tree.css(_BUTTONS)
    for node in nodes[-_MAX_CONTROLS:]:
        label, attributes = label_of(node), node.attributes
        is_more = LOAD_MORE.fullmatch(label)
        if not (is_more or NEXT.fullmatch(label)) or _is_marked(node, _OFF, 2) or _is_marked(node, _SLIDES, 3):
            continue
        if node.css_first(_REAL_LINK):
            continue
        script = f"{attributes.get('onclick') or ''} {attributes.get('href') or ''}"
        is_worded = bool(re.search(r"\w", text_of(node) or attributes.get("value") or ""))
        is_bound = node.tag in ("button", "input") or any("page" in name for name in attributes)
        in_pager = is_worded or _is_marked(node, re.compile("pag", re.I), 3)
        if is_more or (in_pager and (is_bound or _DOES_SOMETHING.search(script))):
            return True
    return False


def _is_marked(node: LexborNode | None, marks: re.Pattern[str], levels: int) -> bool:
    for _ in range(levels):
        if node is None:
            break
        attributes = node.attributes
        flags = [name for name in ("disabled", "hidden", "aria-disabled") if attributes.get(name, "false") != "false"]
        if marks.search(" ".join([*flags, *(attributes.get(name) or "" for name in ("class", "id", "style"))])):
            return True
        node = node.parent
    return False
