"""Whatever an editor does to the dates, they agree with one another, and the form shows what was typed."""

from datetime import date, timedelta
from random import Random

import pytest

from racecrawl.catalog.compose import compose
from racecrawl.catalog.editing.timetable import Timetable, field_of, part_of
from racecrawl.catalog.editing.timing import Revision
from racecrawl.catalog.overlay import follow_edits, without_source
from racecrawl.items import Contest, Milestone, from_record, to_record
from tests.store.test_rounds import campus, national

DAYS = [date(2031, 5, 1) + timedelta(days) for days in (4, 9, 14, 19, 29, 34)]
SCHEDULE = [Milestone(role, DAYS[at], role) for role, at in (("registration", 1), ("submission", 3), ("event", 5))]
SOURCES = {
    "typed": {},
    "one round": compose({1: national(10, schedule=SCHEDULE, deadline_time="17:00")}, 1),
    "undated": compose({1: national(None, schedule=SCHEDULE[2:])}, 1),
    "two rounds": compose(
        {1: national(schedule=[Milestone("registration", DAYS[4], "")]), 2: campus(schedule=SCHEDULE)}, 1
    ),
}


def shown(crawled, edits):
    contest = from_record(Contest, crawled | edits)
    follow_edits(contest, crawled, edits)
    return contest


def some_change(random, table):
    part, day = random.choice(list(table.parts)), random.choice(DAYS)
    names = ("deadline", "deadline_time") if part.startswith("round") else ("date", "time")
    role, level = random.choice(["registration", "submission", "event"]), random.choice(["campus", "city", "national"])
    return random.choice(
        [
            *[{table.name(part, names[0]): day}] * 4,
            *[{table.name(part, names[1]): random.choice([None, "09:00", "12:00"])}] * 2,
            {table.name(part, names[0]): None},
            {f"{part}.removed": True},
            {"row.new-1.role": role, "row.new-1.date": day},
            {"round.new-1.level": level, "round.new-1.deadline": day},
        ]
    )


@pytest.mark.parametrize("crawled", SOURCES.values(), ids=SOURCES)
def test_the_dates_agree_after_any_edits(crawled):
    for seed in range(60):
        random, edits = Random(seed), {}
        for _ in range(6):
            before, revision = Timetable(crawled, edits), Revision(crawled, edits)
            revision.change(change := some_change(random, before))
            if revision.problems:
                continue
            edits = to_record(revision.edits())
            contest, timing = shown(crawled, edits), Timetable(crawled, edits).timing
            where = seed, change
            days = [each.deadline for each in timing.rounds.values() if each.deadline]
            assert contest.deadline == min(days, default=None), where
            for row, key in timing.closes.items():
                closing = timing.rounds[key].deadline, timing.rounds[key].deadline_time
                assert (timing.schedule[row].date, timing.schedule[row].time) == closing, where
            (name, value), *_ = change.items()
            if field_of(name) in ("deadline", "deadline_time"):
                key = name.split(".")[1] if "." in name else before.timing.first
                assert getattr(timing.rounds[key], field_of(name)) == value, where
                others = {other: each for other, each in before.timing.rounds.items() if other != key}
                assert all(timing.rounds[other] == each for other, each in others.items()), where
            elif name.startswith("row."):
                own = before.parts.get(part_of(name))
                others = {each.date for each in before.timing.schedule.values() if not own or each.date != own.date}
                assert others <= {*days, *(each.date for each in contest.schedule)}, where
                if field_of(name) == "role" and before.timing.schedule:  # a new row brings no former date back
                    known = {change["row.new-1.date"], *days, *(each.date for each in before.timing.schedule.values())}
                    assert {each.date for each in contest.schedule} <= known, where
                if field_of(name) in ("date", "time"):
                    assert value in [getattr(each, field_of(name)) for each in contest.schedule], where
            alone = shown({}, without_source(crawled, edits))
            assert (alone.deadline, alone.rounds) == (contest.deadline, contest.rounds), where
            assert {each.date for each in alone.schedule} >= {each.date for each in contest.schedule}, where
