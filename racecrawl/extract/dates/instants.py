"""A deadline's day, time and zone as a moment, and the zone in words."""

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from racecrawl.items import InputError

DEFAULT_ZONE = "Asia/Shanghai"
_ANYWHERE_ON_EARTH = "-12:00"
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])(1[0-4]|0?\d)(?::?([0-5]\d))?", re.I)


def clean_zone(typed: str) -> str:
    """As it is stored: an IANA name, or an offset such as -12:00. Raises ValueError."""
    if match := _OFFSET.fullmatch(typed):
        return f"{match[1]}{int(match[2]):02}:{match[3] or '00'}"
    zone = {"aoe": _ANYWHERE_ON_EARTH, "utc": "UTC", "gmt": "UTC"}.get(typed.lower(), typed)
    try:
        _tzinfo(zone)
    except (KeyError, ValueError, OSError):
        raise ValueError("It is not a time zone, such as Asia/Shanghai, UTC+8 or AoE.") from None
    return zone


def zone_setting(value: object) -> str:
    try:
        return clean_zone(str(value or DEFAULT_ZONE).strip())
    except ValueError as error:
        raise InputError(f"RACECRAWL_TIMEZONE is {value!r}. {error}") from None


def instant(day: date, clock: str, zone: str) -> datetime:
    """24:00 becomes the last minute of its own day."""
    return datetime.combine(day, time.fromisoformat(min(clock, "23:59")), _tzinfo(zone))


def in_zone(moment: datetime, zone: str) -> datetime:
    return moment.astimezone(_tzinfo(zone))


def zone_label(zone: str, day: date, clock: str | None = None) -> str:
    """AoE, UTC, or the offset at that moment, such as UTC-7: the same in every language."""
    if zone == _ANYWHERE_ON_EARTH:
        return "AoE"
    offset = f"{instant(day, clock or '24:00', zone):%z}"
    return "UTC" if not int(offset) else f"UTC{offset[0]}{int(offset[1:3])}" + f":{offset[3:5]}".removesuffix(":00")


def _tzinfo(zone: str) -> tzinfo:
    if match := _OFFSET.fullmatch(zone):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(offset if match[1] == "+" else -offset)
    return ZoneInfo(zone)
