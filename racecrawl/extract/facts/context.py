"""The words around a date, cut at clause, sentence and line."""

import re
from dataclasses import dataclass

_REACH = 110
_SENTENCE_END = re.compile(r"[。;!?\n]|\.(?= [a-z(\"“]|$)(?<!\b[ap]\.m\.)(?<!\b[a-z]\.)")
_CLAUSE_END = re.compile(r",(?! ?\d{4})")
_NUMBERING = re.compile(r"^[\s(\[【●•◆■★*·-]*(?:[\d一二三四五六七八九十]{1,2}[、.)）] ?)?")
_BARE_LABEL = re.compile(r"[\W\d]*(?:时间|日期|期间|期限|起止时间|date|time|when|自|从|即日起?[至到]?|[a-z]+day)?[\W]*")
_SECTION = re.compile(r"(?:^|\s)\(?[一二三四五六七八九十]{1,2}[、.)] ?([^\s,。:]{2,14})")


@dataclass(slots=True)
class Context:
    start: int  # of the sentence
    end: int
    before: str  # the sentence up to the date
    clause_before: str  # the part of that which no other date or comma separates from this date
    clause_after: str
    after: str
    headings: list[str]  # nearest first
    stands_alone: bool  # nothing in its own line says what it is
    is_struck: bool


def context_of(folded: str, start: int, end: int, previous_end: int, next_start: int) -> Context:
    window = max(start - _REACH, 0)
    opening = max(
        (match.end() for match in _SENTENCE_END.finditer(folded, window, start + 1) if match.end() <= start),
        default=window,
    )
    stop = _SENTENCE_END.search(folded, end, min(end + _REACH, len(folded)))
    closing = stop.start() if stop else min(end + _REACH, len(folded))
    own_before = folded[max(opening, previous_end) : start]
    after = folded[end : min(closing, next_start)]
    if next_start < closing:  # the last words before another date are that date's label
        after = after[: max(after.rfind(","), after.rfind(" "), 0) or len(after)] if ":" in after[-3:] else after
    line_start = folded.rfind("\n", max(start - 400, 0), start) + 1 or max(start - 400, 0)
    is_latin = own_before.isascii() and after.isascii()
    clause_before = own_before if is_latin else _CLAUSE_END.split(own_before.rstrip(" ,"))[-1]
    clause_after = after if is_latin else _CLAUSE_END.split(after.lstrip(" ,"))[0]
    return Context(
        start=opening,
        end=closing,
        before=folded[opening:start],
        clause_before=clause_before,
        clause_after=clause_after,
        after=after,
        headings=_headings(folded, line_start, opening),
        stands_alone=bool(_BARE_LABEL.fullmatch(folded[line_start:start])),
        is_struck=folded.count("~~", line_start, end - 1) % 2 == 1 and "~~" in folded[end - 1 : end + _REACH],
    )


def _headings(folded: str, line_start: int, sentence_start: int) -> list[str]:
    """The short line just above, and the title of the numbered section that the date is in."""
    window = folded[max(line_start - 200, 0) : line_start]
    lines = [line for line in window.split("\n") if line.strip()]
    found = []
    if lines and len(lines[-1].encode()) <= 60 and not re.search(r"\d ?[月/]|\d{4}|。", lines[-1]):
        found.append(_NUMBERING.sub("", lines[-1]))
    return found + _SECTION.findall(window + folded[line_start:sentence_start])[-1:]
