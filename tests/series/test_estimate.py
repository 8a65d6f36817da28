from datetime import date

import pytest

from racecrawl.catalog.series.estimate import Entry, estimate_next, group_editions


def editions(*calls):
    """A call is its day, and may go on with its number."""
    entries = []
    for key, call in enumerate(calls):
        day, number = date.fromisoformat(call[:10]), int(call[10:] or 0) or None
        entries.append(Entry(key, "published", day, None, day, number))
    return group_editions(entries)


@pytest.mark.parametrize(
    ("calls", "groups"),
    [
        (["2024-10-10 15", "2025-05-01 15", "2025-10-12 16"], [[0, 1], [2]]),
        (["2025-03-01", "2025-04-20", "2026-03-01"], [[0, 1], [2]]),
        (["2021-03-01 4", "2025-03-01 4"], [[0], [1]]),
        (["2025-03-01 4", "2025-06-01 5"], [[0], [1]]),
    ],
)
def test_rounds_are_one_edition(calls, groups):
    assert [[each.id for each in edition.contests] for edition in editions(*calls)] == groups


@pytest.mark.parametrize(
    ("calls", "month"),
    [
        (["2024-03-10", "2025-03-20"], "2026-03"),
        (["2023-12-28", "2025-01-05", "2025-12-20"], "2026-12"),
        (["2021-05-10 7", "2023-05-10 8", "2025-05-10 9"], "2027-05"),
        (["2023-05-10 7", "2025-05-10 9"], "2026-05"),
        (["2023-03-10", "2024-03-12", "2025-05-30"], "2026-03"),
        (["2024-03-10 1", "2024-09-10 2", "2025-03-10 3"], "2025-09"),
        (["2023-05-10", "2025-05-10"], "2026-05"),
        (["2021-05-10", "2023-05-10", "2025-05-10"], "2027-05"),
        (["2018-03-10", "2025-03-10"], None),
        (["2025-03-10"], None),
        ([], None),
    ],
)
def test_the_next_edition(calls, month):
    estimate = estimate_next(editions(*calls))
    assert (estimate and f"{estimate.day:%Y-%m}") == month


def test_a_listed_contest_is_yearly_and_falls_overdue_after_a_month():
    estimate = estimate_next(editions("2025-03-10"), is_yearly=True)
    assert estimate.day == date(2026, 3, 10)
    assert [estimate.is_overdue(date(2026, 4, day)) for day in (9, 10)] == [False, True]
    assert [estimate.has_lapsed(date(year, 6, 1)) for year in (2027, 2028)] == [False, True]
