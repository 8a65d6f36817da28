"""When the timer is due: a time of day or a cron line, in a zone."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime

from cronsim import CronSim, CronSimError

from racecrawl.extract.dates.instants import in_zone
from racecrawl.items import InputError
from racecrawl.reasons import Reason

OFF = "off"

_TIME = re.compile(r"([01]?\d|2[0-3]) ?: ?([0-5]\d)(?::00)?", re.ASCII)


def _plain(typed: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(typed)).strip().strip("\"'").split()).lower()


def clean_time(typed: object) -> str:
    if not (match := _TIME.fullmatch(_plain(typed))):
        raise InputError(Reason("settings/time"))
    return f"{int(match[1]):02}:{match[2]}"


def is_time(schedule: str | None) -> bool:
    return bool(_TIME.fullmatch(schedule or ""))


def clean_schedule(typed: object) -> str:
    """HH:MM, a cron line, or OFF."""
    text = _plain(typed)
    if text in (OFF, "0", "no", "false"):
        return OFF
    if is_time(text):
        return clean_time(text)
    try:
        next(CronSim(text, datetime(2000, 1, 1, tzinfo=UTC)))
    except (CronSimError, StopIteration, ValueError):
        raise InputError(Reason("settings/schedule", text=typed)) from None
    return text


@dataclass(frozen=True)
class Schedule:
    cron: str
    zone: str

    def after(self, moment: datetime) -> datetime:
        """In its zone. A time that the clocks skip in spring comes after the gap, and a repeated one comes once."""
        times = CronSim(self.cron, in_zone(moment, self.zone))
        return next(each for each in times if each.timestamp() > moment.timestamp())

    def falls(self, after: datetime, until: datetime) -> bool:
        return self.after(after).timestamp() <= until.timestamp()  # two times of one zone compare by the wall clock

    def __str__(self) -> str:
        return f"{self.cron} {self.zone}"


def daily(schedule: str | None, zone: str) -> Schedule | None:
    """Of what `clean_schedule` gave."""
    if not schedule or schedule == OFF:
        return None
    return Schedule(_cron(schedule, "*") if is_time(schedule) else schedule, zone)


def weekly(weekday: int, time: str, zone: str) -> Schedule:
    """Monday is 0."""
    return Schedule(_cron(time, str(weekday + 1)), zone)


def _cron(time: str, weekdays: str) -> str:
    hour, minute = map(int, time.split(":"))
    return f"{minute} {hour} * * {weekdays}"
