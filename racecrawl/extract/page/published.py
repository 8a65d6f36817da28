"""The publication date, where the page gives one. None is better than a guess."""

import re
from datetime import date
from itertools import pairwise

from racecrawl.extract.dates import find_full_date
from racecrawl.extract.dates.grammar import find_mentions
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.page.body import Body
from racecrawl.extract.page.headline import is_byline
from racecrawl.extract.page.lists import is_row_date
from racecrawl.extract.page.outline import Line, Outline

_DATE_NAME = re.compile(r"date|time|meta|byline|posted|publish|info|source")
_POST_NAME = re.compile(r"(?:post|entry|article|blog)[-_]?(?:date|meta|time)|date-header|byline|posted|publish")
_DIGIT = re.compile(r"\d|年")
_TABLE_LINES = 30
_IN_URL = re.compile(r"[/t_](20\d\d)[/-]?([01]\d)[/-]?([0-3]\d)(?=[/_-])|/(20\d\d)/([01]?\d)/([0-3]?\d)/")


def visible_date(outline: Outline, body: Body, headline: int | None, lexicon: Lexicon) -> tuple[date, Line] | None:
    """A date line beside the headline, or a labelled one at either end of the body."""
    lines = outline.lines
    top = body.first if headline is None else headline
    if labelled := _date_in_table(lines[max(top - _TABLE_LINES, 0) : top + _TABLE_LINES], lexicon):
        return labelled
    near = [*range(top + (headline is not None), top + 8), *range(top - 1, top - 4, -1)]
    ends = [*range(body.first - 4, body.first + 3), *range(body.stop - 3, body.stop + 8)]
    for index in dict.fromkeys(near + ends):
        if not 0 <= index < len(lines) or index == headline or lines[index].weight > 300:
            continue
        line = lines[index]
        if not _DIGIT.search(line.text):
            continue
        folded = fold(line.text)
        label = lexicon.words("page", "published_label", r"{}[^\d。]{0,30}(?=\d)").search(folded)
        day = find_full_date(folded[label.start() :]) if label and is_byline(line, lexicon) else None
        in_known_body = body.is_known and body.first <= index < body.stop
        if not day and index in near and not in_known_body and not _is_other_date(lines, index, top, lexicon):
            day = _unlabelled_date(outline, line, folded, lexicon)
        if day and not is_row_date(outline, index):
            return day, line
    return None


def _is_other_date(lines: list[Line], index: int, top: int, lexicon: Lexicon) -> bool:
    """The cell, term or subheading before it says what date it is."""
    label = lines[index - 1]
    is_label = index > 0 and index - 1 != top and label.weight < 40 and not label.is_link
    return is_label and bool(lexicon.words("page", "not_published").search(fold(label.text)))


def _date_in_table(lines: list[Line], lexicon: Lexicon) -> tuple[date, Line] | None:
    """A label in one cell and its date in the next, as in the index above a government's document."""
    label = lexicon.words("page", "published_cell", r"{}\W*")
    for name, value in pairwise(lines):
        is_labelled = name.weight < 24 and 7 < value.weight < 45 and label.fullmatch(fold(name.text))
        if is_labelled and (day := find_full_date(value.text)):
            return day, value
    return None


def _unlabelled_date(outline: Outline, line: Line, folded: str, lexicon: Lexicon) -> date | None:
    mention = next((each for each in find_mentions(folded) if each.last.year), None)
    if not mention or mention.first:
        return None
    names = f"{line.block.names} {line.block.parent.names if line.block.parent else ''} {outline.markup_of(line)[:500]}"
    if is_byline(line, lexicon) or _POST_NAME.search(names) or "<time" in names or folded.startswith("by "):
        return mention.last.complete()
    if lexicon.words("page", "not_published").search(folded) or "。" in folded or (line.is_link and line.weight > 30):
        return None
    # On an English page, a bare date under the headline is as often the event's.
    is_stamp = not folded[mention.start : mention.end].isascii() or folded[mention.start : mention.start + 4].isdigit()
    is_alone = len(folded) - (mention.end - mention.start) < 25
    is_marked = _DATE_NAME.search(line.block.names) and not line.block.tag.startswith("h")
    return mention.last.complete() if is_alone and (is_stamp or is_marked) else None


def date_in_url(url: str | None) -> date | None:
    match = _IN_URL.search(url or "")
    return find_full_date("-".join(filter(None, match.groups()))) if match else None
