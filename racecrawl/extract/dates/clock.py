"""Times of day. The time is kept as the notice gives it, and zones.py reads its zone."""

import re

from racecrawl.extract.dates.numerals import ZH_NUMBER, read_number

_ZONE = (
    r"(?:[ ,(]{1,2}(?:[ecmp][sd]?t|bst|ces?t|[ijk]st|sgt|hkt|ae[sd]t|aoe|(?:utc|gmt)(?: ?[+-] ?\d\d?(?::\d\d)?)?"
    r"|anywhere on earth|(?:[a-z]{2,10} ){1,3}time|pacific|eastern|central)\b"
    r"|(?<=:\d\d:\d\d)(?:z\b|\+\d\d:[03]0))?"
)
TIME = (
    r"(?:(?P<half>凌晨|早上?|上午|中午|下午|傍晚|晚上|晚间|晚|午夜) {0,2})?"
    rf"(?:(?P<h>[0-2]? ?\d|(?:{ZH_NUMBER}|两|零)(?=[点时])) ?"
    r"(?:(?:[:点时]|[.h](?=\d\d(?: ?[ap]\.?m| ?hrs| on | [bg][sm]t)))整? ?"
    r"(?:(?P<min>[0-5] ?\d(?!\d)|[二三四五]?十[五九]?(?=分))(?::\d\d| ?分)?|(?P<mid>半))?(?: ?[点时整正]|钟)?"
    r"|(?=[ap]\.?m\b))(?: ?(?P<ap>[ap])(?:\.m\b\.?|m\b))?(?: noon)?|(?:12 ?)?(?P<word>noon|midday|midnight))"
    rf"{_ZONE}\)?"
)


def read_time(match: re.Match[str], is_evening: bool = False) -> str | None:
    """HH:MM from a match of TIME. The midnight that ends a day is 24:00."""
    if match["word"]:
        return "24:00" if match["word"] == "midnight" else "12:00"
    hour, minute = read_number(match["h"]), 30 if match["mid"] else read_number(match["min"] or "0")
    half = match["half"] or ""
    is_evening = is_evening or "晚" in half
    if hour < 12 and (match["ap"] == "p" or half == "下午" or is_evening or (half == "中午" and hour < 3)):
        hour += 12
    elif hour == 12 and (is_evening or half == "午夜") and not minute:
        hour = 24
    elif hour == 12 and match["ap"] == "a":
        hour = 0
    return f"{hour:02}:{minute:02}" if (hour, minute) <= (24, 0) else None
