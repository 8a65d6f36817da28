"""What the URLs of an endless site look like. These run for every link, so each starts with a cheap test."""

import re
from collections import Counter
from functools import lru_cache
from urllib.parse import unquote

from racecrawl.scope.urls import split

MAX_DEPTH = 20
MAX_REPEATS = 2
_YEARS_AHEAD = 5
_YEARS_BACK = 30

# Numbers and the short names of hashed folders repeat by chance, as in /1/1/1/5.htm.
_BY_CHANCE = re.compile(r"\d+|[0-9a-fA-F]{1,2}")
_CHANCE_REPEATS = 3
# Not /info/2098/12.htm or thread-2098-1-1.html, whose numbers are ids.
_PATH_DATE = re.compile(
    r"/([12]\d{3})(?:/(?:0?[1-9]|1[0-2])(?:/[0-3]?\d)?(?=/|$)|-(?:0[1-9]|1[0-2])(?:-[0-3]\d)?(?![\d-]))"
)
_DATE_PARAMETER = re.compile(
    r"(?:\w*(?:year|month|date|day|week)|y|ym|nian)=([12]\d{3})(?:\d\d|\d{4}|(?:[-/.]|%2f)\d.*)?"
    r"|[^=]+=([12]\d{3})(?:[-/]|%2f)\d\d?(?:(?:[-/]|%2f)\d\d?)?",
    re.IGNORECASE,
)
_REST_OF_DATE = re.compile(r"(?:\w*(?:month|day|week)|mon?|m|d|yue)=\d\d?", re.IGNORECASE)
_ESCAPED_AGAIN = re.compile(r"%(?:25)+")
_DIGITS = re.compile(r"\d+")


def depth(url: str) -> int:
    return split(url)[3].count("/")


def repeats(url: str) -> tuple[int, str]:
    """How often the path's most repeated folder occurs, next to itself or not, and its name."""
    folders = [each for each in split(url)[3].split("/")[1:-1] if each]
    if len(set(folders)) == len(folders):
        return 1, ""
    counts = Counter(folders).items()
    return max((count - _CHANCE_REPEATS if _BY_CHANCE.fullmatch(name) else count, name) for name, count in counts)


@lru_cache(maxsize=256)
def calendar_of(url: str) -> tuple[str, int | None]:
    """The URL without its date, and that date's year if it has one."""
    _, host, port, path, query = split(url)
    year = None
    if match := _PATH_DATE.search(path):
        year, path = int(match[1]), path[: match.start()] + path[match.end() :]
    others = []
    for parameter in filter(None, query.split("&")):
        if match := _DATE_PARAMETER.fullmatch(parameter):
            year = int(match[1] or match[2])
        elif not _REST_OF_DATE.fullmatch(parameter):
            others.append(parameter)
    return f"{host}{port}{path.rstrip('/')}?{'&'.join(sorted(others))}", year


def calendar_step(page: str, link: str) -> int | None:
    """The year that a link leads to, if it is the same page for another date."""
    calendar, year = calendar_of(link)
    if year is None or calendar != calendar_of(page)[0] or split(page)[3:] == split(link)[3:]:
        return None
    return year


def is_far(year: int, this_year: int) -> bool:
    return not this_year - _YEARS_BACK <= year <= this_year + _YEARS_AHEAD


def query_grows(page: str, link: str) -> bool:
    """Whether a link's query holds all of its page's and more, as further parameters or wrapped in one."""
    before, after = split(page)[4], split(link)[4]
    if not before or len(after) < len(before) + 2:
        return False
    return set(before.split("&")) <= set(after.split("&")) or _plain(before) in _plain(after)


def _plain(query: str) -> str:
    return unquote(_ESCAPED_AGAIN.sub("%", query))


def differs_in_numbers(page: str, link: str) -> bool:
    """Whether the paths are the same but for numbers, as those of a list's pages are."""
    return _DIGITS.sub("", split(page)[3]) == _DIGITS.sub("", split(link)[3])
