"""Series with their editions and what is expected of them, for the site, the desk and `series list`."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from sqlalchemy import Connection

from racecrawl.catalog.matching.series import Series
from racecrawl.catalog.series.estimate import Edition, Entry, Estimate, estimate_next, group_editions
from racecrawl.catalog.series.known import all_series, get_series
from racecrawl.items import to_record
from racecrawl.store.browse import LIVE
from racecrawl.store.series import contests_in_series, series_stamps

PUBLIC = ("published",)


@dataclass(frozen=True)
class History:
    series: Series
    editions: list[Edition]  # oldest first
    expected: Estimate | None  # it may lie in the past: see `is_overdue` and `has_lapsed`

    @property
    def contest_ids(self) -> list[int]:
        return [contest.id for edition in self.editions for contest in edition.contests]

    def to_record(self, today: date) -> dict[str, Any]:
        return {
            **to_record(self.series),
            "editions": self.contest_ids,
            "expected": to_record(self.expected and self.expected.day),
            "is_overdue": bool(self.expected and self.expected.is_overdue(today)),
        }


# By statuses and series: each History with all that it was made from, so that only what has changed is made again.
_last: dict[tuple[str, ...], dict[int, tuple[tuple[Series, object], History]]] = {}


def histories(connection: Connection, statuses: Collection[str] = LIVE) -> list[History]:
    """Of every series. The public site passes PUBLIC, and so learns nothing of contests that are not published."""
    stamps, last = series_stamps(connection, statuses), _last.get(tuple(statuses), {})
    known = {each.id: (each, stamps.get(each.id)) for each in all_series(connection)}
    kept = {key: last[key] for key, given in known.items() if key in last and last[key][0] == given}
    entries = _entries(connection, statuses, known.keys() - kept.keys())
    kept = {key: kept.get(key) or (given, _history(given[0], entries[key])) for key, given in known.items()}
    _last[tuple(statuses)] = kept
    found = [history for _, history in kept.values()]
    return [each for each in found if each.editions or not each.series.is_formed or statuses == LIVE]


def history_of(connection: Connection, series_id: int, statuses: Collection[str] = LIVE) -> History | None:
    if not (series := get_series(connection, series_id)):
        return None
    history = _history(series, _entries(connection, statuses, [series_id])[series_id])
    return history if history.editions or not series.is_formed or statuses == LIVE else None


def expected_soon(found: Iterable[History], today: date, months: int = 6) -> list[History]:
    """The soonest first. One whose day has just passed is still expected."""
    until = today + timedelta(days=round(months * 30.44))
    due = [(each.expected, each) for each in found if each.expected and not each.series.is_muted]
    due = [(estimate, each) for estimate, each in due if estimate.day <= until and not estimate.is_overdue(today)]
    return [each for _, each in sorted(due, key=lambda pair: pair[0].day)]


def overdue(found: Iterable[History], today: date) -> list[History]:
    """The graded series whose next edition should have come, the last to fall due first."""
    due = [(each.expected, each) for each in found if each.expected and each.series.grade and not each.series.is_muted]
    late = [(estimate.day, each) for estimate, each in due if estimate.is_overdue(today)]
    return [each for _, each in sorted(late, key=lambda pair: pair[0], reverse=True)]


def _entries(connection: Connection, statuses: Collection[str], ids: Collection[int]) -> defaultdict[int, list[Entry]]:
    found: defaultdict[int, list[Entry]] = defaultdict(list)
    for race_id, key, *values in contests_in_series(connection, statuses, ids):
        found[key].append(Entry(race_id, *values))
    return found


def _history(series: Series, entries: list[Entry]) -> History:
    editions = group_editions(entries)
    # A contest that is on a list, the nation's or the office's, is taken to be yearly until its editions say otherwise.
    return History(series, editions, estimate_next(editions, is_yearly=not series.is_formed or bool(series.grade)))
