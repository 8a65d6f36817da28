"""A deadline's day, time and zone as a moment, and the zone in words."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from racecrawl.items import InputError

DEFAULT_ZONE = "Asia/Shanghai"
_ANYWHERE_ON_EARTH = "-12:00"
_FIRST_DAY, _LAST_DAY = date.min + timedelta(days=2), date.max - timedelta(days=2)  # that every zone has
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


def last_minute(day: date, clock: str | None, zone: str | tzinfo) -> datetime:
    """The last in which a deadline can be met. One with no time of day lasts the day."""
    wall = instant(min(max(day, _FIRST_DAY), _LAST_DAY), clock or "24:00", "UTC")
    return wall.replace(tzinfo=_tzinfo(zone) if isinstance(zone, str) else zone)


def stored_minute(day: date, clock: str | None, zone: str | None) -> datetime | None:
    """In UTC if it names a zone. Otherwise as written, since the site's zone may change. None for a bare day."""
    return last_minute(day, clock, zone or UTC).astimezone(UTC).replace(tzinfo=None) if clock or zone else None


def as_moment(when: date) -> datetime:
    """A bare day stands for its first minute."""
    return when if isinstance(when, datetime) else instant(when, "00:00", DEFAULT_ZONE)


def now_in(zone: str) -> datetime:
    return datetime.now(_tzinfo(zone))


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
