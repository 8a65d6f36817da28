"""The year that a title gives its contest."""

import re

from racecrawl.extract.dates.numerals import read_number
from racecrawl.extract.lexicon import fold

_LONGEST = 300
# Neither a cohort (2025级), nor a quantity (2000米), nor part of a longer number.
_YEAR = re.compile(
    r"(?<![\d$¥])(?:(199\d|20\d\d)(?: ?[-—–~/至] ?((?:20)?\d\d)(?![-/.月]))?|(二[〇○零][〇○零一二三四五六七八九]{2}))"
    r"(?!\d| ?(?:[级米元字万名人强个号]|m\b|words\b))"
    r"|(?<!\d)(1[01]\d) ?(?:(学年)|年度)"
)


def last_year(title: str | None) -> int | None:
    """The latest that it names: 2026 for 2025-26学年, and for Taiwan's 114学年度."""
    return max(map(_year, _YEAR.finditer(fold((title or "")[:_LONGEST]))), default=None)


def _year(found: re.Match[str]) -> int:
    if found[4]:
        return int(found[4]) + 1911 + bool(found[5])
    return max(read_number(found[1] or found[3]), 2000 + int(found[2][-2:]) if found[2] else 0)
