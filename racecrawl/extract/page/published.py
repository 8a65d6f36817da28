"""The publication date, where the page gives one. None is better than a guess."""

import re
from datetime import date

from racecrawl.extract.dates import find_full_date
from racecrawl.extract.dates.grammar import find_mentions
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.page.body import Body
from racecrawl.extract.page.headline import is_byline
from racecrawl.extract.page.outline import Line, Outline

_DATE_NAME = re.compile(r"date|time|meta|byline|posted|publish|info|source")
_POST_NAME = re.compile(r"(?:post|entry|article|blog)[-_]?(?:date|meta|time)|byline|posted|publish")
_IN_URL = re.compile(r"[/t_-](20\d\d)[/-]?([01]\d)[/-]?([0-3]\d)(?=[/_-])|/(20\d\d)/([01]?\d)/([0-3]?\d)/")


def visible_date(outline: Outline, body: Body, headline: int | None, lexicon: Lexicon) -> tuple[date, Line] | None:
    """A date line beside the headline, or a labelled one at either end of the body."""
    lines = outline.lines
    top = body.first if headline is None else headline
    near = [*range(top + (headline is not None), top + 8), *range(top - 1, top - 4, -1)]
    ends = [*range(body.first - 4, body.first + 3), *range(body.stop - 3, body.stop + 8)]
    for index in dict.fromkeys(near + ends):
        if not 0 <= index < len(lines) or index == headline or lines[index].weight > 300:
            continue
        line = lines[index]
        folded = fold(line.text)
        label = lexicon.words("page", "published_label", r"{}[^\d。]{0,30}(?=\d)").search(folded)
        if label and is_byline(line, lexicon) and (day := find_full_date(folded[label.start() :])):
            return day, line
        in_known_body = body.is_known and body.first <= index < body.stop
        if index in near and not in_known_body and (day := _unlabelled_date(outline, line, folded, lexicon)):
            return day, line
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
