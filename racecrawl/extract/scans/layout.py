"""From a picture's boxes to its lines in reading order: labels stand with their values, and columns stay apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import median

from racecrawl.extract.documents import PAGE_NUMBER, joint
from racecrawl.extract.facts.kind import looks_like_contest
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.markup import weight
from racecrawl.items import Box

MAX_BOXES = 1500

_MONTH = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(rf"\d ?月|\d[./-]\d|{_MONTH} ?\d|\d(?:st|nd|rd|th)? ?{_MONTH}")
_OF_A_DATE = re.compile(
    rf"{_MONTH}|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d) ?(?:st|nd|rd|th|[ap]m)\b|\b(?:to|until|by|now)\b"
    r"|(?:星期|周).|[年月日号时点分即起至到前止上中下午晚]|[\W\d_]"
)
_WIDE = re.compile(r"[\u2e80-\uffef]")
# Two clauses that each begin with their date. A poster parts them by a space, which OCR drops from Chinese.
_RUN_ON = re.compile(r"^(\d+月\d+日\w{0,12}[^\W\d至到于於在从從自为為年起]{2}) ?(?=\d+月\d+日\w{2})")
_LONGEST_LABEL = 40  # in `weight`
# Lengths are in sizes of the type.
_WORD_GAP, _SPREAD, _LINE_GAP, _LABEL_GAP, _PROSE = 1.0, 3.0, 1.6, 3.0, 14


@dataclass(eq=False)
class Line:
    box: Box
    parts: list[Box] = field(default_factory=list)  # as OCR found them
    is_full: bool = False  # it fills a column of prose, so its sentence may go on


def read_lines(boxes: list[Box], lexicon: Lexicon) -> list[Line]:
    lines = _phrases([each for each in boxes[:MAX_BOXES] if each.text and each.size])
    for line in lines:
        line.box = replace(line.box, text=_RUN_ON.sub(r"\1，", line.box.text))
    foot = max(lines, key=lambda each: each.box.top, default=None)
    lines = [each for each in lines if not (each is foot and PAGE_NUMBER.fullmatch(each.box.text))]
    return [line for block in _blocks(_with_labels(lines, lexicon)) for line in block]


def text_of(lines: list[Line]) -> str:
    joints = [joint(one.box.text, other.box.text) if one.is_full else "\n" for one, other in pairwise(lines)]
    return "".join(line.box.text + after for line, after in zip(lines, [*joints, ""], strict=False))


def is_prose(lines: list[Line]) -> bool:
    """A letter's largest text is its letterhead."""
    return sum(each.is_full for each in lines) >= max(3, len(lines) / 6)


def headline(lines: list[Line], lexicon: Lexicon) -> list[Line]:
    """The largest words, with the large lines that touch them. A slogan may be larger than a contest's name."""
    undated = [each for each in lines if not _DATE.search(fold(each.box.text))]
    usual = median(each.box.size for each in lines)
    worded = [each for each in undated if each.box.size >= 1.2 * usual and sum(map(str.isalpha, each.box.text)) > 1]
    worded.sort(key=lambda each: -each.box.size)
    rivals = [_around(each, undated, usual) for each in worded[:5] if each.box.size > 0.5 * worded[0].box.size]
    names = (each for each in rivals if looks_like_contest(spaced([line.box.text for line in each]), lexicon))
    return next(names, rivals[0] if rivals else [])


def _around(first: Line, lines: list[Line], usual: float) -> list[Line]:
    size, found = first.box.size, [first]
    least = max(0.45 * size, min(1.6 * usual, 0.85 * size))
    large = [each for each in lines if each.box.size >= least]
    for line in found:
        near = (each for each in large if gap_down(line.box, each.box) < 0.6 * size)
        found += [each for each in near if each not in found and gap_across(line.box, each.box) < size]
    return sorted(found[:3], key=lambda each: each.box.top + each.box.bottom)


def spaced(texts: list[str]) -> str:
    """Chinese needs no space."""
    whole = texts[0]
    for text in texts[1:]:
        whole += text if _WIDE.match(whole[-1]) or _WIDE.match(text) else f" {text}"
    return whole


def gap_across(one: Box, other: Box) -> int:
    """Negative where they overlap."""
    return max(one.left, other.left) - min(one.right, other.right)


def gap_down(one: Box, other: Box) -> int:
    return max(one.top, other.top) - min(one.bottom, other.bottom)


def _share_a_row(one: Box, other: Box) -> bool:
    return -gap_down(one, other) > min(one.bottom - one.top, other.bottom - other.top) / 2


def _are_alike(one: Box, other: Box) -> bool:
    lower, higher = sorted(each.bottom - each.top for each in (one, other))
    return higher < 2.2 * lower


def _merged(one: Line, other: Line, text: str) -> Line:
    a, b = one.box, other.box
    edges = min(a.left, b.left), min(a.top, b.top), max(a.right, b.right), max(a.bottom, b.bottom)
    return Line(Box(text, *edges, max(a.size, b.size)), one.parts + other.parts)


def _phrases(boxes: list[Box]) -> list[Line]:
    """OCR cuts a line at a wide space, and where its type changes."""
    lines: list[Line] = []
    for box in sorted(boxes, key=lambda each: each.left):
        for index, line in enumerate(lines):
            last = line.parts[-1]
            size = min(last.size, box.size)
            # The characters of a short label are spread to the width of the longer ones.
            is_spread = len(last.text) == 1 and _WIDE.match(last.text) and fold(box.text)[1:2] in ("", ":")
            is_near = -size < box.left - last.right < (_SPREAD if is_spread else _WORD_GAP) * size
            if is_near and _share_a_row(last, box) and _are_alike(last, box):
                lines[index] = _merged(line, Line(box, [box]), spaced([line.box.text, box.text]))
                break
        else:
            lines.append(Line(box, [box]))
    return lines


def _with_labels(lines: list[Line], lexicon: Lexicon) -> list[Line]:
    """Each label takes the value that is most plainly its own."""
    for _, label, value in sorted(_pairs(lines, lexicon), key=lambda each: each[0]):
        if label in lines and value in lines:
            name = label.box.text.rstrip(":： ")
            text = f"{name}{'：' if _WIDE.search(name) else ': '}{value.box.text}"
            lines = [each for each in lines if each not in (label, value)] + [_merged(label, value, text)]
    return lines


def _pairs(lines: list[Line], lexicon: Lexicon) -> Iterator[tuple[float, Line, Line]]:
    stages, headings = lexicon.words("pictures", "stages"), lexicon.words("pictures", "headings", "^{}:?$")
    folded = {line: fold(line.box.text).strip() for line in lines}
    dates = [line for line, text in folded.items() if _DATE.search(text) and len(_OF_A_DATE.sub("", text)) < 2]
    usual = median(each.box.size for each in lines) if lines else 0
    for label, text in folded.items():
        if weight(text) > _LONGEST_LABEL or _DATE.search(text) or ":" in text[:-1]:
            continue
        is_heading, has_colon = bool(headings.search(text.replace(" ", ""))), text.endswith(":")
        is_stage = bool(stages.search(text)) and label.box.size < 2 * usual
        for value in dates if is_stage or has_colon or is_heading else ():
            if (cost := _distance(label.box, value.box, may_follow=not has_colon)) is not None:
                yield cost + 2 * (not is_stage), label, value
        if is_heading or has_colon:
            beside = [each for each in lines if each.box.left >= label.box.right and _share_a_row(label.box, each.box)]
            value = min(beside, key=lambda each: each.box.left, default=label)
            is_label = ":" in folded[value] or headings.search(folded[value])
            if value is not label and not is_label and gap_across(label.box, value.box) < 5 * label.box.size:
                yield 2 * _LABEL_GAP, label, value


def _distance(label: Box, value: Box, may_follow: bool) -> float | None:
    """A table's cells may stand far apart. A label comes first more often than last."""
    size = max(label.size, value.size)
    if _share_a_row(label, value):
        gap, follows = gap_across(label, value) / size / 15, label.left > value.left
    elif gap_across(label, value) < 0:
        askew = min(abs(label.left - value.left), abs(label.left + label.right - value.left - value.right) / 2)
        gap, follows = (max(gap_down(label, value), 0) + askew / 4) / size + 0.3, label.top > value.top
    else:
        return None
    return None if gap > _LABEL_GAP or (follows and not may_follow) else gap + 0.2 * follows


def _blocks(lines: list[Line]) -> list[list[Line]]:
    """A line goes on from the one just above it."""
    blocks: list[list[Line]] = []
    for line in sorted(lines, key=lambda each: (each.box.top, each.box.left)):
        above = [each for each in blocks if _is_under(line.box, each[-1].box)]
        if above:
            min(above, key=lambda each: abs(each[-1].box.left - line.box.left)).append(line)
        else:
            blocks.append([line])
    long = [each for each in lines if each.box.right - each.box.left > _PROSE * each.box.size]
    for block in blocks:
        edge = max(each.box.right for each in block)
        for line, following in zip(block, [*block[1:], None], strict=True):
            box = line.box
            flush = sum(abs(each.box.right - box.right) < box.size for each in long)
            # Two lines of a list may be as long by chance. Only a page's last line goes on outside its block.
            is_item = following and (len(line.parts) > 1 or _DATE.search(fold(following.box.text[:8])))
            is_column = flush > 5 or (flush > 1 and box.right > edge - box.size and not is_item)
            goes_on = following.box.left < box.left + box.size if following else block is blocks[-1]
            line.is_full = line in long and is_column and goes_on
    return blocks


def _is_under(box: Box, above: Box) -> bool:
    is_near = gap_down(box, above) < _LINE_GAP * max(box.size, above.size)
    return is_near and gap_across(box, above) < 0 and not _share_a_row(box, above)
