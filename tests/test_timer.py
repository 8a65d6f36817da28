"""The timer, on a clock that the test sets, with steps that only note that they ran."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from racecrawl.items import InputError
from racecrawl.operations.office import read_office, save_office
from racecrawl.operations.timer.routines import MORNING, ROUNDUP, last_turn, next_turn
from racecrawl.operations.timer.runner import Timer
from racecrawl.operations.timer.schedule import clean_schedule, daily
from racecrawl.reasons import Reason, in_words
from racecrawl.store.database import Database
from tests.support.waiting import wait_for

WHOLE = ["crawl", "digest", "backup"]


def may(day, time):
    """The 5th is a Monday."""
    return datetime.fromisoformat(f"2031-05-{day:02} {time}+08:00")


class Server:
    def __init__(self, database, **settings):
        self.database, self.settings, self.now, self.done, self.hooks = database, settings, None, [], {}
        work = {name: lambda _, name=name: self._step(name) for name in [*WHOLE, "roundup"]}
        self.timer = Timer(database, settings, work, lambda: self.now.astimezone(UTC))

    def _step(self, name):
        self.done.append(name)
        self.hooks.get(name, list)()
        return "done", []

    def at(self, moment):
        """The steps that it takes then."""
        self.now, self.done = moment, []
        self.timer.tick()
        self.timer.wait()
        return self.done

    def next(self, routine=MORNING):
        return self.database.read(next_turn, routine, self.database.read(read_office, self.settings), self.now)


def wait_until_unlocked(database):
    """MySQL frees a lock a moment after its connection is closed. A real timer simply ticks again."""
    wait_for(lambda: not database.read(lambda connection: MORNING.lock(connection).is_taken(connection)))


def refuse():
    raise InputError(Reason("job/exit code", status=3))


def states(database):
    return [step.state for step in database.read(last_turn, MORNING).steps]


@pytest.fixture
def database(new_database, tmp_path):
    with new_database(f"sqlite:///{tmp_path}/racecrawl.db") as database:
        yield database


@pytest.fixture
def shared(new_database, database_url):
    """One database, as two servers open it."""
    with new_database(database_url) as first, Database(database_url) as second:
        first.write(save_office, schedule="07:00")
        yield first, second


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("7:05", "07:05"),
        ("０７：３０", "07:30"),
        ('"07:00" ', "07:00"),
        ("OFF", "off"),
        ("0  7 * * MON", "0 7 * * mon"),
    ],
)
def test_a_schedule_as_people_type_it(typed, clean):
    assert clean_schedule(typed) == clean


@pytest.mark.parametrize(
    "typed", ["25:00", "7", "daily", "0 7 * *", "0 7 31 2 *", "0 7 * * * racecrawl", "0 0 */31 2 1#5"]
)
def test_a_schedule_that_never_comes_is_refused(typed):
    with pytest.raises(InputError, match="RACECRAWL_SCHEDULE"):
        clean_schedule(typed)


@pytest.mark.parametrize("first_day", ["2031-03-29", "2031-10-25"])
def test_a_time_comes_once_on_the_night_that_the_clocks_change(first_day):
    schedule, last = daily("02:30", "Europe/Berlin"), datetime.fromisoformat(f"{first_day} 12:00Z")
    runs = 0
    for now in [last + timedelta(minutes=10 * count) for count in range(2 * 144)]:
        if schedule.falls(last, now):
            runs, last = runs + 1, now
    assert runs == 2


def test_nothing_runs_until_a_time_is_chosen_and_comes(database):
    server = Server(database)
    assert (server.at(may(1, "07:00")), server.at(may(5, "14:00")), server.next()) == ([], [], None)
    database.write(save_office, schedule="07:00")
    assert server.next() == may(6, "07:00")
    assert (server.at(may(5, "15:00")), server.at(may(6, "06:59:59"))) == ([], [])
    assert (server.at(may(6, "07:00")), server.at(may(6, "07:00:02"))) == (WHOLE, [])
    assert (database.read(last_turn, MORNING).started_at, server.next()) == (may(6, "07:00"), may(7, "07:00"))


def test_missed_mornings_are_made_up_for_once(database):
    given = {"RACECRAWL_SCHEDULE": "07:00"}
    Server(database, **given).at(may(1, "12:00"))
    assert Server(database, **given).at(may(5, "09:00")) == WHOLE
    server = Server(database, **given)
    assert server.at(may(5, "09:30")) == []
    assert (server.at(may(9, "13:00")), server.at(may(9, "13:01"))) == (WHOLE, [])  # it was asleep


def test_a_change_at_the_desk_holds_at_once_and_has_missed_nothing(database):
    server = Server(database)
    for day, changes in enumerate([{"schedule": "07:00"}, {"schedule": "08:00"}, {"schedule": "off"}], 1):
        database.write(save_office, **changes)
        assert server.at(may(day, "15:00")) == []
    database.write(save_office, schedule="07:00")
    assert server.at(may(9, "14:00")) == []
    database.write(save_office, zone="UTC")
    assert (server.at(may(9, "14:01")), server.at(may(9, "15:00"))) == ([], WHOLE)


def test_the_environment_wins(database):
    database.write(save_office, schedule="07:00")
    off, weekdays = Server(database, RACECRAWL_SCHEDULE="off"), Server(database, RACECRAWL_SCHEDULE="30 8 * * 1-5")
    for moment in (may(3, "06:00"), may(4, "09:00"), may(5, "07:00")):
        assert (off.at(moment), weekdays.at(moment)) == ([], [])
    assert (off.at(may(5, "08:30")), weekdays.at(may(5, "08:30"))) == ([], WHOLE)


def test_a_clock_that_was_a_year_ahead_stops_nothing(database):
    server = Server(database, RACECRAWL_SCHEDULE="07:00")
    server.at(may(5, "12:00").replace(year=2032))
    assert (server.at(may(5, "12:00")), server.at(may(6, "07:00"))) == ([], WHOLE)


def test_a_failed_step_is_recorded_and_stops_no_other(database):
    server = Server(database, RACECRAWL_SCHEDULE="07:00")
    server.hooks = {"crawl": refuse, "digest": lambda: {}["hunter2"]}
    server.at(may(5, "06:00"))
    assert (server.at(may(5, "07:00")), states(database)) == (WHOLE, ["failed", "failed", "done"])
    reasons = [in_words(why, "zh") for step in database.read(last_turn, MORNING).steps for why in step.reasons]
    assert reasons == ["异常结束，退出码 3", "程序出错（KeyError），已记入日志"]


@pytest.mark.parametrize(("failing", "again"), [(["crawl", "digest"], WHOLE), (["crawl"], []), (["digest"], [])])
def test_a_morning_with_no_network_is_tried_once_more(database, failing, again):
    server = Server(database, RACECRAWL_SCHEDULE="07:00")
    server.hooks = dict.fromkeys(failing, refuse)
    server.at(may(5, "06:00"))
    assert [server.at(may(5, time)) for time in ("08:00", "08:14", "08:15", "12:00")] == [WHOLE, [], again, []]


def test_the_round_up_goes_weekly_once_it_has_an_address(database):
    server = Server(database)
    assert (server.at(may(1, "12:00")), server.next(ROUNDUP)) == ([], None)
    database.write(save_office, roundup_to=["json://127.0.0.1"], roundup_weekday=6, roundup_time="18:30")
    assert (server.at(may(5, "12:00")), server.next(ROUNDUP)) == ([], may(11, "18:30"))
    assert (server.at(may(12, "08:00")), server.at(may(12, "18:30"))) == (["roundup"], [])


def test_two_servers_start_one_run(shared):
    servers = list(map(Server, shared))
    servers[0].at(may(1, "12:00"))
    with ThreadPoolExecutor(2) as pool:
        for day in range(2, 8):
            wait_until_unlocked(shared[0])
            first, second = pool.map(Server.at, servers, [may(day, "07:00")] * 2)
            assert first + second == WHOLE


def test_a_long_run_is_never_overlapped(shared):
    busy, other = map(Server, shared)
    seen = []
    busy.hooks["crawl"] = lambda: seen.extend([other.at(may(6, "07:00")), states(other.database)])
    busy.at(may(5, "06:00"))
    wait_until_unlocked(busy.database)
    assert busy.at(may(5, "07:00")) == WHOLE
    assert seen == [[], ["running", "waiting", "waiting"]]


def test_a_morning_that_was_cut_off_carries_on_at_the_next_start(database):
    server, reached, closed = Server(database, RACECRAWL_SCHEDULE="07:00"), threading.Event(), threading.Event()
    server.at(may(5, "06:00"))
    server.now, server.hooks["digest"] = may(5, "07:00"), lambda: (reached.set(), closed.wait(60))
    with server.timer.ticking():
        assert reached.wait(60)
    closed.set()
    server.timer.wait()
    assert states(database) == ["done", "interrupted", "interrupted"]
    assert Server(database, RACECRAWL_SCHEDULE="07:00").at(may(5, "09:00")) == ["digest", "backup"]
    assert states(database) == ["done"] * 3
