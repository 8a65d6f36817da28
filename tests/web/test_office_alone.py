"""From an empty folder to a round-up, and on to the next morning, in Chromium, with no command but `serve`."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from racecrawl.extract.dates.instants import DEFAULT_ZONE, now_in
from racecrawl.operations.office import read_office
from racecrawl.operations.timer import routines
from racecrawl.store.database import Database
from tests.support.days import today
from tests.support.pages import article, board
from tests.support.waiting import wait_for
from tests.web.accounts import PASSWORD

ROBOTS, CHESS = "关于举办第三届机器人大赛的通知", "关于举办新生象棋比赛的通知"
OTHERS = ["关于寒假放假安排的通知", "关于图书馆闭馆的通知"]
PATIENCE = 240


def put_up(site, titles):
    due = today() + timedelta(days=30)
    for number, title in enumerate(titles):
        call = article(title, f"{due.year}年{due.month}月{due.day}日").replace("2031-04-01", str(today()))
        plain = f"<title>{title}</title><h1>{title}</h1><p>各单位：根据学校安排，现将有关事项通知如下，请互相转告。</p>"
        site.add(f"/info/{number}.htm", plain if title in OTHERS else call)
    site.add("/notices/", board([(f"/info/{number}.htm", title, today()) for number, title in enumerate(titles)]))


def let_a_day_pass(connection):
    """As if the time had been chosen yesterday, so that it has come once since."""
    schedule = routines.MORNING.schedule(read_office(connection, {}))
    routines.forget(connection, routines.MORNING, schedule)
    routines.claim(connection, routines.MORNING, schedule, now_in(DEFAULT_ZONE) - timedelta(days=1))


@pytest.mark.slow
def test_an_office_sets_itself_up_and_the_next_morning_happens_by_itself(racecrawl, serve, page, site):
    def press(name):
        page.get_by_role("button", name=name, exact=True).first.click()

    def go(name):
        page.get_by_role("link", name=name, exact=True).first.click()

    home = site.add("/", '<title>青禾大学</title><div class="nav"><a href="/notices/">通知公告</a></div>')
    put_up(site, [*OTHERS, ROBOTS])
    assert list(racecrawl.folder.iterdir()) == []
    served = serve(env={"RACECRAWL_OFFSITE": "0"})

    page.goto(served.setup_link)
    page.get_by_label("User name").fill("wang")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("The same again").fill(PASSWORD)
    press("Create and log in")
    page.get_by_role("textbox", name="Site name").fill("青禾赛事")
    press("Continue")
    page.get_by_label("The home page of a school").fill(home)
    press("Find boards")
    page.get_by_label("通知公告").check(timeout=PATIENCE * 1000)
    press("Add the ticked sources")
    expect(page.locator("#chosen")).to_contain_text("青禾大学 通知公告")
    press("Continue")
    time = f"{now_in(DEFAULT_ZONE) + timedelta(hours=12):%H:%M}"  # it cannot come during the test
    page.get_by_label("Time of the daily crawl").fill(time)
    press("Start the first crawl")
    expect(page.locator("#live")).to_contain_text("The first crawl is done", timeout=PATIENCE * 1000)
    expect(page.locator("#found li")).to_contain_text([ROBOTS])
    press("Go to the queue")

    expect(page.locator("#ran")).to_contain_text(time)
    expect(page.locator(".entry .name")).to_have_text([ROBOTS])
    page.locator(".entry").get_by_role("button", name="Publish").click()
    expect(page.locator(".entry")).to_have_count(0)
    go("Round-up")
    for words in ("青禾赛事", "机器人大赛", "全体在校本科生"):
        expect(page.locator("#roundup")).to_contain_text(words)

    put_up(site, [*OTHERS, ROBOTS, CHESS])
    with Database(racecrawl.database_url) as database:
        database.write(let_a_day_pass)
        wait_for(lambda: (turn := database.read(routines.last_turn, routines.MORNING)) and turn.ended_at, PATIENCE)
    go("Queue")
    expect(page.locator(".entry .name")).to_have_text([CHESS])
    expect(page.locator("#ran li").last).to_contain_text("Finished Back up the database")

    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.get_by_role("link", name="Activity")).to_be_hidden()
    press("More")
    go("Activity")
    expect(page.locator(".log li").filter(has_text="crawl started")).to_have_count(1)  # by hand, only the first
    go("Public site")
    expect(page.locator("main")).to_contain_text("机器人大赛")
    expect(page.locator("main")).not_to_contain_text("象棋")
    assert "Traceback" not in served.log.read_text()
