"""How far a contest reaches. A college's heat of a national contest is a campus contest."""

import re
from functools import cache

from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.search import WordSearch

_BODY_READ = 2000
_QUOTED = re.compile(r"[“「『\"][^“”「」『』\"]{0,40}[”」』\"]")
# A Chinese headline's other phrases welcome the whole country, or quote the mayor.
_NAME = re.compile(
    r"(?:[^ ,!:]|(?<=[ -~”]) | (?=[ -~“]))+(?:赛区?|奖|征[集文件稿选]|马拉松|运动会|选拔|推选|评选|跑(?![友者]))"
)
_HELD = re.compile(r"(?:举办|开展|举行|启动|组织)[^。,;\n]{0,60}")
_CAMPUS_OFFICE = re.compile(r"教务处|校团委|学生会|学生处|学工部|学生工作[处部]|student union")


@cache
def _patterns(lexicon: Lexicon, place: str) -> dict[str, WordSearch]:
    return {level: WordSearch(words[place]) for level, words in lexicon.section("details")["levels"].items()}


def read_level(title: str, body: str, organizers: list[str], lexicon: Lexicon) -> str | None:
    """Takes folded text."""
    # A quoted theme may speak of the world; a quoted name says what it is.
    title = _QUOTED.sub(lambda quoted: quoted[0] if re.search("[赛奖杯征]", quoted[0]) else " ", title)
    if not title.isascii():
        title = " ".join(_NAME.findall(title)) or title
    body = body[:_BODY_READ]
    rounds = _patterns(lexicon, "round")
    for level in reversed(rounds):  # the lowest round is the one that a new entrant joins
        if rounds[level].search(title):
            return level
    if any(rounds["campus"].search(clause) for clause in _HELD.findall(body)):
        return "campus"
    for place, text in (("title", title), ("body", body)):
        for level, pattern in _patterns(lexicon, place).items():
            if pattern.search(text):
                return level
    return "campus" if any(map(_CAMPUS_OFFICE.search, organizers)) else None
