"""The processes that the desk starts."""

import json
import re
import threading
from pathlib import Path

import pytest

from racecrawl import sample
from racecrawl.items import InputError
from racecrawl.operations.runs import run_records
from racecrawl.operations.sources import add_source, source_records
from racecrawl.scope.seeds import Seed
from racecrawl.store import tables
from racecrawl.store.runs import begin_run
from racecrawl.store.sources import remember_directives
from racecrawl.web.desk.jobs import Jobs
from tests.store.rows import count
from tests.support.pages import add_board, contest_title
from tests.support.sites import Reply
from tests.support.waiting import wait_for
from tests.web.accounts import log_in
from tests.web.desk_forms import texts


@pytest.fixture
def desk(app, client, racecrawl, monkeypatch):
    monkeypatch.setattr("os.environ", racecrawl.env)  # without this machine's proxies
    yield log_in(client)
    for job in app.extensions["crawls"].all() + app.extensions["previews"].all():
        job.process.kill()


def finished(desk, path):
    return wait_for(lambda: "data-unfinished" not in (text := desk.get(path).text) and text)


def test_a_preview_takes_typed_text_as_values_and_saves_nothing(desk, database, site):
    form = {"url": add_board(site, 2), "name": "教务处", "strip": "--help\n-s X=$(id)", "delay": "0", "insecure": "yes"}
    page = finished(desk, desk.post("/admin/sources/new", data=form).location)
    for expected in (contest_title(2), "2031-05-20", "Rows on its first page: 2.", 'value="教务处"', "-s X=$(id)"):
        assert expected in page
    assert (count(database, tables.sources), count(database, tables.notices)) == (0, 0)
    assert desk.post("/admin/sources/new", data=form | {"strip": "\0"}).status_code == 400


def test_a_preview_says_what_is_wrong_with_a_json_list(desk, site):
    url = site.add("/api", '{"data": [{"title": ', content_type="application/json")
    path = desk.post("/admin/sources/new", data={"url": url}).location
    assert "Its JSON is broken" in finished(desk, path)
    assert "JSON 格式有误" in desk.get(f"{path}&lang=zh").text


def test_a_preview_asks_for_a_list_by_post(desk, site):
    item = {"title": "纸桥承重", "url": "/r/1", "deadline": "2031-05-20"}
    url = site.add("/api", lambda hit: Reply(json.dumps([item] if hit.body else [])))
    form = {"url": url, "post": '{\r\n  "page": 1\r\n}'}
    assert "Deadline 2031-05-20" in finished(desk, desk.post("/admin/sources/new", data=form).location)
    assert "is neither JSON nor a form" in desk.post("/admin/sources/new", data=form | {"post": "page"}).text


def test_a_crawl_of_one_source_keeps_to_it_and_to_the_saved_scope(desk, database, site, make_site):
    other = make_site("127.0.0.2")
    database.write(add_source, Seed(add_board(site, 2) + "?a=1,b.txt", rules={"delay": 0.0}))
    database.write(add_source, Seed(add_board(other, 1)))
    database.write(remember_directives, [("race", f"-{site.url('/info/')}")])
    desk.post("/admin/sources/1/crawl")
    desk.post("/admin/sources/1/crawl")
    assert "Finished" in finished(desk, "/admin/runs")
    assert (site.log, other.log) == (["/robots.txt", "/notices/?a=1,b.txt"], [])
    assert (count(database, tables.runs), len(database.read(source_records))) == (1, 2)
    assert "ruled out by a line × 2" in desk.get("/admin/runs/1").text


def test_a_crawl_is_watched_paused_resumed_and_stopped(app, desk, database, site):
    release = threading.Event()
    url = add_board(site, 10)
    site.add("/robots.txt", lambda hit: release.wait(60) and Reply(status=404))
    database.write(add_source, Seed(url, "教务处"))
    assert "Starting:" in desk.post("/admin/runs", follow_redirects=True).text
    wait_for(lambda: site.log)
    assert "A crawl is under way" in desk.get("/admin/sources").text
    for step, state in (("pause", "paused"), ("resume", "running")):
        desk.post(f"/admin/runs/1/{step}")
        assert database.read(run_records, 1)[0]["state"] == state
    assert "Stopping" in desk.post("/admin/runs/1/stop", follow_redirects=True).text
    release.set()
    page = finished(desk, "/admin/runs")
    assert "Interrupted" in page
    assert "crawl failed" not in page
    assert app.extensions["crawls"].all()[0].process.returncode is not None
    assert "is not running" in desk.post("/admin/runs/1/pause", follow_redirects=True).text

    assert texts(desk.get("/admin/runs/1"), "main .notice") == [
        "The crawl was stopped before its end. What it had found is kept, and the next crawl carries on."
    ]
    for path in ("runs", "runs/1"):
        (words,) = texts(desk.get(f"/admin/{path}?lang=zh"), "main")
        assert "教务处" in words
        assert re.findall("[A-Za-z]+", re.sub("HTTP|Excel", "", words)) == []


def test_a_failed_crawl_says_why_even_if_it_never_began(desk, database, site):
    database.write(add_source, Seed(site.url("/gone/"), "团委", rules={"delay": 0.0}))
    database.write(add_source, Seed(site.url("/news/")), "renamed")
    desk.post("/admin/runs")
    page = finished(desk, "/admin/runs")
    assert "There is no spider named" in page
    assert "Every source failed" in page
    for path in ("runs", "runs/1"):
        assert "所有来源都失败了。团委：服务器返回 HTTP 404" in desk.get(f"/admin/{path}?lang=zh").text


def test_a_report_has_chinese_words_for_each_rule_that_skips_a_link(desk, database):
    code = "".join(path.read_text("utf-8") for path in Path(sample.__file__).parents[1].rglob("*.py"))
    rules = set(re.findall(r'Skipped(?:\.because)?\("([^"/]+)', code))
    assert "unreachable" in rules
    summary = {"seeds": [], "statuses": {}, "skipped": dict.fromkeys(rules, 1)}
    run = database.write(begin_run, "key", spider="race", is_paused=False, outcome="interrupted", summary=summary)
    shown = texts(desk.get(f"/admin/runs/{run.id}?lang=zh"), ".tallies .badge")
    assert (len(shown), re.findall("[A-Za-z]+", "".join(shown))) == (len(rules), [])


def test_jobs_are_bounded_in_number_and_time(racecrawl):
    jobs = Jobs({"RACECRAWL_DATABASE_URL": racecrawl.database_url}, most=1, seconds=0.5)
    job = jobs.start("endless", lambda *_: ["serve", "--port", "0"])
    with pytest.raises(InputError, match="running already"):
        jobs.start("second", lambda *_: ["version"])
    wait_for(lambda: job.is_done)
    assert (job.problem, job.process.returncode is None) == ("It was stopped after 0.5 seconds.", False)
