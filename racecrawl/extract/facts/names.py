"""A run of text that lists bodies, cut into their names."""

import re

from racecrawl.extract.lexicon import Lexicon

_STRAY_SPACE = re.compile(r"(?<=[\u4e00-\u9fff]) +(?=[\u4e00-\u9fff])")
# No name is one character long, so the spaces around one are left over from Word's spans.
_SEPARATOR = re.compile(r"[、,;/|\n]|(?<=[^\x00-\x7f])(?<! .) +(?=[^\x00-\x7f](?! ))|(?<=》)[与和及]")
_CONJUNCTION = re.compile(r"以及|联合(?![会国])|携手|会同|协同|结合|[和与及暨]")
_LEADING = re.compile(r"(?:[ •·*-]|以及|[及与]|联合(?![会国利大])|\(校\))*")
_TRAILING = re.compile(
    r"(?:(?<![高中初平])等.{0,8}|将|拟|决定|(?<=[会局部府处院学司心])所|负责|今年|再次|首次|联合|共同|发起|[ .(])+$"
)
_BRACKETED = re.compile(r"\([^()]*\)")
_KEPT_WHOLE = re.compile(r"\([^()]*\)|“[^“”]{1,30}”|「[^「」]{1,30}」")
_SHORT_NAME = re.compile(r" ?\( ?(?:以下|下|简)[简称][^()]*\)")
_PLACE = r"中[国华]|全国|国[家立]|[一-鿿]{2,3}?(?:[省市县]|大学(?!生))"
_NAME_BEGINS = re.compile(rf" ?(?:{_PLACE})")
_HALF_A_NAME = re.compile(r"(?:[省市县区部]|大学|学校|中国|全国|国家)[一-鿿]{2,6}$")
_FALSE_END = re.compile(r"(?:社会|网络|[关体]系|[学百内外文理工]科|[申情预]报) ?$")


def is_body(folded_name: str, lexicon: Lexicon) -> bool:
    name = _BRACKETED.sub("", folded_name)
    is_prose = lexicon.words("organizers", "not_names").search(name)
    return not is_prose and bool(lexicon.words("organizers", "endings", "{}》?$").search(name[-8:]))


def _cuts(folded: str, lexicon: Lexicon, *, is_prose: bool) -> list[tuple[int, int]]:
    """和, 、 and spaces part names, but each also stands within them: 工业和信息化部, 市文化、旅游局."""
    masked = _KEPT_WHOLE.sub(lambda aside: f"{aside[0][0]}{'_' * (len(aside[0]) - 2)}{aside[0][-1]}", folded)
    masked = lexicon.words("organizers", "whole_names").sub(lambda name: "_" * len(name[0]), masked)
    ending = lexicon.words("organizers", "endings", r"{} ?(?:\(_*\))? ?$")
    cuts: list[tuple[int, int]] = []
    for mark in sorted([*_SEPARATOR.finditer(masked), *_CONJUNCTION.finditer(masked)], key=re.Match.start):
        start = cuts[-1][1] if cuts else 0
        before, after = folded[start : mark.start()], masked[mark.end() :].partition("、")[0]
        has_ended = bool(ending.search(masked[start : mark.start()][-40:]) or masked[: mark.start()].endswith("_"))
        if mark.re is _CONJUNCTION:
            is_cut = (has_ended and not _FALSE_END.search(before)) or (len(before) > 1 and _NAME_BEGINS.match(after))
        elif mark[0] == "、" and not has_ended and _HALF_A_NAME.search(before):
            is_cut = _NAME_BEGINS.match(after) or not is_body(after, lexicon)
        elif mark[0].startswith(" "):
            is_unit = before.endswith(("大学", "学院")) and lexicon.words("organizers", "units").match(after)
            is_cut = not is_unit and not (is_prose and not _NAME_BEGINS.match(after))
        else:
            is_cut = True
        cuts += [mark.span()] if is_cut else []
    return cuts


def split_names(text: str, folded: str, lexicon: Lexicon, is_prose: bool = False) -> list[tuple[str, str]]:
    """Each name, and its folded form. A list may part them by spaces, which a sentence does not."""
    names, start = [], 0
    for cut, resume in [*_cuts(folded, lexicon, is_prose=is_prose), (len(folded), 0)]:
        piece = _TRAILING.sub("", _SHORT_NAME.split(folded[start:cut][:100])[0])
        offset = leading.end() if (leading := _LEADING.match(piece)) else 0
        if len(piece) - offset >= 2 and len(_BRACKETED.sub("", piece)) <= (80 if piece.isascii() else 40):
            name = text[start + offset : start + len(piece)]
            names.append((_STRAY_SPACE.sub("", name), _STRAY_SPACE.sub("", piece[offset:])))
        start = max(start, resume)
    return names
