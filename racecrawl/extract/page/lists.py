"""Tells a page that leads to articles from a page that is one."""

import re
from itertools import groupby

from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.page.body import Body
from racecrawl.extract.page.outline import Block, Line, Outline

_DATE = re.compile(r"\d{4} ?[-/.年] ?\d\d?|\b\d\d-\d\d\b|[A-Z][a-z]{2,8}\.? \d\d?, \d{4}|\d [A-Z][a-z]{2,8} \d{4}")
_CUT_SHORT = re.compile(r"(?:\.\.\.|…|read more|continue reading|详[细情]|全文)\W{0,4}$", re.I)
_ARCHIVE_CLASS = re.compile(r"(?<!\S)(?:archive|search-results)(?!\S)")
_ARCHIVE_URL = re.compile(r"/(?:tags?|category|categories|label)/[^/]+/?(?:page/\d+/?)?$")
_ROWS = 3
_SECTION_NAME = 42  # a heading that weighs more is an article's
_CARD_LINES = 8


def _is_headline_link(line: Line) -> bool:
    return line.linked >= 20 and line.linked > 0.45 * line.weight


def _is_stamp(line: Line) -> bool:
    return line.weight < 45 and bool(_DATE.search(line.text))


def find_teasers(outline: Outline) -> list[Block]:
    """Like blocks in a row, each a link to an article with its date or the start of its text."""
    families: dict[Block | None, list[Block]] = {}
    for block in outline.blocks:
        if 2 <= block.stop - block.first <= _CARD_LINES and block.tag in ("div", "li", "article", "dl"):
            families.setdefault(block.parent, []).append(block)
    teasers = []
    for family in families.values():
        if len(family) >= _ROWS:
            for (_, is_teaser), group in groupby(family, lambda each: (each.tag, _is_teaser(outline, each))):
                if is_teaser and len(run := list(group)) >= _ROWS:
                    teasers += run
    return teasers


def _is_teaser(outline: Outline, block: Block) -> bool:
    lines = outline.lines[block.first : block.stop]
    return any(line.is_link and line.linked >= 20 for line in lines[:3]) and any(
        _is_stamp(line) or _CUT_SHORT.search(line.text[-24:]) for line in lines
    )


def is_row_date(outline: Outline, index: int) -> bool:
    """One of a column of dates belongs to its row, and not to the page."""
    lines = outline.lines
    pattern = _row_pattern(lines[index])
    if pattern is None:
        return False
    around = lines[max(index - 12, 0) : index + 13]
    return len({line.block for line in around if _row_pattern(line) == pattern}) >= _ROWS


def _row_pattern(line: Line) -> tuple[str, str, str] | None:
    day = _DATE.search(line.text, 0, 40)
    return (line.block.tag, line.block.names, line.text[: day.start()]) if day else None


def is_list(
    outline: Outline, body: Body, headline: int | None, teasers: list[Block], url: str | None, lexicon: Lexicon
) -> bool:
    """Mainly links: headlines that lead elsewhere outweigh what the page says itself. For pages with no byline."""
    lines = outline.lines
    own = (line.weight - line.linked for line in lines[body.first : body.stop] if not line.is_noise)
    prose = sum(each for each in own if each > 40)
    if prose < 1500 and _calls_itself_archive(outline, url, lexicon):
        return True
    rows = [line for line in lines if not line.is_noise and _is_headline_link(line)]
    if prose < 150:  # with nothing else on the page, dated rows count even where they were taken for a menu
        rows += [line for line in lines if line.is_noise and _is_headline_link(line) and _DATE.search(line.text)]
        pager = lexicon.words("page", "pager")
        if rows and any(line.weight < 120 and pager.search(fold(line.text)) for line in lines):
            return True
    if headline is not None and lines[headline].weight > _SECTION_NAME and not lines[headline].is_link:
        return False
    leads = sum(line.linked for line in rows)
    # A feed below an article may be far longer than the article.
    leads += sum(line.linked for each in teasers for line in lines[each.first : each.stop]) if prose < 400 else 0
    return len(rows) + len(teasers) >= _ROWS and leads > 1.5 * prose


def _calls_itself_archive(outline: Outline, url: str | None, lexicon: Lexicon) -> bool:
    archive = lexicon.words("page", "archive")
    return bool(
        _ARCHIVE_URL.search(url or "")
        or any(_ARCHIVE_CLASS.search(block.names) for block in outline.blocks[:2])
        or any(line.block.tag == "h1" and archive.match(fold(line.text)) for line in outline.lines)
    )
