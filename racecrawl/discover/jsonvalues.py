"""Texts and dates as JSON services write them."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from html import unescape

from racecrawl.extract.dates import find_full_date
from racecrawl.extract.dates.grammar import find_mentions
from racecrawl.extract.dates.resolve import resolve_dates
from racecrawl.extract.lexicon import fold
from racecrawl.extract.markup import parse

# A service that stores instants shows them to its visitors in their own time.
CHINA = timezone(timedelta(hours=8))
_EPOCH = re.compile(r"(?:/Date\()?(\d{9,10})(?:\d{3})?(?:\.\d+)?(?:[+-]\d{4})?(?:\)/)?")
_CLOCK = re.compile(r"(?<!\d)([01]?\d|2[0-4]):([0-5]\d)")
_TAG = re.compile(r"</[a-zA-Z]\w*>|<(?:br|p|img)\b", re.I)
_BREAK = re.compile(r"<br\b|</(?:p|div|li|tr|h\d)>", re.I)
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f\ud800-\udfff]")


def as_text(value: object) -> str:
    """Plain text, a paragraph a line."""
    text = _UNPRINTABLE.sub("", str(value)) if type(value) in (str, int, float) else ""
    if _TAG.search(text):
        tree = parse(_BREAK.sub("\n\\g<0>", text))
        tree.strip_tags(["script", "style"])
        text = tree.text()
    elif ";" in text:
        text = unescape(text)
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def as_moment(value: object, *, is_end: bool = False) -> tuple[str, str]:
    """The ISO date and HH:MM, each empty if unknown. Of a period, `is_end` takes the last day."""
    text = as_text(value)[:200]
    moment = None
    if epoch := _EPOCH.fullmatch(text):
        moment = datetime.fromtimestamp(int(epoch[1]), CHINA)
    else:
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(text)
            moment = moment.astimezone(CHINA) if moment.utcoffset() == timedelta(0) else moment
    if moment:
        day, time = moment.date(), f"{moment:%H:%M}"
    else:
        if not (found := find_full_date(text)):
            return "", ""
        if is_end and (dated := resolve_dates(list(find_mentions(fold(text))), fold(text), "", None)[0]):
            found = dated[-1].day
        clocks = _CLOCK.findall(text) if not re.search(r"[午晚]|[ap]\.?m", text, re.I) else []
        day, time = found, f"{int(clocks[-1][0]):02}:{clocks[-1][1]}" if clocks else ""
    # Years such as 1, 1970 and 9999 stand for "not set".
    return (day.isoformat(), "" if time == "00:00" else time) if 1990 <= day.year < 2099 else ("", "")
