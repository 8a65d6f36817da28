"""The four answers above the queue."""

from datetime import UTC, date, datetime, timedelta

import pytest

from racecrawl.catalog.editing import review
from racecrawl.discover.health import explain_status
from racecrawl.extract.dates.instants import in_zone
from racecrawl.extract.markup import parse
from racecrawl.operations.office import save_office
from racecrawl.operations.timer.routines import MORNING, Step, Turn, save_turn
from racecrawl.reasons import Reason
from racecrawl.scope.seeds import Seed
from racecrawl.store import tables
from racecrawl.store.health import Check, Reading, record_checks
from racecrawl.store.runs import begin_run, update_run
from racecrawl.store.sources import save_sources
from racecrawl.store.sql import update_by_id
from tests.web.accounts import log_in
from tests.web.desk_forms import crawl, texts

URL = "http://127.0.0.1:9/list.htm"
NOW = datetime(2031, 5, 10, 1, 0)  # in UTC; nine in the morning in China


@pytest.fixture
def database(new_database, database_url):
    with new_database(database_url) as database:
        yield database


@pytest.fixture
def desk(app, client):
    app.extensions["racecrawl"].clock = lambda zone: in_zone(NOW.replace(tzinfo=UTC), zone)
    return log_in(client)


def ran(database, hours_ago, outcome="ok", spider="race"):
    run = database.write(begin_run, str(hours_ago), spider=spider, is_paused=False)
    database.write(update_run, run.id, {"outcome": outcome, "ended_at": NOW - timedelta(hours=hours_ago)})


def change(database, table, number, **values):
    database.write(update_by_id, table, {number: values})


def test_it_says_when_it_ran_how_the_morning_went_and_when_it_runs_next(desk, database):
    assert texts(desk.get("/admin"), "#ran p") == ["None yet", "No daily crawl is set."]
    ran(database, 2)
    database.write(save_office, schedule="07:00")
    steps = [Step("crawl", "done"), Step("digest", "failed", [Reason("download/timeout")]), Step("backup", "done")]
    database.write(save_turn, MORNING, Turn(NOW.replace(tzinfo=UTC), steps))
    assert texts(desk.get("/admin"), "#ran :is(p, li)") == [
        "Today 07:00 Finished",
        "Next: Tomorrow 07:00",
        "Failed Send the digest The server did not answer in time",
        "Finished Back up the database",
    ]
    assert texts(desk.get("/admin?lang=zh"), "#ran p")[1] == "下次：明天 07:00"


def test_it_warns_once_no_crawl_has_succeeded_for_two_days(desk, database):
    def warns():
        return bool(texts(desk.get("/admin"), ".stale"))

    ran(database, 100)
    assert not warns()  # there is nothing to crawl
    database.write(save_sources, "race", [Seed(URL)])
    change(database, tables.sources, 1, created_at=NOW - timedelta(hours=47))
    assert not warns()
    change(database, tables.sources, 1, created_at=NOW - timedelta(days=30))
    ran(database, 48)
    ran(database, 3, "failed")
    ran(database, 2, "interrupted")
    ran(database, 1, spider="import")
    assert "The last success was at 2031-05-08 09:00" in texts(desk.get("/admin"), ".stale")[0]
    ran(database, 47)
    assert not warns()


def test_it_counts_what_is_new_and_names_what_closes_soon(desk, database):
    days = {"机器人大赛": 13, "摄影比赛": 11, "书法比赛": 30, "歌手大赛": 12, "象棋比赛": 30, "演讲比赛": 9}
    for number, (title, day) in enumerate(days.items(), 1):
        crawl(database, title, deadline=date(2031, 5, day), text=title, deadline_evidence=None)
        change(database, tables.race, number, created_at=NOW - timedelta(hours=25 if title == "象棋比赛" else 23))
    database.write(review.set_status, "editor", "publish", [1, 2, 3])
    page = desk.get("/admin")
    assert texts(page, "#new p") == ["1", "2 to review in all"]
    assert texts(page, "#closing p") == [
        "2 on the site",
        "Not reviewed yet: 1",
        "摄影比赛 1 day left",
        "机器人大赛 3 days left",
    ]
    published, waiting = (each.attributes["href"] for each in parse(page.text).css("#closing a")[:2])
    assert texts(desk.get(published), ".entry .name") == ["摄影比赛", "机器人大赛"]
    assert texts(desk.get(waiting), ".entry .name") == ["歌手大赛"]
    assert texts(page, ".entry .name") == ["歌手大赛", "象棋比赛"]


def test_it_names_broken_sources_and_counts_quiet_ones(desk, database):
    assert texts(desk.get("/admin"), "#broken p") == ["There is no source yet."]
    urls = {name: f"{URL}?n={number}" for number, name in enumerate(["教务处", "团委", "学工处", "图书馆", "体育部"])}
    database.write(save_sources, "race", [Seed(url, name) for name, url in urls.items()])
    database.write(record_checks, [Check("race", url, reading=Reading(3, None)) for url in urls.values()])
    database.write(record_checks, [Check("race", urls["团委"], explain_status(503))])
    for number, quiet in {1: None, 3: ["2001-01-01", "2001-06-01"], 4: ["2001-01-01", "2999-01-01"]}.items():
        change(database, tables.sources, number, health={"quiet": quiet})
    change(database, tables.sources, 5, is_paused=True, health={"quiet": ["2001-01-01", "2001-06-01"]})
    assert texts(desk.get("/admin"), "#broken p") == ["1 of 4", "团委 Page error", "Unusually quiet: 1"]
    quiet = desk.get("/admin/sources?show=quiet")
    assert (texts(quiet, ".lead > a"), texts(quiet, ".lead .badge")) == (["学工处"], ["Quiet"])
