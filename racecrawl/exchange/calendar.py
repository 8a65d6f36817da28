"""Contests' deadlines as an iCalendar file."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime, timedelta

from icalendar import Alarm, Calendar, Event, vDuration

from racecrawl.catalog.closing import deadlines_of
from racecrawl.catalog.editing.fields import LEVEL_LABELS
from racecrawl.catalog.later.standing import cancellation_of, moves_to
from racecrawl.extract.dates.instants import DEFAULT_ZONE, instant, zone_label
from racecrawl.items import Contest, LevelDeadline
from racecrawl.store.sql import key_of

_END = b"END:VCALENDAR\r\n"
_REFRESH_HOURS = 6
_WARNING = timedelta(days=3)
_MORNING = timedelta(hours=9)  # a whole day begins at midnight, when nobody wants to be rung
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff]")


def to_ics(
    contests: Iterable[Contest],
    *,
    name: str,
    link: Callable[[Contest], str | None],
    lang: str = "zh",
    zone: str = DEFAULT_ZONE,
) -> bytes:
    return b"".join(ics_parts(contests, name=name, link=link, lang=lang, zone=zone))


def ics_parts(
    contests: Iterable[Contest],
    *,
    name: str,
    link: Callable[[Contest], str | None],
    lang: str,
    zone: str = DEFAULT_ZONE,
) -> Iterator[bytes]:
    """An event at a time, so that memory stays flat. `zone` is that of the deadlines which name none."""
    calendar = Calendar()
    calendar.add("version", "2.0")
    calendar.add("prodid", "-//racecrawl//contests//EN")
    for each in ("name", "x-wr-calname"):
        calendar.add(each, " ".join(_text(name).split()))
    if zone[0].isalpha():  # an offset has no name that a calendar would know
        calendar.add("x-wr-timezone", zone)
    calendar.add("refresh-interval", vDuration(timedelta(hours=_REFRESH_HOURS)), parameters={"value": "DURATION"})
    calendar.add("x-published-ttl", f"PT{_REFRESH_HOURS}H")
    yield calendar.to_ical().removesuffix(_END)
    for contest in contests:
        for key, deadline in _deadlines(contest).items():
            yield _event(contest, key, deadline, link(contest), lang, zone).to_ical()
    yield _END


def _deadlines(contest: Contest) -> dict[str, LevelDeadline]:
    """By a key that outlasts a change of date."""
    deadlines = deadlines_of(contest)
    own = next((each for each in deadlines if each.date == contest.deadline), None)
    return {"deadline" if each is own else each.level or "other": each for each in deadlines}


def _event(contest: Contest, key: str, deadline: LevelDeadline, url: str | None, lang: str, zone: str) -> Event:
    created = contest.created_at or datetime(2000, 1, 1)
    updated = max(contest.updated_at or created, created)
    level = LEVEL_LABELS.get(deadline.level or "", ("", ""))
    prefix = f"{level[1]} deadline: ".strip().capitalize() + " " if lang == "en" else f"{level[0]}截止："
    event = Event()
    # The time of creation keeps two portals' contests apart in one person's calendar. A notice has no id.
    event.add("uid", f"{contest.id or key_of(str(contest.url))}-{key}-{created:%Y%m%d%H%M%S}@racecrawl")
    event.add("dtstamp", updated.replace(tzinfo=UTC))
    # The counts tell apart two versions of one second.
    counts = (contest.revision or 1) - 1 + len(contest.amendments) + contest.is_cancelled
    event.add("sequence", int((updated - created).total_seconds()) + counts)
    if contest.is_cancelled:  # in words too, since some calendars show no status
        event.add("status", "CANCELLED")
        prefix = "Cancelled: " if lang == "en" else "已取消："
    event.add("summary", summary := _text(prefix + (contest.name or contest.title or url or "")))
    event.add("dtstart", start := _start(deadline, zone))
    event.add("dtend", start + timedelta(minutes=1) if deadline.time else start + timedelta(days=1))
    event.add("transp", "TRANSPARENT")
    evidence = contest.deadline_evidence if key == "deadline" else None
    labels = [*filter(None, [contest.series, contest.grade])]
    if labels:
        event.add("categories", [*map(_text, labels)])
    news = _news(contest, deadline, lang)
    said = [news, _as_written(deadline, zone), evidence, " · ".join(labels), "; ".join(contest.organizers), url]
    if lines := [*filter(None, said)]:
        event.add("description", _text("\n".join(lines)))
    if url:
        event.add("url", "".join(_text(url).split()))
    if not contest.is_cancelled:
        event.add_component(_alarm(summary, -_WARNING if deadline.time else _MORNING - _WARNING))
    return event


def _alarm(words: str, offset: timedelta) -> Alarm:
    alarm = Alarm()
    for name, value in (("action", "DISPLAY"), ("description", words), ("trigger", offset)):
        alarm.add(name, value)
    return alarm


def _as_written(deadline: LevelDeadline, zone: str) -> str | None:
    """With its zone, since a calendar shows a time in its owner's, and a whole day in none."""
    if not (deadline.time or deadline.zone):
        return None
    label = zone_label(deadline.zone or zone, deadline.date, deadline.time)
    return " ".join(filter(None, [str(deadline.date), deadline.time, label]))


def _news(contest: Contest, deadline: LevelDeadline, lang: str) -> str | None:
    if cancellation := cancellation_of(contest):
        return " ".join(filter(None, [cancellation.title, cancellation.url]))
    if moves := moves_to(contest, deadline.date, deadline.level):
        return f"{'Earlier deadline: ' if lang == 'en' else '原截止日期：'}{moves[0].old_deadline}"
    return None


def _start(deadline: LevelDeadline, zone: str) -> date:
    """In UTC, which a calendar shows in its owner's own time."""
    if not deadline.time:
        return deadline.date
    return instant(deadline.date, deadline.time, deadline.zone or zone).astimezone(UTC)


def _text(text: str) -> str:
    return _CONTROL.sub(" ", text)
