"""Calendars as vobject reads them, which has no part in writing them, and QR codes as a scanner does."""

from datetime import UTC, date, datetime, timedelta
from io import BytesIO
from urllib.parse import parse_qs, urlsplit

import PIL.Image
import pytest
import vobject
import zxingcpp

from racecrawl.catalog.editing import review
from racecrawl.extract.markup import parse
from racecrawl.operations.office import save_office
from tests.store.test_merging import NAME, arrive, post
from tests.web.desk_forms import texts
from tests.web.test_public import add
from tests.web.test_standing import links, publish


def subscribed(client, path="/calendar.ics"):
    return vobject.readOne(client.get(path).text, validate=True)


def scanned(client, page):
    picture = client.get(parse(page.text).css_first(".qr img").attributes["src"])
    (code,) = zxingcpp.read_barcodes(PIL.Image.open(BytesIO(picture.data)).convert("L"))
    return code.text


def test_a_deadline_keeps_its_instant_through_a_move_and_a_cancellation(database, client):
    race_id = publish(database, post(f"{NAME}通知", due=5, deadline_time="17:00"))
    calendar = subscribed(client)
    first = calendar.vevent
    assert (calendar.x_wr_timezone.value, calendar.x_published_ttl.value) == ("Asia/Shanghai", "PT6H")
    assert first.dtstart.value == datetime(2031, 5, 5, 9, tzinfo=UTC) and "17:00 UTC+8" in first.description.value
    assert (first.valarm.action.value, first.valarm.trigger.value) == ("DISPLAY", timedelta(days=-3))

    arrive(database, post(f"关于{NAME}报名延期的通知", day=9, due=15, deadline_time="12:00"))
    database.write(review.set_status, "li", "publish", [race_id])
    (moved,) = subscribed(client).vevent_list
    assert moved.dtstart.value == datetime(2031, 5, 15, 4, tzinfo=UTC)

    arrive(database, post(f"关于取消{NAME}的通知", day=12))
    (cancelled,) = subscribed(client).vevent_list
    assert cancelled.status.value == "CANCELLED" and "valarm" not in cancelled.contents
    assert first.uid.value == moved.uid.value == cancelled.uid.value
    assert int(first.sequence.value) < int(moved.sequence.value) < int(cancelled.sequence.value)


def test_a_revised_notice_moves_its_event_once_it_is_accepted(database, client):
    race_id = publish(database, post(NAME, due=5))
    first = subscribed(client).vevent
    arrive(database, post(NAME, due=7))
    assert subscribed(client).vevent.serialize() == first.serialize()
    database.write(review.set_status, "li", "publish", [race_id])
    moved = subscribed(client).vevent
    assert (moved.uid.value, moved.dtstart.value) == (first.uid.value, date(2031, 5, 7))
    assert int(moved.sequence.value) > int(first.sequence.value)
    assert datetime(2031, 5, 7) + moved.valarm.trigger.value == datetime(2031, 5, 4, 9)


@pytest.mark.parametrize(
    ("own", "named", "in_utc"),
    [
        ("Asia/Shanghai", "-12:00", datetime(2031, 7, 2, 5)),
        ("Asia/Shanghai", "America/New_York", datetime(2031, 7, 1, 21)),
        ("Europe/London", None, datetime(2031, 7, 1, 16)),
        ("+05:30", None, datetime(2031, 7, 1, 11, 30)),
    ],
)
def test_foreign_zones(database, client, own, named, in_utc):
    database.write(save_office, zone=own)
    add(database, "Data Cup", deadline=date(2031, 7, 1), deadline_time="17:00", deadline_zone=named)
    assert subscribed(client).vevent.dtstart.value == in_utc.replace(tzinfo=UTC)


def test_the_subscription_keeps_the_language_and_the_filters(app, database, client):
    add(database, "摄影比赛", deadline=date(2031, 7, 1), category="arts")
    add(database, "机器人大赛", deadline=date(2031, 7, 2), category="technology")
    database.write(save_office, url="https://contests.example.edu")
    webcal, directions = links(client.get("/calendar?category=arts&month=2031-07"), "main > p")
    assert webcal == "webcal://contests.example.edu/calendar.ics?category=arts&lang=en"
    page = client.get(directions)
    assert webcal in links(page, "main") and texts(page, "#address") == [webcal.replace("webcal", "https")]
    assert not texts(page, ".qr .notice")
    fetched = subscribed(app.test_client(), webcal.removeprefix("webcal://contests.example.edu"))
    assert [each.summary.value for each in fetched.vevent_list] == ["Deadline: 摄影比赛"]
    assert scanned(client, page) == "https://contests.example.edu/subscribe?category=arts&lang=en"


def test_a_code_holds_a_search_whole_or_says_that_it_cannot(client):
    words = "竞赛 & <b>"
    code = scanned(client, client.get("/subscribe", query_string={"q": words, "lang": "zh"}))
    assert parse_qs(urlsplit(code).query) == {"q": [words], "lang": ["zh"]}
    assert client.get("/subscribe/qr.png", query_string={"q": "𠮷" * 200}).status_code == 400


@pytest.mark.parametrize(
    ("host", "is_only_here"), [("localhost", True), ("127.0.0.1:8000", True), ("[::1]", True), ("10.1.2.3:8000", False)]
)
def test_a_contest_s_code_leads_to_its_page(database, client, host, is_only_here):
    race_id = add(database, "摄影比赛")
    page = client.get(f"/contests/{race_id}", base_url=f"http://{host}")
    assert ("only on this computer" in page.text) == is_only_here
    assert scanned(client, page) == f"http://localhost/contests/{race_id}"
