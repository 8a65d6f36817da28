"""When a contest closes, and whether it has. `store/browse.py` asks the same in SQL. No database or clock."""

from datetime import date, datetime, timedelta
from typing import Any

from racecrawl.extract.dates.instants import DEFAULT_ZONE, last_minute, stored_minute
from racecrawl.extract.dates.years import last_year
from racecrawl.items import Contest, LevelDeadline

_OPEN_WITHOUT_DATES = timedelta(days=60)


def closing_columns(contest: Contest) -> dict[str, Any]:
    """What lists need to tell whether it is open."""
    deadlines = deadlines_of(contest) or [LevelDeadline(None, _last_day_without_deadline(contest))]
    columns = {"closes_on": max(each.date for each in deadlines), "is_cancelled": contest.is_cancelled}
    for name, each in (("due", deadlines[0]), ("closes", deadlines[-1])):
        columns |= {f"{name}_at": stored_minute(each.date, each.time, each.zone), f"{name}_in_utc": bool(each.zone)}
    return columns


def deadlines_of(contest: Contest) -> list[LevelDeadline]:
    """Its own and those of its other levels, the earliest first."""
    if not contest.deadline:
        return []
    same = next((each for each in contest.deadlines if each.date == contest.deadline), None)
    level, url = (same.level, same.url) if same else (None, None)
    own = LevelDeadline(level, contest.deadline, contest.deadline_time, url, zone=contest.deadline_zone)
    found = [own, *(each for each in contest.deadlines if each is not same)]
    return sorted(found, key=lambda each: last_minute(each.date, each.time, each.zone or DEFAULT_ZONE))


def days_left(day: date, time: str | None, zone: str | None, now: datetime) -> int | None:
    """By the calendar of `now`, whose zone is also that of a deadline which names none. None once it has passed."""
    last = last_minute(day, time, zone or now.tzinfo or DEFAULT_ZONE).astimezone(now.tzinfo)
    return (last.date() - now.date()).days if last >= now.replace(second=0, microsecond=0) else None


def upcoming_deadline(contest: Contest, now: datetime) -> LevelDeadline | None:
    """The first that has not passed."""
    return next(
        (each for each in deadlines_of(contest) if days_left(each.date, each.time, each.zone, now) is not None), None
    )


def is_open(contest: Contest, now: datetime) -> bool:
    if contest.is_cancelled:
        return False
    if contest.deadline:
        return upcoming_deadline(contest, now) is not None
    return (contest.closes_on or date.max) >= now.date()


def _last_day_without_deadline(contest: Contest) -> date:
    if events := [each.date for each in contest.schedule if each.role == "event"]:
        return max(events)
    assert contest.created_at
    last = min(contest.published or contest.created_at.date(), date.max - _OPEN_WITHOUT_DATES) + _OPEN_WITHOUT_DATES
    # The day on which an undated notice was crawled says little of its age.
    year = None if contest.published else last_year(contest.title)
    return min(last, date(year, 12, 31)) if year else last
