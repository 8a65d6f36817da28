"""When a contest closes. No database or clock."""

from datetime import date, timedelta
from typing import Any

from racecrawl.items import Contest

_OPEN_WITHOUT_DATES = timedelta(days=60)


def closing_columns(contest: Contest) -> dict[str, Any]:
    """What lists need to tell whether it is open."""
    return {"closes_on": _closes_on(contest)}


def _closes_on(contest: Contest) -> date:
    """The last day on which it counts as open."""
    if contest.deadline:
        return max([contest.deadline, *(each.date for each in contest.deadlines)])
    if events := [each.date for each in contest.schedule if each.role == "event"]:
        return max(events)
    assert contest.created_at
    return min(contest.published or contest.created_at.date(), date.max - _OPEN_WITHOUT_DATES) + _OPEN_WITHOUT_DATES
