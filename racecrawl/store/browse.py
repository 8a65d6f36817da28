"""Finds and orders contests and notices, for the site, the desk and `export`."""

from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Any, Self

from sqlalchemy import ColumnElement, Connection, LargeBinary, Row, Select, case, false, func, literal, or_, select

from racecrawl.extract.dates.instants import as_moment
from racecrawl.items import InputError
from racecrawl.search.query import Reader
from racecrawl.store.tables import images, match_profiles, notices, race, race_pairs
from racecrawl.store.words import Search, notice_has, search_contests

STATES = ("open", "closing", "closed")
LIVE = ("new", "published", "rejected")  # the other statuses are deleted and merged
CLOSING_WITHIN = timedelta(days=7)
MAYBE = 0.1  # from this probability up, a notice that was set aside is worth a look
MAX_QUERY = 200
_FEW_IDS = 200
_ZONES_APART = timedelta(days=2)
_NOTICE_ROWS = select(
    *notices.c["id", "url", "source", "kind", "title", "published", "deadline", "details", "is_dismissed"]
)
_UNDECIDED = (notices.c.race_id.is_(None), notices.c.is_dismissed == false())


# The editor's queue, as fields of `Filters`.
QUEUE: dict[str, Any] = {"to_review": True, "statuses": ("new", "published")}


@dataclass(frozen=True)
class Filters:
    today: date
    query: str | None = None
    category: str | None = None
    level: str | None = None
    state: str | None = None  # one of STATES; `open` includes `closing`
    due_from: date | None = None
    due_until: date | None = None
    statuses: tuple[str, ...] = LIVE
    to_review: bool = False  # only the new and the changed
    _: KW_ONLY
    is_sure: bool = False  # only those that can be published unread
    now: datetime | None = None  # in the site's zone; without it, the start of `today`
    keeps_cancelled: bool = False  # `state` goes by the dates alone, so that a subscriber hears of a cancellation
    series_id: int | None = None
    grade: str | None = None
    is_muted: bool = False  # only the new ones that a muted series keeps out of the queue
    found_after: datetime | None = None  # in UTC
    search: Search | None = None  # for `query`, made beforehand: see `catalog.searchable.with_search`

    @classmethod
    def at(cls, now: date, query: str | None = None, **others: Any) -> Self:
        moment = as_moment(now)
        return cls(moment.date(), query, now=moment, **others)

    @property
    def minute(self) -> datetime:
        return as_moment(self.now or self.today).replace(second=0, microsecond=0)

    @property
    def words(self) -> list[str]:
        if len(self.query or "") > MAX_QUERY:
            raise InputError(f"A search holds at most {MAX_QUERY} characters.")
        return list(dict.fromkeys((self.query or "").split()))

    @property
    def made_search(self) -> Search | None:
        return self.search if self.search and self.search.query == self.query else None


def _conditions(connection: Connection, filters: Filters) -> list[ColumnElement[bool]]:
    found: list[ColumnElement[bool]] = [race.c.status.in_(filters.statuses)]
    if "deleted" in filters.statuses:  # nothing is left of one whose rescue or split was undone
        found.append(race.c.title.is_not(None) | select(notices.c.id).where(notices.c.race_id == race.c.id).exists())
    if filters.to_review:
        found.append(or_(race.c.status == "new", race.c.is_changed))
    if filters.to_review or filters.is_muted:
        is_muted = race.c.is_muted & (race.c.status == "new")
        found.append(is_muted if filters.is_muted else ~is_muted)
    if filters.is_sure:
        found.append(_is_sure(filters))
    # A change to a published contest needs a look even when the contest is over.
    is_open = or_(_is_open(filters), race.c.is_changed) if filters.to_review else _is_open(filters)
    if filters.state:
        closed = ~is_open | race.c.is_cancelled if filters.keeps_cancelled else ~is_open
        found.append({"open": is_open, "closing": _is_closing(filters), "closed": closed}[filters.state])
    found += [
        race.c[name] == value
        for name in ("category", "level", "series_id", "grade")
        if (value := getattr(filters, name))
    ]
    if filters.due_from or filters.due_until:
        found.append(_is_due(filters.due_from or date.min, filters.due_until or date.max))
    if filters.found_after:
        found.append(race.c.created_at > filters.found_after)
    if filters.words:
        found.append(_is_among((filters.made_search or search_contests(connection, filters.query or "")).ids))
    return found


def _is_sure(filters: Filters) -> ColumnElement[bool]:
    """One that is over, or that may be a duplicate, needs a decision however well it was read."""
    other = race.alias()
    status = select(other.c.status).where(other.c.id == race_pairs.c.other_id).scalar_subquery()
    pairs = select(race_pairs.c.other_id).where(race_pairs.c.race_id == race.c.id, race_pairs.c.reason.is_not(None))
    is_ahead = race.c.deadline.is_not(None) & _lasts_until("due", filters.minute) & ~race.c.is_cancelled
    return race.c.is_sure & (race.c.status == "new") & is_ahead & ~pairs.where(status.in_(LIVE)).exists()


def sure_among(connection: Connection, ids: Collection[int], today: date) -> set[int]:
    return set(connection.scalars(select(race.c.id).where(race.c.id.in_(ids), _is_sure(Filters.at(today)))))


@lru_cache(maxsize=4)  # one page counts its search in several ways
def _is_among(ids: frozenset[int]) -> ColumnElement[bool]:
    """Many ids go as one value with a byte for each contest, which is far quicker to send and to parse."""
    if len(ids) <= _FEW_IDS:
        return race.c.id.in_(sorted(ids))
    marks, yes = bytearray(b"n" * max(ids)), ord("y")
    for race_id in ids:
        marks[race_id - 1] = yes
    return func.substr(literal(bytes(marks), LargeBinary), race.c.id, 1) == literal(b"y", LargeBinary)


def _lasts_until(which: str, minute: datetime) -> ColumnElement[bool]:
    """Whether the first deadline (`due`) or the last (`closes`) can still be met then. See `catalog.closing`."""
    day, last = race.c.deadline if which == "due" else race.c.closes_on, race.c[f"{which}_at"]
    exactly = case(
        (last.is_(None), day >= minute.date()),
        (race.c[f"{which}_in_utc"], last >= minute.astimezone(UTC).replace(tzinfo=None)),
        else_=last >= minute.replace(tzinfo=None),
    )
    return (day >= minute.date() - _ZONES_APART) & exactly  # the first part lets an index skip most rows


def _is_open(filters: Filters) -> ColumnElement[bool]:
    lasts = _lasts_until("closes", filters.minute)
    return lasts if filters.keeps_cancelled else lasts & ~race.c.is_cancelled


def _is_closing(filters: Filters) -> ColumnElement[bool]:
    now = filters.minute
    beyond = datetime.combine(now.date() + CLOSING_WITHIN + timedelta(days=1), time.min, now.tzinfo)
    is_first_soon = _lasts_until("due", now) & ~_lasts_until("due", beyond)
    return race.c.deadline.is_not(None) & _is_open(filters) & (is_first_soon | ~_lasts_until("closes", beyond))


def _is_due(first: date, last: date) -> ColumnElement[bool]:
    """Where its levels have different deadlines, `closes_on` is the last of them."""
    either = race.c.deadline.between(first, last) | (race.c.closes_on <= last)
    return race.c.deadline.is_not(None) & (race.c.closes_on >= first) & either


def _named_first(filters: Filters) -> frozenset[int]:
    """Those that the search finds by their names, where it finds others too."""
    search = filters.made_search
    return search.named if search and len(search.named) < len(search.ids) else frozenset()


def _ordered(query: Select[Any], filters: Filters, order: str) -> Select[Any]:
    if order == "best" and (named := _named_first(filters)):
        query = query.order_by(_is_among(named).desc())
    if order in ("urgent", "best"):  # the nearest deadline, then the open ones that give none, then the last to close
        upcoming = case(
            (~_is_open(filters), date.max),
            (race.c.deadline.is_(None), date.max - timedelta(days=1)),
            (_lasts_until("due", filters.minute), race.c.deadline),
            else_=race.c.closes_on,
        )
        return query.order_by(upcoming, race.c.closes_on.desc(), race.c.id.desc())
    return query.order_by(*{"latest": (race.c.published_at.desc(), race.c.id.desc()), "id": (race.c.id,)}[order])


def find_contests(
    connection: Connection, filters: Filters, order: str = "urgent", offset: int = 0, limit: int | None = None
) -> list[int]:
    """Their ids. `order` is urgent, best (as urgent, but those named by the search first), latest or id."""
    query = select(race.c.id).where(*_conditions(connection, filters))
    return list(connection.scalars(_ordered(query, filters, order).offset(offset or None).limit(limit)))


def count_contests(connection: Connection, filters: Filters) -> int:
    return connection.execute(select(func.count()).where(*_conditions(connection, filters))).scalar_one()


def page_of_contests(
    connection: Connection, filters: Filters, order: str, offset: int, limit: int
) -> tuple[list[int], int]:
    """Their ids, and how many there are on all pages."""
    conditions = _conditions(connection, filters)
    total = connection.execute(select(func.count()).where(*conditions)).scalar_one()
    if offset >= total:
        return [], total
    if order == "urgent" or (order == "best" and not _named_first(filters)):
        # Open contests come first and are few, so as a rule the closed ones need not be sorted.
        open_count = connection.execute(select(func.count()).where(*conditions, _is_open(filters))).scalar_one()
        conditions += [_is_open(filters)] if offset + limit <= open_count else []
    query = _ordered(select(race.c.id).where(*conditions), filters, order)
    return list(connection.scalars(query.offset(offset).limit(limit))), total


def contest_deadlines(connection: Connection, filters: Filters) -> list[Row[Any]]:
    """Just enough for a calendar."""
    query = select(*race.c["id", "title", "deadline", "closes_on"]).where(*_conditions(connection, filters))
    return list(connection.execute(query.order_by(race.c.is_cancelled, race.c.closes_on, race.c.id)))


def picture_sizes(connection: Connection, hashes: Collection[str]) -> dict[str, tuple[int, int]]:
    query = select(*images.c["sha256", "width", "height"]).where(images.c.sha256.in_(hashes))
    return {row.sha256: (row.width, row.height) for row in connection.execute(query)} if hashes else {}


def notice_conditions(filters: Filters) -> list[ColumnElement[bool]]:
    """A notice is searched by its title, and is open until its deadline."""
    deadline = notices.c.deadline
    terms = search.terms if (search := filters.made_search) else Reader().terms(" ".join(filters.words))
    found = list(map(notice_has, terms))
    found += [notices.c.category == filters.category] if filters.category else []
    found += [notices.c.details["level"].as_string() == filters.level] if filters.level else []
    if filters.state:
        clock, zone = (notices.c.details[name].as_string() for name in ("deadline_time", "deadline_zone"))
        is_ahead = clock.is_(None) | zone.is_not(None) | (clock >= f"{filters.minute:%H:%M}")
        is_open = (deadline > filters.today) | (deadline == filters.today) & is_ahead
        closing = is_open & (deadline <= filters.today + CLOSING_WITHIN)
        states = {"open": is_open, "closing": closing, "closed": ~is_open}
        found.append(states[filters.state])
    found += [deadline >= filters.due_from] if filters.due_from else []
    found += [deadline <= filters.due_until] if filters.due_until else []
    return found


def _aside_conditions(filters: Filters, kind: str | None) -> list[ColumnElement[bool]]:
    return [notices.c.race_id.is_(None), *notice_conditions(filters), *([notices.c.kind == kind] if kind else [])]


def set_aside_notices(
    connection: Connection, filters: Filters, kind: str | None, offset: int, limit: int
) -> list[Row[Any]]:
    """Those that belong to no contest, the newest first and the undated last."""
    query = _NOTICE_ROWS.where(*_aside_conditions(filters, kind)).order_by(
        notices.c.published.desc(), notices.c.id.desc()
    )
    return list(connection.execute(query.offset(offset).limit(limit)))


def count_set_aside(connection: Connection, filters: Filters, kind: str | None) -> int:
    return connection.execute(select(func.count()).where(*_aside_conditions(filters, kind))).scalar_one()


def _maybe_conditions(filters: Filters) -> list[ColumnElement[bool]]:
    is_asked = select(match_profiles.c.owner).where(match_profiles.c.owner == notices.c.id, match_profiles.c.is_asked)
    return [*_UNDECIDED, notices.c.contest_probability >= MAYBE, ~is_asked.exists(), *notice_conditions(filters)]


def maybe_notices(connection: Connection, filters: Filters, offset: int, limit: int) -> list[Row[Any]]:
    """Those that were set aside but may be contests, the likeliest first."""
    order = notices.c.contest_probability.desc(), notices.c.id.desc()
    query = _NOTICE_ROWS.where(*_maybe_conditions(filters)).order_by(*order)
    return list(connection.execute(query.offset(offset).limit(limit)))


def count_maybe(connection: Connection, filters: Filters) -> int:
    return connection.execute(select(func.count()).where(*_maybe_conditions(filters))).scalar_one()


def count_unrated(connection: Connection) -> int:
    """The notices set aside that have no probability, since an earlier release read them."""
    query = select(func.count()).where(*_UNDECIDED, notices.c.contest_probability.is_(None))
    return connection.execute(query).scalar_one()
