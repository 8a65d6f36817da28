"""When a series' next edition is expected. No database or clock."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import pairwise
from statistics import median

from racecrawl.catalog.matching.profiles import SEASON

GRACE = timedelta(days=30)  # a call seldom comes in the same week each year
_YEAR = 365.25
_RECENT = 4  # editions: a contest that has moved is judged by its new time
_NEAR = 120  # days within which two contests that name no edition are rounds of one
_LONGEST = 550  # days from an edition's first round to its last
_MOST_MISSED = 2  # after more, it has probably ended


@dataclass
class Entry:
    """One contest of a series."""

    id: int
    status: str
    published: date | None  # at its source
    deadline: date | None
    closes_on: date
    number: int | None = None  # 18 of 第十八届
    year: int | None = None  # that its title names

    @property
    def day(self) -> date | None:
        return self.published or self.deadline


@dataclass
class Edition:
    """The contests of one time that a series was held, such as its campus round and its final."""

    contests: list[Entry] = field(default_factory=list)  # the earliest first

    @property
    def number(self) -> int | None:
        return next((each.number for each in self.contests if each.number), None)

    @property
    def named_year(self) -> int | None:
        return next((each.year for each in self.contests if each.year), None)

    @property
    def day(self) -> date | None:
        """When it was first announced, or else its deadline."""
        return next((each.day for each in self.contests if each.day), None)

    @property
    def year(self) -> int | None:
        return self.named_year or (self.day.year if self.day else None)


@dataclass(frozen=True)
class Estimate:
    day: date  # about when the next call should appear. Only its month means anything
    every_months: int
    editions: int  # how many it rests on; with one, the series is taken to be yearly

    def is_overdue(self, today: date) -> bool:
        return today > self.day + GRACE

    def has_lapsed(self, today: date) -> bool:
        """So many editions are missing that none should be promised."""
        return (today - self.day).days > _MOST_MISSED * self.every_months * _YEAR / 12


def group_editions(entries: Iterable[Entry]) -> list[Edition]:
    """Oldest first."""
    editions: list[Edition] = []
    for entry in sorted(entries, key=lambda each: (each.day is None, each.day or date.min, each.id)):
        if home := next((each for each in reversed(editions) if _belongs(entry, each)), None):
            home.contests.append(entry)
        else:
            editions.append(Edition([entry]))
    return sorted(editions, key=lambda each: (each.day or date(each.year or 1, 7, 1), each.number or 0))


def _belongs(entry: Entry, edition: Edition) -> bool:
    days = (entry.day - edition.day).days if entry.day and edition.day else None
    if entry.number and entry.number == edition.number:
        return days is None or days < _LONGEST  # years later, it is another host's count
    if entry.year and edition.named_year:
        # A school numbers its own round, so one year may have two numbers; a series that comes twice a year has too.
        is_renumbered = entry.number and edition.number and entry.number == edition.number + 1
        return entry.year == edition.named_year and not is_renumbered
    if entry.number and edition.number and entry.number == edition.number + 1:
        return False
    return days is not None and days < (SEASON if entry.number or edition.number else _NEAR)


def estimate_next(editions: Sequence[Edition], *, is_yearly: bool = False) -> Estimate | None:
    """None where there is no ground. `is_yearly` lets one edition be enough."""
    known = [(each.day, each.number) for each in editions if each.day and each.day.year < date.max.year - 5]
    dated = known[-_RECENT:]
    if not dated or not editions[-1].day or (len(dated) == 1 and not is_yearly):
        return None
    gaps = [_gap(*earlier, *later) for earlier, later in pairwise(dated)]
    last = dated[-1][0]
    if gaps and max(gaps) < SEASON:
        # Several a year, but one short gap is more often a second round than a habit.
        if len(gaps) > 1 and (days := median(gaps)) >= 20:
            return Estimate(last + timedelta(days=days), round(days * 12 / _YEAR), len(dated))
        if not is_yearly:
            return None
    # A gap may hide editions that were not collected, so the shortest is the period.
    every_gap = [_gap(*earlier, *later) for earlier, later in pairwise(known)]
    periods = [round(gap / _YEAR) for gap in every_gap if gap >= SEASON]
    years = min(periods, default=1)
    if years > 2 and not is_yearly:
        return None
    # One gap of two years is more often a missed edition, unless the numbers say that none was missed.
    is_counted = any(first and second == first + 1 for (_, first), (_, second) in pairwise(known))
    years = 2 if years == 2 and (is_counted or periods.count(2) > 1) else 1
    # Each edition says how far from the last one's time of year the series usually comes.
    shifts = [((day - last).days + _YEAR / 2) % _YEAR - _YEAR / 2 for day, _ in dated]
    shift = median([each for each in shifts if abs(each) < _NEAR])
    return Estimate(last + timedelta(days=round(years * _YEAR + shift)), years * 12, len(dated))


def _gap(first: date, first_number: int | None, second: date, second_number: int | None) -> float:
    """Days from one edition to the next. Their numbers tell how many were missed between them."""
    steps = second_number - first_number if first_number and second_number else 1
    days = (second - first).days
    return days / steps if steps > 1 and days / steps >= SEASON else days
