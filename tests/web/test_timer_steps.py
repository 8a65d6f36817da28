"""The timer's real steps."""

import json
from datetime import datetime, timedelta

import pytest

from racecrawl.catalog.editing import review
from racecrawl.catalog.ingest import ingest
from racecrawl.extract.dates.instants import in_zone
from racecrawl.items import Notice
from racecrawl.operations.office import save_office
from racecrawl.operations.sources import add_source
from racecrawl.operations.timer.routines import MORNING, ROUNDUP, last_turn
from racecrawl.scope.seeds import Seed
from racecrawl.store import tables
from racecrawl.store.sql import utc_now
from racecrawl.store.values import set_value
from racecrawl.web.server.morning import timer_of
from tests.store.rows import count
from tests.support.pages import add_board, contest_title
from tests.support.sites import Reply
from tests.support.waiting import wait_for
from tests.web.accounts import log_in


def hook(site, path, **options):
    return site.add(path, **options).replace("http", "json")


def messages(site, path):
    return [json.loads(hit.body) for hit in site.hits if hit.path == path]


@pytest.fixture
def let_a_week_pass(app, database, racecrawl, monkeypatch):
    monkeypatch.setattr("os.environ", racecrawl.env)  # without this machine's proxies
    database.write(save_office, schedule="07:00")

    def run(*later):
        timer = timer_of(app)
        for moment in ("2031-05-01 23:30Z", "2031-05-08 23:30Z", *later):
            app.extensions["racecrawl"].clock = lambda zone, at=moment: in_zone(datetime.fromisoformat(at), zone)
            timer.tick()
            timer.wait()
        return [step.state for step in database.read(last_turn, MORNING).steps]

    return run


def publish_yesterday(database):
    database.write(ingest, [Notice("https://example.edu/1", kind="contest", title="校园合唱比赛", text="欢迎报名")])
    database.write(review.set_status, "editor", "publish", [1])
    database.write(
        lambda connection: connection.execute(tables.race.update().values(published_at=utc_now() - timedelta(1)))
    )


def test_with_no_source_the_sample_is_not_crawled_and_the_rest_is_done(
    let_a_week_pass, database, client, site, racecrawl
):
    publish_yesterday(database)
    editors, students = [hook(site, "/broken", status=500), hook(site, "/editors")], [hook(site, "/students")]
    database.write(save_office, name="青岚赛事", digest_to=editors, roundup_to=students)
    assert (let_a_week_pass(), count(database, tables.runs)) == (["skipped", "failed", "done"], 0)
    for path in ("/editors", "/students"):
        (message,) = messages(site, path)
        assert ("青岚赛事" in message["title"], "校园合唱比赛" in message["message"]) == (True, True)
    assert database.read(last_turn, ROUNDUP).steps[0].state == "done"
    assert (racecrawl.folder / "data/backups/racecrawl-2031-05-09.db").exists()  # in the site's zone
    page = log_in(client).get("/admin/settings?lang=zh").text
    for expected in ("2031-05-09 07:30", "2031-05-10 07:00", "没有可抓取的来源", "HTTP 500", "racecrawl-2031-05-09.db"):
        assert expected in page


@pytest.mark.parametrize(("others", "tries"), [([], 2), (["/students"], 1)])
def test_a_round_up_is_tried_once_more_only_if_it_reached_nobody(let_a_week_pass, database, site, others, tries):
    publish_yesterday(database)
    database.write(save_office, roundup_to=[hook(site, "/down", status=500), *(hook(site, each) for each in others)])
    let_a_week_pass("2031-05-08 23:45Z", "2031-05-09 01:00Z")
    assert site.log == ["/down"] * tries + others


def test_the_digest_gives_its_time_in_the_zone_of_the_schedule(let_a_week_pass, database, site):
    database.write(set_value, "digest", "2020-04-30T23:00:00")
    database.write(save_office, zone="Asia/Kathmandu", digest_to=[hook(site, "/editors")])
    let_a_week_pass()
    assert "2020-05-01 04:45" in messages(site, "/editors")[0]["title"]


@pytest.mark.slow
def test_a_crawl_that_fails_is_told_in_the_digest(let_a_week_pass, database, site):
    database.write(add_source, Seed(site.url("/gone/"), "教务处", rules={"delay": 0.0}))
    database.write(save_office, digest_to=[hook(site, "/editors")])
    assert let_a_week_pass() == ["failed", "done", "done"]
    assert "Every source failed" in database.read(last_turn, MORNING).steps[0].reasons[0]
    assert "教务处" in messages(site, "/editors")[0]["message"]


@pytest.mark.slow
def test_a_server_left_running_crawls_tells_and_backs_up(serve, database, site, make_site, racecrawl):
    chat = make_site()
    database.write(add_source, Seed(add_board(site, 2), rules={"delay": 0.0}))

    def run_only_once(_hit):
        database.write(save_office, schedule="off")
        return Reply(status=404)

    site.add("/robots.txt", run_only_once)
    served = serve()
    database.write(save_office, schedule="* * * * * *", digest_to=[hook(chat, "/editors")])
    wait_for(lambda: list(racecrawl.folder.glob("data/backups/*.db")))
    assert contest_title(2) in messages(chat, "/editors")[0]["message"]
    assert (count(database, tables.notices), "Traceback" in served.log.read_text()) == (2, False)


@pytest.mark.slow
def test_a_mistyped_schedule_stops_the_start(racecrawl):
    assert "RACECRAWL_SCHEDULE is “7am”" in racecrawl.refused("serve", "--port", 0, env={"RACECRAWL_SCHEDULE": "7am"})
