"""The steps that follow the set-up link."""

from dataclasses import replace

import pytest

from racecrawl import sample
from racecrawl.operations.office import read_office
from racecrawl.operations.sources import add_source, source_records
from racecrawl.scope.seeds import Seed
from racecrawl.web import create_app
from racecrawl.web.desk import runs, setup_link
from tests.web.accounts import NAME, csrf_token, log_in
from tests.web.desk_forms import texts
from tests.web.test_login import set_up
from tests.web.test_sources_crawls import finished


@pytest.fixture
def desk(app, client, racecrawl, monkeypatch):
    monkeypatch.setattr("os.environ", racecrawl.env)  # without this machine's proxies
    set_up(client, setup_link(app, ""), NAME)
    client.environ_base["HTTP_X_CSRFTOKEN"] = csrf_token(client, "/admin/password")
    yield client
    for job in app.extensions["crawls"].all():
        job.process.kill()


@pytest.fixture
def launched(monkeypatch):
    """The crawls that were asked for. None starts, so a ready-made source is safe to add."""
    monkeypatch.setattr(runs, "launch", (asked := []).append)
    return asked


def test_the_steps_are_left_and_resumed_in_another_browser_after_a_restart(app, desk, database, launched):
    assert "at most 60" in desk.post("/admin/start/name", data={"name": "长" * 61}).text
    page = desk.post("/admin/start/name", data={"name": " 青禾<b>赛事 "}, follow_redirects=True)
    assert (page.request.path, texts(page, ".brand")) == ("/admin/start/sources", ["青禾<b>赛事"])

    later = log_in(create_app(app.extensions["racecrawl"]).test_client())
    assert texts(later.get("/admin"), ".unfinished a") == ["继续设置"]
    assert later.get("/admin/start").location == "/admin/start/sources"
    page = later.post("/admin/sources/ready", data={"key": "portals"}, follow_redirects=True)
    assert texts(page, "#chosen h2") == [f"已选 {len(database.read(source_records))} 个来源"]
    assert "试用示例" not in page.text
    assert later.post("/admin/start/sources").location == later.get("/admin/start").location == "/admin/start/time"

    assert later.post("/admin/start/time", data={"daily": "yes", "time": "25:00"}).status_code == 400
    assert launched == []
    assert later.post("/admin/start/time", data={"daily": "yes", "time": "６：３０"}).location == "/admin/start/crawl"
    office = database.read(read_office, {})
    assert (office.name, office.schedule, office.language, launched) == ("青禾<b>赛事", "06:30", "en", [runs.Crawl()])

    assert later.post("/admin/start/finish").location == "/admin/"
    assert texts(desk.get("/admin"), ".unfinished") == []
    assert desk.post("/admin/sources/ready", data={"key": "official"}).location == "/admin/sources"


def test_the_daily_crawl_can_be_declined(desk, database, launched):
    desk.post("/admin/start/time", data={"time": "07:00"})
    assert (database.read(read_office, {}).schedule, launched) == ("off", [runs.Crawl("race", sample.SEED)])


def test_what_the_environment_sets_is_shown_and_not_saved(app, database, launched):
    given = replace(app.extensions["racecrawl"], name="青岚赛事", environment={"RACECRAWL_SCHEDULE": "0 7 * * 1-5"})
    desk = log_in(create_app(given).test_client())
    assert "不能在这里修改" in desk.get("/admin/start/name").text
    assert texts(desk.get("/admin/start/time"), "code") == ["0 7 * * 1-5"]
    desk.post("/admin/start/name", data={"name": "别的"})
    desk.post("/admin/start/time", data={"daily": "yes", "time": "06:00"})
    office = database.read(read_office, {})
    assert (office.name, office.schedule, len(launched)) == (None, None, 1)


@pytest.mark.slow
def test_the_sample_fills_the_queue_and_becomes_no_source(desk, database):
    desk.post("/admin/start/time", data={"daily": "yes", "time": "07:00"})
    assert "The first crawl is done" in finished(desk, "/admin/start/crawl")
    assert texts(desk.get("/admin/start/crawl"), "#found li")
    assert texts(desk.get("/admin/runs"), ".lead div") == ["The built-in sample"]
    assert database.read(source_records) == []


@pytest.mark.slow
def test_a_first_crawl_that_fails_says_why_and_can_be_tried_again(desk, database, site):
    database.write(add_source, Seed(site.add("/list.htm", "", status=403), "教务处", {"delay": 0.0}))
    desk.post("/admin/start/time", data={"time": "07:00"})
    page = finished(desk, "/admin/start/crawl")
    for words in ("did not finish well", "Every source failed. 教务处", "refuses this computer", "Crawl now"):
        assert words in page
