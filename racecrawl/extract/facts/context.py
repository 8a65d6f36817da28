"""The words around a date, cut at clause, sentence and line."""

import re
from dataclasses import dataclass, field

from racecrawl.extract.facts.layout import Span, line_around, short_line
from racecrawl.extract.patterns import CHINESE

_REACH = 160
_SENTENCE_END = re.compile(
    r"[。;!?\n]| (?=[一二三四五六七八九十]{1,2}、)|\.(?= [a-z(\"“*•]| - [a-z]|$)(?<!\b[ap]\.m\.)(?<!\b[a-z]\.)"
)
_OWN_LABEL = re.compile(r"\b(?!(?:on|by|at|the|before|until|from)\b)[a-z]{2}")
_LATIN_BREAK = re.compile(r",(?! (?:is|to) )| and | but | with | for ")
_NOTE = re.compile(r" ?\([^()]+\)")
_SECTION = re.compile(r"(?<!\S)\(?[一二三四五六七八九十]{1,2}[、.)] ?([^\s,。:]{2,14})")


@dataclass(slots=True)
class Context:
    quote: Span  # the sentence, with its label if that is on the next line up or down
    before: str  # the sentence up to the date
    clause_before: str  # the part of that which no other date or comma separates from this date
    clause_after: str
    after: str
    label: str  # from another line or cell
    headings: list[str]  # nearest first
    is_latin: bool
    begins_clause: bool = field(default=False, kw_only=True)  # then `clause_before` is the clause before its own


def context_of(folded: str, date: Span, room: Span, label: Span | None) -> Context:
    """`room` reaches from the end of the previous date to the start of the next."""
    start, end = date
    earliest, latest = max(start - _REACH, 0), min(end + _REACH, len(folded))
    stops = (match.end() for match in _SENTENCE_END.finditer(folded, earliest, start + 1))
    opening = max((stop for stop in stops if stop <= start), default=earliest)
    stop = _SENTENCE_END.search(folded, end, latest)
    closing = stop.start() if stop else latest
    own_before, after = folded[max(opening, room[0]) : start], folded[end : min(closing, room[1])]
    if opening < room[0] and (note := _NOTE.match(own_before)):  # a bracket straight after a date is about that one
        own_before = own_before[note.end() :]
    is_latin = not CHINESE.search(folded, opening, closing)
    if is_latin and _OWN_LABEL.search(folded, opening, start):
        cut = _LATIN_BREAK.search(after)  # what follows is another clause, or the next date's label
        after = after[: cut.start()] if cut else after if room[1] >= closing else ""
    elif room[1] < closing and ":" in after[-3:]:
        after = after[: max(after.rfind(","), after.rfind(" ", 0, -2), 2)]
    elif room[1] < closing and after.startswith(",") and "," not in after[1:] and own_before.rpartition(",")[2].strip():
        after = ""  # its own clause is over, and the next is about the next date
    line = line_around(folded, start, end)
    quote = opening, closing + 1
    if label and (0 < line[0] - label[1] <= 2 or 0 < label[0] - line[1] <= 2):
        quote = min(quote[0], label[0]), max(quote[1], label[1])
    return Context(
        quote=quote,
        before=folded[opening:start],
        clause_before=own_before if is_latin else own_before.rstrip(" ,").rpartition(",")[2],
        clause_after=after if is_latin else after.lstrip(" ,").partition(",")[0],
        after=after,
        label=folded[label[0] : label[1]] if label else "",
        headings=[] if label and label[0] > start else _headings(folded, line, opening),
        is_latin=is_latin,
        begins_clause=not is_latin and own_before.rstrip().endswith(","),
    )


def _headings(folded: str, line: Span, sentence_start: int) -> list[str]:
    """The short line just above, and the title of the numbered section that the date is in."""
    above = short_line(folded, line, -1)
    found = [folded[above[0] : above[1]]] if above and not re.search(r"\d{4}", folded[above[0] : above[1]]) else []
    return found + _SECTION.findall(folded, max(line[0] - 200, 0), sentence_start)[-1:]
