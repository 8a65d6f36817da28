"""Contests' deadlines as an iCalendar file."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta

from icalendar import Calendar, Event

from racecrawl.catalog.editing.fields import LEVEL_LABELS
from racecrawl.items import Contest, LevelDeadline
from racecrawl.store.sql import key_of

_END = b"END:VCALENDAR\r\n"
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff]")


def to_ics(contests: Iterable[Contest], *, name: str, link: Callable[[Contest], str | None], lang: str = "zh") -> bytes:
    return b"".join(ics_parts(contests, name=name, link=link, lang=lang))


def ics_parts(
    contests: Iterable[Contest], *, name: str, link: Callable[[Contest], str | None], lang: str
) -> Iterator[bytes]:
    """An event at a time, so that memory stays flat. A contest without a deadline has none."""
    calendar = Calendar()
    calendar.add("version", "2.0")
    calendar.add("prodid", "-//racecrawl//contests//EN")
    for each in ("name", "x-wr-calname"):
        calendar.add(each, " ".join(_text(name).split()))
    yield calendar.to_ical().removesuffix(_END)
    for contest in contests:
        for key, deadline in _deadlines(contest).items():
            yield _event(contest, key, deadline, link(contest), lang).to_ical()
    yield _END


def _deadlines(contest: Contest) -> dict[str, LevelDeadline]:
    """By a key that outlasts a change of date."""
    if not contest.deadline:
        return {}
    level = next((each.level for each in contest.deadlines if each.date == contest.deadline), None)
    others = {each.level or "other": each for each in contest.deadlines if each.date != contest.deadline}
    return {"deadline": LevelDeadline(level, contest.deadline, contest.deadline_time), **others}


def _event(contest: Contest, key: str, deadline: LevelDeadline, url: str | None, lang: str) -> Event:
    created = contest.created_at or datetime(2000, 1, 1)
    updated = max(contest.updated_at or created, created)
    level = LEVEL_LABELS.get(deadline.level or "", ("", ""))
    prefix = f"{level[1]} deadline: ".strip().capitalize() + " " if lang == "en" else f"{level[0]}截止："
    event = Event()
    # The time of creation keeps two portals' contests apart in one person's calendar. A notice has no id.
    event.add("uid", f"{contest.id or key_of(str(contest.url))}-{key}-{created:%Y%m%d%H%M%S}@racecrawl")
    event.add("dtstamp", updated.replace(tzinfo=UTC))
    event.add("sequence", int((updated - created).total_seconds()))
    event.add("summary", _text(prefix + (contest.title or url or "")))
    event.add("dtstart", start := _start(deadline))
    event.add("dtend", start + timedelta(minutes=1) if deadline.time else start + timedelta(days=1))
    event.add("transp", "TRANSPARENT")
    evidence = contest.deadline_evidence if key == "deadline" else None
    if lines := [*filter(None, [evidence, "; ".join(contest.organizers), url])]:
        event.add("description", _text("\n".join(lines)))
    if url:
        event.add("url", "".join(_text(url).split()))
    return event


def _start(deadline: LevelDeadline) -> date:
    """A time has no zone, as in the notice. 24:00 is shown in the last minute of its own day."""
    if not deadline.time:
        return deadline.date
    return datetime.combine(deadline.date, time.fromisoformat(min(deadline.time, "23:59")))


def _text(text: str) -> str:
    return _CONTROL.sub(" ", text)
