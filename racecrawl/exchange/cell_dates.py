"""Dates and times as people and spreadsheets write them in a cell. What cannot be read raises ValueError."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta

from racecrawl.extract.dates.clock import TIME, read_time
from racecrawl.extract.dates.grammar import Mention, find_mentions
from racecrawl.extract.lexicon import fold
from racecrawl.items import InputError
from racecrawl.reasons import Reason

ORDERS = ("dmy", "mdy", "ymd")

_NOT_A_DATE = "It is not a date, such as 2026-05-20."
_EXCEL_EPOCH = datetime(1899, 12, 30)
_YEAR_FIRST = re.compile(r"\D*\d{3}")
_NUMERIC = re.compile(r"(?<![\d:])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?![\d:])")
# Into spellings that the grammar of notices knows.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<!\d)((?:19|20)\d\d)(\d\d)(\d\d)(?:\.0+|t?(\d\d)(\d\d)(?:\d\d)?)?(?!\d)", r"\1-\2-\3 \4:\5"),
        (r"^(1[01]\d)(\d\d)(\d\d)$", r"\1-\2-\3"),
        (r"^(\d{4}) (\d\d?) (\d\d?)\b", r"\1-\2-\3"),
        (r"\b(\d\d?)[-/ ]?([a-z]{3,9})\.?[-/ ]?(?:20)?(\d\d)\b(?!:)", r"\1 \2 20\3"),
        (r"\b(\d{4})[-/ ]([a-z]{3,9})[-/ ](\d\d?)\b(?!,? \d{4})", r"\3 \2 \1"),
        (r"\b([a-z]{3,9})[-/](\d\d?)[-/](\d{4})", r"\2 \1 \3"),
        (r"(\d\d:\d\d:\d\d)(?:\.\d+)?(?:z|[+-]\d\d:?00$)?", r"\1"),
    )
]


def _folded(value: str | date) -> str:
    return " ".join(fold(str(value)[:200]).split()).lstrip("'")


def _numeric_dates(text: str) -> list[re.Match[str]]:
    return [] if _YEAR_FIRST.match(text) else list(_NUMERIC.finditer(text))


def _readings(match: re.Match[str]) -> dict[str, date]:
    found = {}
    for order in ORDERS:
        parts = dict(zip(order, match.group(1, 3, 4), strict=True))
        century = {2: "20", 4: ""}.get(len(parts["y"]))
        with suppress(ValueError):
            if century is not None:
                found[order] = date(int(century + parts["y"]), int(parts["m"]), int(parts["d"]))
    return found


def possible_orders(values: Iterable[str | date]) -> set[str]:
    """Those in which every date such as 03/04/2026 can be read. None, where they contradict each other."""
    readings = (_readings(match) for value in values for match in _numeric_dates(_folded(value)))
    return set(ORDERS).intersection(*filter(None, readings))


def read_date(value: str | date, orders: Collection[str], *, is_end: bool) -> tuple[date, str | None]:
    """The day and its time. Of a range, `is_end` chooses the end."""
    text = _from_number(_folded(value))
    for match in reversed(_numeric_dates(text)):
        text = f"{text[: match.start()]}{_settle(match, orders)}{text[match.end() :]}"
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    mentions = list(find_mentions(text.replace(" :", "").removesuffix(":")))
    if not mentions:
        raise ValueError(_NOT_A_DATE)
    if len(mentions) > 1:
        raise ValueError("It holds more than one date. Keep one, or join two as a range.")
    first, last = _days(mentions[0])
    time = mentions[0].last.time
    return last if is_end else first, None if time == "00:00" else time  # how a database writes a bare day


def read_option(option: str, text: str) -> tuple[date, str | None]:
    """A date on the command line."""
    try:
        return read_date(text, ORDERS, is_end=False)
    except ValueError:
        raise InputError(f"{option} takes a date with its year first, such as 2026-05-20.") from None


def _from_number(text: str) -> str:
    """An Excel serial, or a Unix time in seconds or milliseconds."""
    if re.fullmatch(r"[2-7]\d{4}(?:[.,]\d+)?", text):
        return str(_EXCEL_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400)))
    if re.fullmatch(r"1\d{9}(?:\d{3})?", text):
        return str(datetime.fromtimestamp(int(text[:10])))
    return text


def _settle(match: re.Match[str], orders: Collection[str]) -> date:
    readings = _readings(match)
    days = sorted({day for order, day in readings.items() if order in orders} or set(readings.values()))
    if len(days) > 1:
        choices = " or ".join(map(str, days))
        raise ValueError(Reason("sheet/ambiguous date", days=choices, orders="|".join(readings)))
    if not days:
        raise ValueError(_NOT_A_DATE)
    return days[0]


def _days(mention: Mention) -> tuple[date, date]:
    """The two ends of a range lend each other what they leave out."""
    first = replace(mention.first or mention.last, may_be_day_first=False)
    last = replace(mention.last, month=mention.last.month or first.month)
    first.month = first.month or last.month
    if not (year := first.year or last.year):
        raise ValueError("It has no year.")
    turns = (last.month or 0) < (first.month or 0)
    start, end = first.in_year(first.year or year - turns), last.in_year(last.year or year + turns)
    if not (start and end):
        raise ValueError("There is no such day.")
    if end < start and not mention.is_correction:
        raise ValueError("It ends before it begins.")
    return start, end


def read_clock(value: str | date) -> str:
    text = _folded(value)
    if isinstance(value, datetime):
        return f"{value:%H:%M}"
    if text in ("1 day, 0:00:00", "1900-01-01"):  # how a workbook holds 24:00
        return "24:00"
    if re.fullmatch(r"0?[.,]\d+", text):  # a fraction of a day
        return "{:02}:{:02}".format(*divmod(round(float(text.replace(",", ".")) * 86400) // 60, 60))
    if (match := re.fullmatch(rf"{TIME} ?(?:之?前|止|截止)?", text)) and (time := read_time(match)):
        return time
    raise ValueError("It is not a time of day, such as 17:30.")
