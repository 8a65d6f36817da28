"""The date beside a row's title. Templates split it over elements, shorten its year and put its parts in any order."""

import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache

from racecrawl.extract.dates import find_full_date

_DAY_THEN_MONTH = re.compile(r"(?<![\d-])(\d\d?) (20\d\d)[-/.年] ?(\d\d?)(?![-/.月]?\d)")
_YEAR_THEN_DAY = re.compile(
    r"(20\d\d)[-/.年]? (\d\d?)[-/.月](\d\d?)(?!\d)|(20\d\d)[-/.年](\d\d?)[-/.月]? (\d\d?)(?![\d:])"
)
_YEAR_LAST = re.compile(r"(?<![\d./-])(\d\d?) ?([-/.月]) ?(\d\d?)日?(?: ?[-/.,] ?| )(20\d\d)(?![-/.年]?\d)")
_SHORT_YEAR = re.compile(r"(?<![\w./-])([0-3]\d)(?:([-/.])(\d\d)\2(\d\d)|年(\d\d?)月(\d\d?)日)(?![\d./-])")
_MONTH_NAME = re.compile(r"(?<![\d-])(\d\d?) (\d\d?)月 (20\d\d)(?!\d)")


def are_day_first(texts: Iterable[str]) -> bool:
    """One 25/03/2025 tells how to read the 04/03/2025 of the same list."""
    return any(int(match[1]) > 12 for text in texts if (match := _YEAR_LAST.search(text)))


@lru_cache(maxsize=4096)  # a sidebar repeats on every page
def row_date(text: str, is_day_first: bool = False) -> date | None:
    if match := _DAY_THEN_MONTH.search(text):
        return _day(match[2], match[3], match[1])
    if match := _MONTH_NAME.search(text):
        return _day(match[3], match[2], match[1])
    if match := _YEAR_LAST.search(text):
        is_day_first = match[2] != "月" and (is_day_first or int(match[1]) > 12)
        return _day(match[4], match[3], match[1]) if is_day_first else _day(match[4], match[1], match[3])
    if match := _YEAR_THEN_DAY.search(text):
        return _day(*filter(None, match.groups()))
    # A summary may name other dates; the row's own stands at one end.
    ends = (text[:14], text[-30:]) if len(text) > 40 else (text,)
    if day := next(filter(None, map(find_full_date, ends)), None):
        return day
    match = next((each for each in _SHORT_YEAR.finditer(text) if each.start() < 8 or each.end() > len(text) - 24), None)
    return _day(f"20{match[1]}", match[3] or match[5], match[4] or match[6]) if match else None


def _day(year: str, month: str, day: str) -> date | None:
    try:
        return date(int(year), int(month), int(day))
    except ValueError:
        return None
