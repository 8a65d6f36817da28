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


def is_body(folded_name: str, lexicon: Lexicon) -> bool:
    name = _BRACKETED.sub("", folded_name)
    is_prose = lexicon.words("organizers", "not_names").search(name)
    return not is_prose and bool(lexicon.words("organizers", "endings", "{}》?$").search(name[-8:]))


def split_names(text: str, folded: str, lexicon: Lexicon) -> list[tuple[str, str]]:
    """Each name, and its folded form. 和 parts two names only after the end of one: it also stands within names."""
    masked = _BRACKETED.sub(lambda aside: f"({'_' * (len(aside[0]) - 2)})", folded)
    ending = lexicon.words("organizers", "endings", r"{}(?:\(_*\))? ?$")
    cuts = [match.span() for match in _SEPARATOR.finditer(masked)]
    cuts += [match.span() for match in _CONJUNCTION.finditer(masked) if ending.search(masked[: match.start()][-40:])]
    names, start = [], 0
    for cut, resume in [*sorted(cuts), (len(folded), 0)]:
        piece = _TRAILING.sub("", folded[start:cut][:100])
        offset = leading.end() if (leading := _LEADING.match(piece)) else 0
        if len(piece) - offset >= 2 and len(_BRACKETED.sub("", piece)) <= (80 if piece.isascii() else 40):
            name = text[start + offset : start + len(piece)]
            names.append((_STRAY_SPACE.sub("", name), _STRAY_SPACE.sub("", piece[offset:])))
        start = max(start, resume)
    return names
