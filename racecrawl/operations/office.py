"""The office's settings: those saved at the desk, over which the environment and -s win."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from sqlalchemy import Connection

from racecrawl.extract.dates.instants import DEFAULT_ZONE, zone_setting
from racecrawl.items import InputError
from racecrawl.operations.timer.schedule import clean_schedule
from racecrawl.reasons import Reason
from racecrawl.scope.urls import is_http, origin_of, resolve
from racecrawl.store.actions import record_action
from racecrawl.store.values import first_value, get_value, set_value

SETTINGS = {
    "name": "RACECRAWL_SITE_NAME",
    "url": "RACECRAWL_SITE_URL",
    "schedule": "RACECRAWL_SCHEDULE",
    "zone": "RACECRAWL_TIMEZONE",
    "digest_to": "RACECRAWL_NOTIFY",
    "roundup_to": "RACECRAWL_ROUNDUP_NOTIFY",
}

MAX_NAME = 60

_SAVED = "office"


@dataclass(frozen=True, kw_only=True)
class Office:
    name: str | None = None
    url: str | None = None
    schedule: str | None = None  # a time of day, a cron line or "off". None until somebody chooses
    zone: str = DEFAULT_ZONE
    digest_to: tuple[str, ...] = field(default=(), repr=False)  # Apprise URLs, which hold passwords
    language: str = "zh"  # of the digest and the round-up
    roundup_to: tuple[str, ...] = field(default=(), repr=False)
    roundup_by: str = "category"  # or grade or level
    roundup_weekday: int = 0  # Monday
    roundup_time: str = "09:00"
    given: frozenset[str] = frozenset()  # the fields in which the environment or -s won


_FIELDS = {each.name for each in fields(Office)} - {"given"}


def read_office(connection: Connection, settings: Mapping[Any, Any]) -> Office:
    """`settings` are Scrapy's, or an environment."""
    return office_of(settings, get_value(connection, _SAVED))


def office_of(settings: Mapping[Any, Any], saved: Mapping[str, Any] | None = None) -> Office:
    given = {name: value for name, setting in SETTINGS.items() if (value := settings.get(setting))}
    values = {name: value for name, value in {**(saved or {}), **given}.items() if name in _FIELDS}
    for name in values.keys() & {"digest_to", "roundup_to"}:
        values[name] = (values[name],) if isinstance(values[name], str) else tuple(values[name])
    if "schedule" in given:
        values["schedule"] = clean_schedule(given["schedule"])
    return Office(**{**values, "zone": zone_setting(values.get("zone"))}, given=frozenset(given))


def saved_office(connection: Connection) -> Office:
    """Without the environment's values. No other transaction can change it until this one ends."""
    return office_of({}, _locked(connection))


def _locked(connection: Connection) -> dict[str, Any]:
    first_value(connection, _SAVED, {})
    return dict(get_value(connection, _SAVED, lock=True))


def save_office(connection: Connection, /, **changes: Any) -> list[str]:
    """Of values that were checked. None brings back the default. Returns the fields that changed."""
    assert changes.keys() <= _FIELDS
    before = _locked(connection)
    after = {name: value for name, value in {**before, **changes}.items() if value is not None}
    set_value(connection, _SAVED, after)
    old, new = office_of({}, before), office_of({}, after)
    return [name for name in changes if getattr(old, name) != getattr(new, name)]


def change_office(connection: Connection, user: str, /, **changes: Any) -> None:
    """The desk's activity names the settings, and never their values."""
    if changed := save_office(connection, **changes):
        detail = {"fields": [f"office.{name}" for name in sorted(changed)]}
        record_action(connection, user, "change_settings", {"subject": "", "detail": detail})


def clean_name(typed: str) -> str | None:
    name = "".join(filter(str.isprintable, " ".join(typed.split())))
    if len(name) > MAX_NAME:
        raise InputError(Reason("settings/name", count=MAX_NAME))
    return name or None


def clean_url(typed: str) -> str | None:
    if not (typed := typed.strip()):
        return None
    url = resolve(typed, typed)
    if not url or not is_http(url) or url != f"{origin_of(url)}/":
        raise InputError(Reason("settings/url"))
    return url.rstrip("/")
