"""Finds the article among a page's lines: a known container, or else the block with the most prose."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.page.outline import Block, Line, Outline

MARK = "data-racecrawl-body"

_NEVER_CONTENT = re.compile(
    r"foot(?!ball|note)|copyright|comments?(?![a-z])|disqus|cookie|crumb|(?<![a-z])(?:nav|navbar|navigation|contentinfo)(?![a-z])"
)
_SELDOM_CONTENT = re.compile(
    r"side-?bar|sidenav|menu|related|recommend|share|social|widget|advert|popup|modal|login|subscribe|newsletter|pager|pagination"
    r"|toolbar|topbar|(?<![a-z])(?:ads?|vote|poll|hot|rank|tags|search|aside|links|author|tuijian|xgyd)(?![a-z])"
)
_BESIDE = re.compile(r"(?<!\S)(?:side-?bar|aside|related|recommend\w*|comments|disclaimer|complementary)(?!\S)")
_CONTENT_NAME = re.compile(r"article|content|detail|entry|post|main|text|body")
_PUNCTUATION = re.compile(r"[，。；：、！？]|[.,:!?](?: |$)")
_SHORT = 200
_FOOTER_WEIGHT = 400
_FOOTER_LINES = 5
_FILE_LINK = re.compile(r"\.(?:docx?|pdf|xlsx?|zip|rar)|附件|http", re.I)
# A child that holds this share of its parent's prose is the article, and the rest is trimmings.
_MOST = 0.85


@dataclass
class Body:
    block: Block
    first: int
    stop: int
    is_known: bool


def mark_noise(outline: Outline, headline: int | None, lexicon: Lexicon) -> None:
    """Menus, footers and the like. A wrapper named "has-sidebar" is spared, because it holds most of the page."""
    prose = [0, *accumulate(line.weight - line.linked for line in outline.lines)]
    mark = outline.html.find(MARK)
    marked_until = 0
    for block in outline.blocks:
        names, attributes = block.names, block.attributes
        if block.stop <= marked_until or not (attributes or block.tag in ("nav", "footer", "aside")):
            continue
        if block.stop == block.first or block.tag == "body" or block.start <= mark < block.end:
            continue
        if headline is not None and block.first <= headline < block.stop and block.tag not in ("nav", "footer"):
            continue
        is_beside, is_never, is_seldom = _read_names(names)
        if headline is not None and (block.tag == "aside" or is_beside):
            # However long, it is not the article if it stands before the headline or after the article's first words.
            limit = 1 if block.stop <= headline or prose[block.first] - prose[headline + 1] > 60 else 0.45
        elif block.tag in ("nav", "footer") or is_never:
            limit = 0.9 if outline.html.find("<h1", block.start, block.end) < 0 else 0.5
            limit = 1 if block.tag == "footer" or names in ("footer", "foot") else limit
        elif block.tag == "aside" or is_seldom or _is_hidden(attributes):
            limit = 0.15 if _CONTENT_NAME.search(names) and "widget" in names else 0.45
        else:
            continue
        if prose[block.stop] - prose[block.first] <= limit * prose[-1]:
            marked_until = block.stop
            drop_block(outline, block)
    _mark_boilerplate(outline.lines, lexicon)


def _is_hidden(attributes: str) -> bool:
    return "display:none" in attributes or "display: none" in attributes or ' hidden=""' in attributes


@lru_cache(maxsize=4096)
def _read_names(names: str) -> tuple[bool, ...]:
    """A site uses the same few class names on every page."""
    return bool(_BESIDE.search(names)), bool(_NEVER_CONTENT.search(names)), bool(_SELDOM_CONTENT.search(names))


def drop_block(outline: Outline, block: Block) -> None:
    for line in outline.lines[block.first : block.stop]:
        line.is_noise = True


def _mark_boilerplate(lines: list[Line], lexicon: Lexicon) -> None:
    disclaimer, address = lexicon.words("page", "disclaimer"), lexicon.words("page", "address")
    for index, line in enumerate(lines):
        if line.is_noise or (line.linked >= line.weight and ":" not in line.text and "：" not in line.text):
            continue
        if line.weight >= _SHORT:
            line.is_noise = bool(disclaimer.match(fold(line.text[:_SHORT])))
            continue
        is_footer, line.is_noise = _read_short_line(line.text, lexicon)
        if is_footer:
            # An address beside the copyright line is the site's, not the notice's.
            group = line.block.parent
            first = group.first if group and group.stop - group.first <= _FOOTER_LINES else index
            for each in lines[first : index + _FOOTER_LINES]:
                each.is_noise |= each.weight < _SHORT and bool(address.match(fold(each.text)))


@lru_cache(maxsize=4096)
def _read_short_line(text: str, lexicon: Lexicon) -> tuple[bool, bool]:
    """Whether it is a footer, and whether it is noise of any kind. A site repeats such lines on every page."""
    folded = fold(text)
    if "。" not in folded and lexicon.words("page", "footer").search(folded):
        return True, True
    disclaimer, boilerplate = lexicon.words("page", "disclaimer"), lexicon.words("page", "boilerplate")
    return False, bool(disclaimer.match(folded) or boilerplate.search(folded))


def _worth(line: Line) -> float:
    if line.is_noise:
        return -0.3 * line.weight
    if line.is_link:
        return -0.6 * line.weight
    prose = line.weight - line.linked
    return prose if prose > 40 and _PUNCTUATION.search(line.text) else 0.4 * prose


def find_body(outline: Outline, headline: int | None) -> Body:
    """`headline` is the line that is surely the headline, if there is one: the article follows it."""
    if marked := [block for block in outline.blocks if MARK in block.attributes]:
        block = max(marked, key=lambda each: (each.attributes.count("chosen"), each.stop - each.first))
        block = marked[0] if "t_f" in block.names else block  # a thread's first post, not its longest reply
        return Body(block, block.first, block.stop, is_known=True)
    worths = list(map(_worth, outline.lines))
    if headline is not None:
        worths[:headline] = [each if each < 0 else 0 for each in worths[:headline]]
    total = [0, *accumulate(worths)]

    def score(block: Block) -> float:
        # What lies far below the headline, past other matter, is less likely its article.
        is_far = headline is not None and block.first > headline + 12
        return (total[block.stop] - total[block.first]) * (0.4 if is_far else 1)

    # A lone paragraph is never the answer while its parent has more: short notices are made of short lines.
    blocks = [each for each in outline.blocks if each.tag not in {"p", "li", "tr", "h1", "h2", "h3"}]
    best = max(reversed(blocks), key=score)
    top = score(best)
    for block in blocks:
        is_inside = best.start < block.start and block.end <= best.end
        holds_most = is_inside and block.stop - block.first > 1 and score(block) >= _MOST * top > 0
        if holds_most and (block.tag in ("article", "main") or _CONTENT_NAME.search(block.names)):
            best = block
    return Body(best, best.first, best.stop, is_known=False)


def widen(outline: Outline, body: Body, headline: int) -> None:
    """An event's own page is a row of sections under its name, and the dates are seldom in the wordiest one."""
    lines = outline.lines
    whole = body.block
    while whole.parent and whole.first > headline:
        whole = whole.parent
    if whole is body.block:
        return
    stop, is_headed = body.stop, False
    for index in range(body.stop, whole.stop):
        line = lines[index]
        if not (line.is_noise or line.is_link):
            is_headed |= line.block.tag in ("h1", "h2", "h3")
            stop = index + 1 if is_headed and line.weight > 40 else stop
    body.block, body.first, body.stop = whole, headline, stop


def drop_link_lists(outline: Outline, body: Body) -> None:
    """Three or more links in a row, inside a body that was only guessed, are a menu or "more news".

    Those with much prose on both sides are the article's own.
    """
    lines = outline.lines[body.first : body.stop]
    prose = [0, *accumulate(0 if line.is_noise or line.is_link else line.weight for line in lines)]
    run: list[Line] = []
    for index, line in enumerate([*lines, None]):
        if line and line.is_link and not _FILE_LINK.search(line.text):
            run.append(line)
        elif line and run and line.weight < 22 and not line.text[:1].isalpha():
            run.append(line)  # a row's date
        else:
            is_amid_prose = min(prose[index], prose[-1] - prose[index]) > _FOOTER_WEIGHT
            if not is_amid_prose and sum(each.is_link for each in run) >= 3:
                for each in run:
                    each.is_noise = True
            run = []


def render_text(lines: list[Line]) -> str:
    """One paragraph, list item or table row a line. A table that only lays out the page keeps its lines."""
    parts: list[str] = []
    previous_cell = None
    for line in lines:
        cell = _data_cell(line.block)
        if cell and previous_cell and cell.parent is previous_cell.parent:
            parts.append(" " if cell is previous_cell else " | ")
        elif parts:
            parts.append("\n")
        parts.append(line.text)
        previous_cell = cell
    return "".join(parts)


def _data_cell(block: Block) -> Block | None:
    for _ in range(4):
        if (row := block.parent) is None:
            break
        if block.tag in {"td", "th"}:
            size = block.stop - block.first
            return block if size < row.stop - row.first <= 30 and size <= 5 else None
        block = row
    return None
