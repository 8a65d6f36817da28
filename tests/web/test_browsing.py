"""A visitor's steps on a phone, in a real browser."""

from datetime import date, datetime
from threading import Thread
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from racecrawl.catalog.contests import refresh
from racecrawl.store.contests import add_contest
from tests.store.rows import notice
from tests.store.test_merging import post
from tests.store.test_rounds import FORM, RULES, campus, national
from tests.web.test_standing import publish

PHONE = {"width": 390, "height": 700}


@pytest.fixture
def url(app):
    """Of the site, served from this process so that its clock can stand at 10:26 on 8 May 2031."""
    app.extensions["racecrawl"].clock = lambda zone: datetime(2031, 5, 8, 10, 26, tzinfo=ZoneInfo(zone))
    server = make_server("127.0.0.1", 0, app, threaded=True)
    Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()


def fill(connection):
    edits = {"category": "other", "level": "international", "deadline": date(2031, 5, 20).isoformat()}
    refresh(connection, [add_contest(connection, "published", edits=edits | {"title": f"Quiz {n}"}) for n in range(30)])


@pytest.mark.slow
def test_choices_stay_in_sight_and_outlast_a_visit_to_a_contest(database, url, page):
    database.write(fill)
    with_rounds = publish(database, national(), campus())
    page.set_viewport_size(PHONE)
    page.goto(url)
    for name, label in [("category", "Other"), ("level", "International")]:
        page.locator(f"[aria-labelledby=by-{name}] a").last.click()
        chosen = page.locator(f"[aria-labelledby=by-{name}] [aria-current]")
        expect(chosen).to_have_text(label)
        expect(chosen).to_be_in_viewport(ratio=0.99)

    page.get_by_role("searchbox").fill("quiz")
    page.keyboard.press("Enter")
    page.wait_for_url("**/?q=quiz*")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("Page 2 of 2")
    name = page.locator(".entry h3").last.inner_text()
    page.locator(".entry h3 a").last.click()
    expect(page.locator("h1")).to_have_text(name)
    page.get_by_role("link", name="Back to the list").click()
    expect(page.locator(".pager")).to_contain_text("Page 2 of 2")
    expect(page.get_by_role("searchbox")).to_have_value("quiz")
    expect(page.locator(".facet [aria-current]")).to_have_text(["Other", "International"])
    expect(page.locator(".entry:target h3")).to_have_text(name)
    expect(page.locator(".entry:target")).to_be_in_viewport()

    page.goto(f"{url}/?category=other&page=999")
    expect(page.locator(".pager")).to_contain_text("Page 2 of 2")

    page.goto(f"{url}/calendar?month=2031-04&level=national")
    for arrow in page.locator(".months [rel]").all():
        box = arrow.bounding_box()
        assert min(box["width"], box["height"]) >= 44
    page.locator(".months [rel=next]").click()
    expect(page.locator("#day-10")).to_contain_text("Campus deadline")
    page.locator("#day-30 .name").click()
    page.wait_for_url(f"**/contests/{with_rounds}?*")
    expect(page.locator(".round h2")).to_have_text(["Campus round", "National round"])
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.get_by_role("link", name="Back to the calendar").click()
    expect(page.locator("h1")).to_have_text("May 2031")
    expect(page.get_by_label("Level")).to_have_value("national")


@pytest.mark.slow
def test_a_visitor_sees_what_is_open_and_what_has_changed(database, url, page):
    extension = post("关于延长书法大赛报名时间的通知", day=9, due=20)
    publish(database, post("书法大赛", due=5), extension)
    publish(database, post("摄影大赛", due=25), post("关于取消摄影大赛的通知", day=9))
    publish(database, post("围棋赛", due=8, deadline_time="09:00"))
    publish(database, notice(title="2017“唱响电大”校园歌手大赛"))
    publish(database, national(), campus())
    page.set_viewport_size(PHONE)
    page.goto(url)
    page.get_by_role("link", name="Closed").click()
    expect(page.locator(".entry h3")).to_have_text(["摄影大赛", "围棋赛", "2017“唱响电大”校园歌手大赛"])
    expect(page.locator(".entry .badge")).to_have_text(["Cancelled", "Closed", "Closed"])
    page.get_by_role("link", name="摄影大赛").click()
    expect(page.get_by_text("This contest has been cancelled.")).to_be_in_viewport()

    page.get_by_role("link", name="Back to the list").click()
    page.get_by_role("link", name="Open now").click()
    expect(page.locator(".entry h3")).to_contain_text(["桥梁设计大赛", "书法大赛"])
    expect(page.locator(".entry")).to_have_count(2)
    page.get_by_role("link", name="书法大赛").click()
    expect(page.locator(".key time")).to_have_text(["20 May 2031", "5 May 2031"])
    expect(page.get_by_role("link", name="Read the notice")).to_have_attribute("href", extension.url)

    page.get_by_role("link", name="Back to the list").click()
    page.get_by_role("link", name="桥梁设计大赛").click()
    expect(page.locator(".round")).to_contain_text(["请将报名表发送至教务处。", "登录大赛官网报名。"])
    for each in (FORM, RULES):
        expect(page.get_by_role("link", name=each.name)).to_be_visible()
