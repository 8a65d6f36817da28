"""An office's work with its series, in Chromium."""

import pytest
from playwright.sync_api import expect

from racecrawl.catalog.editing import review
from tests.support.days import today
from tests.web.desk_forms import contest, in_days
from tests.web.series_calls import CUP, CUP_NAME, call
from tests.web.test_review_keys import enter

pytestmark = pytest.mark.slow

YEAR = today().year


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).click()


def coming(database, name):
    return call(database, name, YEAR, publish=False, published=today(), deadline=in_days(30))


def test_a_list_is_imported_and_a_series_is_added_joined_and_deleted(page, database, serve):
    race_id = call(database, "青禾杯编程大赛", YEAR - 1)
    enter(page, database, serve)
    press(page, "Series", "link")
    press(page, "Import a list", "link")
    sheet = "序号,竞赛名称,等级,备注\n1,蓝桥杯,A类,经费另议\n".encode("gbk")
    page.set_input_files("[name=file]", {"name": "目录.csv", "mimeType": "text/csv", "buffer": sheet})
    press(page, "Import")
    expect(page.locator(".series-rows")).to_contain_text(f"Taken to be: {CUP_NAME}")

    press(page, "Series", "link")
    press(page, "Add a series", "link")
    page.get_by_label("Name", exact=True).fill("青禾杯程序设计竞赛")
    page.get_by_label("Short and former names").fill("青禾杯编程大赛\n青禾赛")
    press(page, "Save")
    expect(page.locator(".held")).to_contain_text("青禾杯编程大赛")

    page.select_option("#other", str(CUP))
    press(page, "Join…")
    press(page, "Keep the other’s name", "link")
    press(page, "Join them")
    expect(page.locator("h1")).to_have_text(CUP_NAME)
    assert (contest(database, race_id).series_id, contest(database, race_id).grade) == (CUP, "A类")

    press(page, "Public page", "link")
    expect(page.locator(".ahead .badge")).to_have_text("Estimate")
    assert "经费另议" not in page.content()
    page.go_back()
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete")
    assert (contest(database, race_id).status, contest(database, race_id).grade) == ("published", None)


def test_corrections_are_offered_and_a_muted_series_loses_nothing(page, database, serve):
    corrections = {"category": "technology", "level": "national", "organizers": ["教务处", "团委"]}
    database.write(review.edit, "editor", call(database, CUP_NAME, YEAR - 2), corrections)
    race_id = coming(database, CUP_NAME)
    enter(page, database, serve)
    press(page, "Review one by one", "link")
    page.get_by_label("Place", exact=True).fill("礼堂")
    with page.expect_navigation():
        page.click("[name=offer][value=level]")
    assert contest(database, race_id).edited == ["level", "place"]
    press(page, "Use all")
    expect(page.locator(".series-offer")).to_have_count(0)
    assert {name: getattr(contest(database, race_id), name) for name in corrections} == corrections

    press(page, "Its editions", "link")
    press(page, "Mute")
    call(database, CUP_NAME, YEAR + 2, publish=False)
    press(page, "Queue", "link")
    expect(page.locator(".entry")).to_have_count(0)
    press(page, "2 new contests of muted series are kept out of the queue.", "link")
    expect(page.locator(".entry")).to_have_count(2)
    page.locator(".entry .name").first.click()
    page.select_option("#field-series", "none")
    press(page, "Save")
    press(page, "Queue", "link")
    expect(page.locator(".entry")).to_have_count(1)
    press(page, "Series", "link")
    press(page, "Muted 1", "link")
    press(page, "Unmute")
    press(page, "Queue", "link")
    expect(page.locator(".entry")).to_have_count(2)
