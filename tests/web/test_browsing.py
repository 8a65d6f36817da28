"""A visitor's steps on a phone, in a real browser."""

from datetime import date

import pytest
from playwright.sync_api import expect

from racecrawl.catalog.contests import refresh
from racecrawl.store.contests import add_contest
from tests.store.test_rounds import campus, national
from tests.web.test_standing import publish

PHONE = {"width": 390, "height": 700}


def fill(connection):
    edits = {"category": "other", "level": "international", "deadline": date(2031, 5, 20).isoformat()}
    refresh(connection, [add_contest(connection, "published", edits=edits | {"title": f"Quiz {n}"}) for n in range(30)])


@pytest.mark.slow
def test_choices_stay_in_sight_and_outlast_a_visit_to_a_contest(database, serve, page):
    database.write(fill)
    with_rounds = publish(database, national(), campus())
    url = serve().url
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
