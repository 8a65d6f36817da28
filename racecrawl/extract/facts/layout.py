"""Finds the label of a date that has none in its own line or cell: above it, below it, or atop its column."""

import re
from collections.abc import Callable

Span = tuple[int, int]

_LONGEST_LINE = 400
_LONGEST_LABEL = 72  # bytes, so that a Chinese character counts as three letters
_TALLEST_TABLE = 30
_NO_LABEL = re.compile(
    r"[\W\d一二三四五六七八九十]*(?:(?:起止|具体)?(?:时间|日期|期间|期限)|date|time|when)?\W*(?:自|从|即日起?[至到]?)?\W*"
)
_HAS_DATE = re.compile(r"\d ?[月/]|。")
_NAMES_TIMELINE = re.compile(r"timeline|schedule|dates|日程|时程|流程|安排")


def line_around(text: str, start: int, end: int) -> Span:
    """Cut short where a line is very long."""
    earliest, latest = max(start - _LONGEST_LINE, 0), min(end + _LONGEST_LINE, len(text))
    following = text.find("\n", end, latest)
    return text.rfind("\n", earliest, start) + 1 or earliest, following if following >= 0 else latest


def short_line(text: str, line: Span, step: int) -> Span | None:
    """The nearest line above (-1) or below (1), if it could be a label."""
    for _ in range(3):
        position = line[0] - 1 if step < 0 else line[1] + 1
        if not 0 <= position <= len(text):
            break
        line = line_around(text, position, position)
        if words := text[line[0] : line[1]].strip():
            is_short = len(words.encode(errors="replace")) <= _LONGEST_LABEL
            return line if is_short and not _HAS_DATE.search(words) else None
    return None


def find_labels(folded: str, dates: list[Span], is_telling: Callable[[str], bool]) -> list[Span | None]:
    """One label, or None, for each date. `is_telling` says whether some words could name a date's role."""
    labels: list[Span | None] = [None] * len(dates)
    timelines: list[list[tuple[int, Span | None, Span | None]]] = []
    for index, (start, end) in enumerate(dates):
        line = line_around(folded, start, end)
        if "|" in folded[line[0] : line[1]]:
            labels[index] = _column_head(folded, line, start)
        elif _NO_LABEL.fullmatch(folded, max(line[0], start - 40), start) and start - line[0] <= 40:
            labels[index] = above = short_line(folded, line, -1)
            if len(folded[end : line[1]].strip()) <= 1:
                if not (timelines and above and timelines[-1][-1][2] == above):
                    timelines.append([])
                timelines[-1].append((index, above, short_line(folded, line, 1)))
            elif is_telling(folded[end : line[1]]) and folded[end] in " :":
                labels[index] = None
    # Where labels and dates take turns, only the two ends show which comes first.
    for timeline in timelines:
        top, bottom = (folded[slice(*span)] if span else "" for span in (timeline[0][1], timeline[-1][2]))
        opens_with_date = not is_telling(top) or (len(timeline) > 1 and _NAMES_TIMELINE.search(top))
        if opens_with_date and is_telling(bottom) and (len(timeline) > 1 or bottom.isascii()):
            for index, _, below in timeline:
                labels[index] = below
    return labels


def _column_head(folded: str, row: Span, position: int) -> Span | None:
    column, bars = folded.count("|", row[0], position), folded.count("|", *row)
    head = row
    for _ in range(_TALLEST_TABLE):
        above = line_around(folded, head[0] - 1, head[0] - 1) if head[0] else (0, 0)
        if folded.count("|", *above) != bars:
            break
        head = above
    cells = folded[head[0] : head[1]].split("|")
    if head == row or re.search(r"\d", cells[column]):
        return None
    start = head[0] + sum(len(cell) + 1 for cell in cells[:column])
    return start, start + len(cells[column])
