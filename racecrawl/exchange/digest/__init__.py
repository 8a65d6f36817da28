"""What is new, changed, cancelled, waiting for the editor, closing soon and broken."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from sqlalchemy import Connection

from racecrawl.catalog.closing import is_open
from racecrawl.catalog.compose import compose
from racecrawl.catalog.contests import iter_contests, load_contests
from racecrawl.exchange.cell_dates import read_option
from racecrawl.exchange.export import contest_link
from racecrawl.extract.dates.instants import as_moment
from racecrawl.items import Contest, InputError, to_record
from racecrawl.operations.status import status_records
from racecrawl.store.browse import Filters, find_contests
from racecrawl.store.contests import contest_rows, load_notices
from racecrawl.store.exchange import added_between, members_before, touched_between
from racecrawl.store.matches import asked_notices, count_asked
from racecrawl.store.sql import batches, utc_now

Entry = dict[str, Any]

_MAX_DAYS = 36500


@dataclass
class Digest:
    since: datetime
    until: datetime  # which the next digest begins with
    new: list[Entry]  # the nearest deadline first
    new_but_closed: int
    changed: list[Entry]  # the moved deadlines first
    closing: list[Entry]
    broken: list[Entry]
    quiet: list[Entry] = field(default_factory=list)
    _: KW_ONLY
    cancelled: list[Entry] = field(default_factory=list)
    waiting: list[Entry] = field(default_factory=list)  # published, with a change that the editor has yet to accept
    later: list[Entry] = field(default_factory=list)  # later notices whose contest the editor has yet to choose


def read_since(days: int | None, typed: str | None) -> datetime | None:
    """In UTC. A date is the user's own, so it begins at local midnight."""
    if days is not None:
        if not 1 <= days <= _MAX_DAYS:
            raise InputError(f"--days is a number from 1 to {_MAX_DAYS}.")
        return utc_now() - timedelta(days=days)
    if typed is None:
        return None
    day, clock = read_option("--since", typed)
    moment = datetime.combine(day, time.fromisoformat(min(clock or "00:00", "23:59"))).astimezone(UTC)
    if moment > datetime.now(UTC):
        raise InputError("--since lies in the future.")
    return moment.replace(tzinfo=None)


def make_digest(connection: Connection, since: datetime, until: datetime, today: date, site_url: str | None) -> Digest:
    added = added_between(connection, since, until)
    new: list[Entry] = []
    changed: list[Entry] = []
    cancelled: list[Entry] = []
    for each in iter_contests(connection, added):
        if each.is_cancelled:
            cancelled.append(_entry(each, site_url))
        elif is_open(each, as_moment(today)):
            new.append(_entry(each, site_url))
    closed = len(added) - len(new) - len(cancelled)
    for each, change in _changes(connection, since, until):
        (cancelled if change.pop("is_cancelled") else changed).append(_entry(each, site_url) | change)
    waiting = find_contests(connection, Filters.at(today, statuses=("published",), to_review=True))
    closing = find_contests(connection, Filters.at(today, state="closing", statuses=("new", "published")))
    names = ("id", "name", "source", "state", "reason", "advice", "quiet")
    health = status_records(connection)
    return Digest(
        since,
        until,
        sorted(new, key=lambda each: each["deadline"] or date.max.isoformat()),
        closed,
        sorted(changed, key=lambda each: not each["is_moved"]),
        [_entry(each, site_url) for each in iter_contests(connection, closing)],
        [{name: each[name] for name in names} for each in health if each["broken"]],
        [{name: each[name] for name in names} for each in health if each["quiet"]],
        cancelled=cancelled,
        waiting=[
            _entry(each, site_url) | {"link": _desk_link(site_url, f"contests/{each.id}") or each.url}
            for each in iter_contests(connection, waiting)
        ],
        later=_later_notices(connection, site_url),
    )


def _desk_link(site_url: str | None, path: str) -> str | None:
    return f"{site_url.strip().rstrip('/')}/admin/{path}" if site_url else None


def _later_notices(connection: Connection, site_url: str | None) -> list[Entry]:
    ids = asked_notices(connection, 0, count_asked(connection))
    notices = load_notices(connection, ids)
    return [
        {
            "notice_id": key,
            "title": notices[key].title,
            "link": _desk_link(site_url, f"later/{key}") or notices[key].url,
        }
        for key in ids
        if key in notices
    ]


def _entry(contest: Contest, site_url: str | None) -> Entry:
    entry = {name: to_record(getattr(contest, name)) for name in ("id", "status", "title", "deadline", "deadline_time")}
    entry["deadline_zone"] = contest.deadline_zone
    return entry | {"link": contest_link(contest, site_url), "is_sure": contest.is_sure, "doubts": contest.doubts}


def _changes(connection: Connection, since: datetime, until: datetime) -> Iterator[tuple[Contest, Entry]]:
    """What each contest's notices said then and say now, whatever an editor has laid over that."""
    for batch in batches(touched_between(connection, since, until), 200):
        rows = contest_rows(connection, batch)
        versions = [members_before(connection, batch, moment) for moment in (since, until)]
        for contest in load_contests(connection, batch):
            then, now = (members[contest.id] for members in versions)
            before, after = (compose(members, rows[contest.id].anchor_id) for members in (then, now))
            old, new = _deadline(before), _deadline(after)
            is_moved = bool(then) and old != new
            is_cancelled = bool(after.get("is_cancelled") and not before.get("is_cancelled"))
            is_revised = any(key in now and now[key].revision != each.revision for key, each in then.items())
            if is_moved or is_cancelled or is_revised:
                deadlines = {"old_deadline": old, "new_deadline": new}
                yield contest, {"is_moved": is_moved, **deadlines, "is_cancelled": is_cancelled}


def _deadline(record: dict[str, Any]) -> str | None:
    return " ".join(filter(None, [record.get("deadline"), record.get("deadline_time")])) or None
