"""A contest's form in Chromium: its dates, two tabs, and a session that ends."""

import hashlib
import threading

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from racecrawl.catalog.editing import review
from racecrawl.extract.pictures import read_image
from racecrawl.items import Picture
from racecrawl.store.images import save_images
from tests.web.accounts import NAME, PASSWORD, log_in
from tests.web.desk_forms import contest, crawl, in_days, png
from tests.web.rounds import dated, rows_of, two_rounds


@pytest.fixture
def open_tab(app, client, browser):
    """`open_tab(id)` is a contest's page in one more tab of a browser that is logged in."""
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    context, errors = browser.new_context(locale="en", base_url=f"http://127.0.0.1:{server.port}"), []
    context.on("weberror", lambda error: errors.append(error.error))
    cookie = log_in(client).get_cookie("racecrawl_desk", path="/admin")
    context.add_cookies([{"name": cookie.key, "value": cookie.value, "domain": "127.0.0.1", "path": cookie.path}])

    def open_tab(race_id):
        tab = context.new_page()
        tab.goto(f"/admin/contests/{race_id}")
        return tab

    yield open_tab
    context.close()
    server.shutdown()
    server.server_close()
    assert not errors


def press(tab, button, within="body"):
    with tab.expect_navigation():
        tab.locator(within).get_by_role("button", name=button, exact=True).click()


def log_in_again(tab):
    tab.fill("[name=name]", NAME)
    tab.fill("[name=password]", PASSWORD)
    press(tab, "Log in")


def upload(tab, colour):
    tab.set_input_files("[name=pictures]", {"name": "a.png", "mimeType": "image/png", "buffer": png(colour)})
    return hashlib.sha256(png(colour)).hexdigest()


@pytest.mark.slow
def test_a_poster_chosen_in_one_tab_outlasts_an_upload_in_another(database, open_tab):
    images = {f"https://example.edu/{colour}.png": read_image(png(colour)) for colour in ("red", "blue")}
    database.write(save_images, list(images.items()))
    race_id = crawl(database, "机器人大赛", images=[Picture(url, each.sha256) for url, each in images.items()]).race_id
    red, blue = (each.sha256 for each in images.values())
    one, other = open_tab(race_id), open_tab(race_id)
    one.check(f"[name=poster][value='{blue}']")
    press(one, "Save")
    green = upload(other, "green")
    press(other, "Save")
    expect(other.locator(".problem")).to_contain_text("Another editor changed the pictures")
    assert [each.sha256 for each in contest(database, race_id).images] == [blue, red]
    press(other, "Save")
    assert [each.sha256 for each in contest(database, race_id).images] == [blue, green, red]


def test_correcting_the_campus_date_keeps_the_national_one(database, open_tab):
    tab = open_tab(race_id := two_rounds(database))
    tab.get_by_role("group", name="Campus round").get_by_label("Deadline").fill(str(in_days(-3)))
    tab.get_by_role("group", name="National round").get_by_label("How to enter").fill("由学校统一报名。")
    press(tab, "Publish p")
    now = contest(database, race_id)
    expected = [("campus", in_days(-3)), ("national", in_days(30))]
    assert [(each.level, each.date) for each in now.deadlines] == expected
    assert [(each.level, each.deadline) for each in now.rounds] == expected
    assert (now.closes_on, now.rounds[1].how_to_enter) == (in_days(30), "由学校统一报名。")
    tab.goto("/")
    expect(tab.locator("main")).to_contain_text("days left")


@pytest.mark.slow
def test_the_schedule_agrees_with_the_deadline_and_can_be_edited(database, open_tab):
    tab = open_tab(race_id := dated(database))
    tab.get_by_label("Time of day").first.fill("12:00")
    press(tab, "Save")
    kept = [("registration", 10, "12:00"), ("submission", 20, None), ("event", 30, None)]
    assert (contest(database, race_id).deadline_time, rows_of(database, race_id)) == ("12:00", kept)

    tab.locator(".dates li", has_text="Submission").get_by_role("button", name="Use").click()
    press(tab, "Save")
    now = contest(database, race_id)
    assert (now.deadline, now.deadline_time) == (in_days(20), None)
    assert rows_of(database, race_id) == kept

    rows = tab.locator(".schedule li")
    rows.nth(1).get_by_label("Day, or last day").fill(str(in_days(22)))
    rows.nth(2).get_by_label("Remove").check()
    for place, days in ((3, 40), (4, 41)):
        rows.nth(place).get_by_label("Day, or last day").fill(str(in_days(days)))
        rows.nth(place).get_by_label("What for").select_option("event")
    press(tab, "Save")
    expected = [("registration", 10), ("submission", 22), ("event", 40), ("event", 41)]
    assert [row[:2] for row in rows_of(database, race_id)] == expected
    assert contest(database, race_id).deadline == in_days(22)


def test_the_time_follows_the_source_under_a_corrected_deadline(database, open_tab):
    tab = open_tab(race_id := dated(database))
    tab.get_by_label("Deadline", exact=True).fill(str(in_days(12)))
    tab.get_by_label("Time of day").first.fill("09:00")
    press(tab, "Save")
    press(tab, "Follow the source", ".field:has([name=deadline_time])")
    expect(tab.get_by_label("Time of day").first).to_have_value("17:00")
    assert rows_of(database, race_id)[0] == ("registration", 12, "17:00")
    dated(database, time="18:30")
    assert (contest(database, race_id).deadline, contest(database, race_id).deadline_time) == (in_days(12), "18:30")


@pytest.mark.slow
def test_typing_outlasts_the_session(database, open_tab):
    race_id = crawl(database, "机器人大赛").race_id
    one, other = open_tab(race_id), open_tab("new")
    one.get_by_label("Place").fill("礼堂")
    picture = upload(one, "red")
    other.get_by_label("Title", exact=True).fill("书法大赛")
    one.context.clear_cookies()
    press(one, "Save")
    log_in_again(one)
    expect(one.get_by_label("Place")).to_have_value("礼堂")
    assert contest(database, race_id).edited == []
    press(one, "Save")
    now = contest(database, race_id)
    assert (now.place, [each.sha256 for each in now.images]) == ("礼堂", [picture])

    press(other, "Publish")  # its token is of the session that ended
    expect(other.get_by_role("status")).to_contain_text("nothing is saved yet")
    press(other, "Publish")
    expect(other.locator("h1")).to_have_text("书法大赛")


def test_typing_outlasts_a_deletion_and_restore(database, open_tab):
    tab = open_tab(race_id := crawl(database, "机器人大赛").race_id)
    tab.get_by_label("Place").fill("礼堂")
    database.write(review.set_status, "wang", "delete", [race_id])
    press(tab, "Save")
    expect(tab.get_by_role("alert")).to_contain_text("deleted or merged meanwhile")
    press(tab, "Restore")
    assert (contest(database, race_id).status, contest(database, race_id).place) == ("new", "礼堂")
