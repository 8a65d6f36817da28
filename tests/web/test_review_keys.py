"""The desk's keys and undo, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.web.accounts import NAME, PASSWORD, make_user
from tests.web.desk_forms import contest, crawl, in_days

TITLES = ["机器人大赛", "摄影比赛", "歌手大赛"]


@pytest.fixture
def ids(database):
    evidence = "请在周五之前交稿"
    long = {"text": "\n".join([*["说明"] * 200, evidence, *["附则"] * 50]), "deadline_evidence": evidence}
    return [crawl(database, title, 5 + n, **({} if n else long)).race_id for n, title in enumerate(TITLES)]


def enter(page, database, serve):
    make_user(database)
    page.goto(f"{serve().url}/admin/login")
    page.fill("[name=name]", NAME)
    page.fill("[name=password]", PASSWORD)
    leave_by(page, "Enter")


def leave_by(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_the_queue_is_worked_by_key(page, database, serve, ids):
    def statuses():
        return [contest(database, each).status for each in ids]

    enter(page, database, serve)
    page.keyboard.type("jjjk")
    leave_by(page, "p")
    assert statuses() == ["new", "published", "new"]
    expect(page.locator(".current .name")).to_have_text(TITLES[2])
    leave_by(page, "u")
    page.keyboard.type("xjx")
    leave_by(page, "r")
    assert statuses() == ["new", "rejected", "rejected"]
    leave_by(page, "u")

    page.keyboard.type("a/prd")
    expect(page.locator("#chosen-count")).to_have_text("3")
    expect(page.locator("[name=q]")).to_have_value("prd")
    page.keyboard.press("Escape")
    page.dispatch_event("body", "keydown", {"key": "a", "isComposing": True})
    expect(page.locator("#chosen-count")).to_have_text("3")
    page.keyboard.type("a?p")
    expect(page.locator("#keys")).to_be_visible()
    page.keyboard.press("Escape")
    assert statuses() == ["new"] * 3

    page.keyboard.type("kkk")
    leave_by(page, "e")
    expect(page.locator("#deadline-sentence")).to_be_in_viewport()
    page.keyboard.type("epr ")
    page.keyboard.press("Escape")
    leave_by(page, "p")
    expect(page.locator("h1")).to_have_text(TITLES[1])
    first = contest(database, ids[0])
    assert (first.status, first.edited, "pr" in first.title) == ("published", ["title"], True)
    leave_by(page, "u")
    expect(page.locator("h1")).to_have_text(first.title)
    assert statuses() == ["new"] * 3


def test_a_phone_without_javascript_edits_and_publishes(browser, database, serve, ids):
    page = browser.new_page(locale="en", java_script_enabled=False, viewport={"width": 375, "height": 700})
    enter(page, database, serve)
    page.get_by_role("link", name="Review one by one").click()
    page.get_by_label("Deadline", exact=True).fill(str(in_days(3)))
    page.get_by_label("Place").fill("礼堂")
    leave_by(page, "Enter")
    first = contest(database, ids[0])
    assert (first.status, first.edited) == ("new", ["deadline", "place"])
    page.get_by_role("button", name="Publish").click()
    expect(page.locator("h1")).to_have_text(TITLES[1])
    assert contest(database, ids[0]).status == "published"
