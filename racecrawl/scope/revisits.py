"""Which known pages a run looks at again, and when each is next due. docs/daily-run.md gives the rules."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta

from racecrawl.items import Notice

MODES = ("due", "all", "new")
ROW = ("row_title", "row_date", "row_fields")  # what a request carries of its row in a list

_SHORTEST_WAIT = timedelta(hours=20)  # a daily run does not start at the same minute each day
_LONGEST_WAIT = timedelta(days=180)
# An extension is often announced after the deadline has passed.
_GRACE = timedelta(days=14)
_OPEN_WITHOUT_DEADLINE = timedelta(days=60)
_PROMPT_RETRIES = 5


@dataclass(slots=True)
class Visit:
    """What is known of one request: its row in the table `requests`."""

    url_key: str
    url: str
    source: str | None
    via: str | None  # the page that led to it
    request: str  # as JSON
    rules_key: str  # of the source's rules when it was last queued
    is_seed: bool
    first_round: int
    round_id: int  # the last that queued it
    state: str = "pending"  # then done, failed (transient), gone (404), skipped, old (before `since`) or twin
    status: int | None = None
    reason: str | None = None
    found: str | None = None  # notice, list, later list, page or redirect
    failures: int = 0  # in a row
    validators: dict[str, str] | None = None
    visited_at: datetime | None = None
    changed_at: datetime | None = None
    open_until: date | None = None
    due_at: datetime | None = None  # None is every run
    since: date | None = None  # of a seed: how far back its source is read


@dataclass(slots=True)
class Result:
    """How one try of a request ended."""

    status: int | None = None
    problem: str | None = None
    is_skipped: bool = False  # by a rule, where trying again at once would change nothing
    found: str | None = None
    validators: dict[str, str] | None = None
    notices: list[Notice] = field(default_factory=list)


@dataclass(frozen=True)
class Plan:
    revisit: str | None
    since: date | None
    round_id: int
    now: datetime

    def is_finished(self, known: Visit) -> bool:
        """By an interrupted run that this one carries on."""
        return known.round_id == self.round_id and known.state in ("done", "gone")

    def is_due(self, known: Visit) -> bool:
        if self.is_finished(known):
            return False
        if known.state == "old" and known.round_id == self.round_id:
            return False
        if known.state == "pending" or self.revisit in (None, "all"):
            return True
        if known.state == "old":
            return self.since is not None  # an earlier one than before
        if self.revisit == "new" and known.state == "done" and known.found in ("notice", "redirect"):
            return False
        return known.due_at is None or known.due_at <= self.now

    def is_too_old(self, row_date: str | None) -> bool:
        return bool(self.since and row_date and row_date < self.since.isoformat())

    def turns_page(self, rows: list[Visit], is_exploring: bool) -> bool:
        """Whether a list that shows these rows may have more on its next page."""
        dated_before = [row for row in rows if row.state == "old"]
        # A pinned row is out of order, so the page's last row decides.
        if self.since and 2 * len(dated_before) > len(rows) and rows[-1].state == "old":
            return False
        if not rows or is_exploring or self.revisit in (None, "all"):
            return True
        return any(row.state != "old" and (row.first_round == self.round_id or not row.visited_at) for row in rows)


def after(visit: Visit, result: Result, now: datetime) -> Visit:
    """The visit with its result, and the time of its next."""
    visit = replace(visit, status=result.status, reason=result.problem, visited_at=now, due_at=None)
    if result.is_skipped:
        visit.state, visit.failures = "skipped", visit.failures + 1
    elif result.status in (404, 410):
        visit.state, visit.failures, visit.validators = "gone", visit.failures + 1, None
        visit.due_at = now + _doubled(visit.failures - 1)
    elif result.problem:
        # A host that is down says nothing of this page, and must not put off its next visit.
        visit.state, visit.failures = "failed", visit.failures + (result.status is not None)
        visit.validators = None
        if visit.failures > _PROMPT_RETRIES and not _is_open(visit, now):
            visit.due_at = now + _doubled(visit.failures - _PROMPT_RETRIES - 1)
    else:
        visit.state, visit.failures = "done", 0
        if result.status != 304:
            _note_content(visit, result, now)
        if visit.found != "list" and not _is_open(visit, now):
            unchanged_for = now - (visit.changed_at or now)
            visit.due_at = now + min(max(unchanged_for / 2, _SHORTEST_WAIT), _LONGEST_WAIT)
    return visit


def _note_content(visit: Visit, result: Result, now: datetime) -> None:
    visit.validators = result.validators
    visit.found = "notice" if result.notices and result.found != "list" else result.found or "page"
    changes = [_last_change(notice, now) for notice in result.notices]
    visit.changed_at = max(changes, default=visit.changed_at or now)
    ends = [
        min(notice.deadline, date.max - _GRACE) + _GRACE if notice.deadline else changed.date() + _OPEN_WITHOUT_DEADLINE
        for notice, changed in zip(result.notices, changes, strict=True)
        if notice.kind == "contest"
    ]
    # A page that now redirects may come back.
    visit.open_until = max(ends, default=None if result.notices else visit.open_until)


def _last_change(notice: Notice, now: datetime) -> datetime:
    stored = notice.updated_at or now
    return (
        min(stored, datetime.combine(notice.published, time())) if notice.published and notice.revision == 1 else stored
    )


def _is_open(visit: Visit, now: datetime) -> bool:
    return visit.open_until is not None and now.date() <= visit.open_until


def _doubled(times: int) -> timedelta:
    return min(_SHORTEST_WAIT * (1 << min(times, 10)), _LONGEST_WAIT)
