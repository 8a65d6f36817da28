"""Steering sources and crawls at the desk, in Chromium."""

import itertools
import os

import pytest
from playwright.sync_api import expect

from racecrawl.operations.runs import run_records
from racecrawl.operations.sources import add_source, source_records
from racecrawl.scope.seeds import Seed
from racecrawl.store import tables
from tests.store.rows import count
from tests.support.pages import article, board, contest_title
from tests.support.waiting import wait_for
from tests.web.accounts import NAME, PASSWORD, make_user

pytestmark = pytest.mark.slow

LONG = 500  # more rows than a test has the time to fetch
_NUMBERS = itertools.count(1)


def put_up(site, folder, size):
    rows = [(f"/{folder}/{number}.htm", contest_title(next(_NUMBERS))) for number in range(size)]
    for path, title in rows:
        site.add(path, article(title))
    return site.add(f"/{folder}/", board(rows))


def asked(site, folder):
    return sum(path.startswith(f"/{folder}/") for path in site.log)


class Desk:
    def __init__(self, page, serve, database):
        self.page, self._serve, self.database = page, serve, database
        make_user(database)
        page.on("dialog", lambda dialog: dialog.accept())
        self.start()
        self.open("login")
        page.get_by_label("User name").fill(NAME)
        page.get_by_label("Password").fill(PASSWORD)
        self.press("Log in")

    def start(self):
        self.served = self._serve()

    def add(self, url, name):
        self.database.write(add_source, Seed(url, name=name, rules={"delay": 0.3}))

    def open(self, path):
        self.page.goto(f"{self.served.url}/admin/{path}")

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).first.click()
        self.page.wait_for_load_state()

    def press_beside(self, source, name):
        self.open("sources")
        self.press(name, self.page.get_by_role("row").filter(has_text=source))

    def crawl_all(self):
        self.open("sources")
        self.press("Crawl all now")

    def sees(self, number, outcome):
        self.open("runs")
        expect(self.page.get_by_role("row").filter(has_text=f"#{number} ·")).to_contain_text(outcome, timeout=120_000)


@pytest.fixture
def desk(page, serve, database):
    return Desk(page, serve, database)


def test_stop_outlives_the_server_and_a_resumed_round_leaves_paused_and_removed_sources(desk, database, site):
    for name, size in (("paused", LONG), ("removed", LONG), ("kept", 1)):
        desk.add(put_up(site, name, size), f"The {name} one")
    desk.crawl_all()
    wait_for(lambda: count(database, tables.requests) > 2 * LONG)
    desk.served.process.kill()
    desk.served.process.wait()
    desk.start()
    desk.open("runs")
    desk.press("Stop")
    desk.sees(1, "Interrupted")

    desk.press_beside("The paused one", "Pause")
    desk.open("sources/2")
    desk.press("Remove")
    site.hits.clear()
    desk.crawl_all()
    desk.sees(2, "Finished")
    assert database.read(run_records, 1)[0]["carries_on"] == 1
    assert (asked(site, "paused"), asked(site, "removed"), "/kept/" in site.log) == (0, 0, True)


def test_sources_leave_a_running_crawl_and_a_second_board_waits_its_turn(desk, database, site, make_site):
    other = make_site("127.0.0.2")
    desk.add(put_up(site, "paused", LONG), "The paused one")
    desk.add(put_up(other, "removed", LONG), "The removed one")
    desk.crawl_all()
    wait_for(lambda: min(asked(site, "paused"), asked(other, "removed")) > 1)

    desk.open("sources/new")
    desk.page.locator("input[name=url]").fill(put_up(site, "second", 2))
    desk.press("Save and crawl")
    expect(desk.page.locator("#live")).to_contain_text("It waits for crawl #1", timeout=120_000)
    assert asked(site, "second") == 0

    desk.open("sources/2")
    desk.press("Remove")
    desk.press_beside("The paused one", "Pause")
    desk.sees(1, "Finished")
    desk.sees(2, "Finished")
    second, first = database.read(run_records, 2)
    assert (second["new"], second["left_hosts"]) == (2, [])
    assert first["skipped"]["withdrawn"] + asked(site, "paused") + asked(other, "removed") == 2 * LONG + 2
    assert first["skipped"]["withdrawn"] > LONG
    assert [each["name"] for each in database.read(source_records)] == ["The paused one", None]


def test_crawl_all_takes_a_spider_with_start_urls_and_stop_ends_them_all(page, serve, database, site, racecrawl):
    for name in ("early", "later", "zlast"):
        url = put_up(site, name, LONG if name == "later" else 1)
        with (racecrawl.folder / "own_spiders.py").open("a") as file:
            file.write(f"import racecrawl.spiders.base as base\nclass {name}(base.NoticeSpider):\n")
            file.write(f"    name, start_urls, delay = {name!r}, [{url!r}], 0.3\n")
    (racecrawl.folder / "own.py").write_text("from racecrawl.settings import *\nSPIDER_MODULES += ['own_spiders']\n")
    search_path = os.pathsep.join([str(racecrawl.folder), racecrawl.env.get("PYTHONPATH", "")])
    racecrawl.env |= {"SCRAPY_SETTINGS_MODULE": "own", "PYTHONPATH": search_path}
    desk = Desk(page, serve, database)
    desk.add(put_up(site, "saved", 1), "The saved one")
    desk.crawl_all()
    wait_for(lambda: asked(site, "later") > 1)
    desk.open("runs")
    desk.press("Stop")
    desk.sees(2, "Interrupted")
    expect(page.locator("[data-unfinished]")).to_have_count(0, timeout=120_000)
    assert [(run["spider"], run["new"] > 0) for run in database.read(run_records, 9)[1:]] == [("early", True)]
    assert (asked(site, "saved"), asked(site, "zlast")) == (0, 0)
    desk.open("sources")
    expect(page.get_by_role("row").filter(has_text="/early/")).to_contain_text("Healthy")
