from datetime import date, datetime, timedelta

import pytest

from racecrawl.items import Notice
from racecrawl.scope.revisits import Plan, Result, Visit, after

NOW = datetime(2030, 6, 1, 7)


def visited(result, times=1):
    visit = Visit("key", "http://a.cn/1", None, None, "{}", "rules", False, 1, 1)
    for _ in range(times):
        visit = after(visit, result, NOW)
    return visit


def stored(**fields):
    return Result(200, notices=[Notice(revision=1, updated_at=NOW, **fields)])


@pytest.mark.parametrize(
    "result",
    [
        Result(200, found="list"),
        Result(500, "HTTP 500"),
        stored(kind="contest", deadline=date(2030, 5, 20)),
        stored(kind="contest", deadline=date.max),
        stored(kind="contest", published=date(2030, 5, 1)),
    ],
)
def test_what_every_run_looks_at(result):
    assert Plan("due", None, 2, NOW).is_due(visited(result))


def test_a_quiet_page_is_looked_at_less_and_less_often():
    visit, days = visited(stored(kind="result", published=NOW.date())), []
    while len(days) < 20:
        days.append((visit.due_at - visit.visited_at) / timedelta(days=1))
        visit = after(visit, Result(304), visit.due_at)
    assert days == sorted(days)
    assert (round(days[0]), days[-1]) == (1, 180)


def test_a_missing_page_waits_twice_as_long_each_time():
    waits = [visited(Result(404, "HTTP 404"), times).due_at - NOW for times in (1, 2, 3, 500)]
    assert waits == [timedelta(hours=20), timedelta(hours=40), timedelta(hours=80), timedelta(days=180)]


def test_only_a_server_that_answers_can_wear_out_the_retries():
    assert visited(Result(500, "HTTP 500"), 6).due_at
    assert visited(Result(None, "the host name does not resolve"), 60).due_at is None


def test_validators_are_kept_only_with_a_page_that_was_stored():
    assert visited(Result(200, validators={"ETag": "1"})).validators
    assert not visited(Result(200, "the database refused it", validators={"ETag": "1"})).validators
