"""Texts and dates as JSON services write them."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from email.utils import parsedate_to_datetime
from html import escape, unescape

from racecrawl.extract.dates import find_full_date
from racecrawl.extract.dates.grammar import find_mentions
from racecrawl.extract.dates.resolve import resolve_dates
from racecrawl.extract.lexicon import fold
from racecrawl.extract.markup import parse

# A service that stores instants shows them to its visitors in their own time.
CHINA = timezone(timedelta(hours=8))
_EPOCH = re.compile(r"(?:/Date\()?(\d{9,10})(?:\d{3})?(?:\.\d+)?(?:[+-]\d{4})?(?:\)/)?")
_CLOCK = re.compile(r"(?<!\d)([01]?\d|2[0-4]):([0-5]\d)")
_ZONE = re.compile(r"\s*(?:UTC|GMT)(?:([+-]\d\d?)(?::?(\d\d))?)?$")
_MAIL_DATE = re.compile(r"(?:\w{3}, )?\d\d? \w{3} \d{4} \d\d:\d\d(?::\d\d)? (?:GMT|UTC?|[+-]\d{4})")
# What services store for "not set", besides years such as 1, 1970, 1999 and 9999.
_SENTINELS = ("2000-01-01", "2038-01-19")
_LEVELS = {
    "international": "国际|全球|世界|international|global",
    "national": "国家|全国|国赛|national",
    "provincial": "省|provincial",
    "city": "市|city",
    "campus": "校|院|campus",
}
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


def as_html(text: str) -> str:
    text = _UNPRINTABLE.sub("", text)
    return text if _TAG.search(text) else "".join(f"<p>{escape(line)}</p>" for line in as_text(text).splitlines())


def as_moment(value: object, *, is_end: bool = False) -> tuple[str, str]:
    """The ISO date and HH:MM in China, each empty if unknown. Of a period, `is_end` takes the last day."""
    if isinstance(value, dict):  # as Java, MongoDB and protobuf write an instant
        value = next((value[key] for key in ("time", "$date", "seconds") if key in value), None)
    text = as_text(value)[:200]
    moment = None
    with suppress(ValueError, OverflowError, TypeError):
        moment = datetime(*value[:5]) if isinstance(value, list) else _stamp(text)
        moment = moment.astimezone(CHINA) if moment.tzinfo else moment
    if moment:
        day, time = moment.date(), f"{moment:%H:%M}"
    else:
        if not (found := find_full_date(text)):
            return "", ""
        if is_end and (dated := resolve_dates(list(find_mentions(fold(text))), fold(text), "", None)[0]):
            found = dated[-1].day
        clocks = _CLOCK.findall(text) if not re.search(r"[午晚]|[ap]\.?m", text, re.I) else []
        day, time = found, f"{int(clocks[-1][0]):02}:{clocks[-1][1]}" if clocks else ""
    is_set = 2000 <= day.year < 2099 and day.isoformat() not in _SENTINELS
    return (day.isoformat(), "" if time == "00:00" else time) if is_set else ("", "")


def _stamp(text: str) -> datetime:
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1]), CHINA)
    if _MAIL_DATE.fullmatch(text):
        return parsedate_to_datetime(text.replace("-0000", "+0000"))
    if ":" in text:
        text = _ZONE.sub(lambda zone: f"{int(zone[1] or 0):+03}:{zone[2] or '00'}", text.replace("/", "-"))
    return datetime.fromisoformat(text)


def as_names(values: list[object]) -> list[str]:
    """Of organisers, given in one text, as a list, or as objects with a name."""
    members = (each for value in values for each in (value if isinstance(value, list) else [value]))
    texts = (each.get("name") if isinstance(each, dict) else each for each in members)
    text = "\n".join(as_text(each)[:2000] for each in texts if isinstance(each, str))
    names = re.split(r"[\n、，;；]|,(?! )", re.sub(r"\(https?:[^)]*\)|\s等$", "", text))
    return list(dict.fromkeys(name.strip()[:200] for name in names if name.strip() and not name.isdecimal()))[:20]


def as_level(text: str) -> str:
    return next((level for level, words in _LEVELS.items() if re.search(words, text, re.I)), "")
