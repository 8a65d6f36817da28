"""A deadline's time zone, from the notice to the desk, the site and the calendar."""

from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from icalendar import Calendar

from racecrawl.catalog.contests import has_news
from racecrawl.catalog.editing import review
from racecrawl.catalog.given import given_fields
from racecrawl.catalog.ingest import ingest
from racecrawl.exchange.calendar import to_ics
from racecrawl.extract import read_afresh
from racecrawl.extract.dates.instants import clean_zone, zone_label
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.extract.markup import parse
from racecrawl.items import Contest, InputError, LevelDeadline, Notice, to_record
from tests.store.rows import as_if_never_read
from tests.web.accounts import log_in
from tests.web.desk_forms import contest, opened

TEXT = "Registration opens on April 5, 2031. Registration closes on May 2, 2031 at 11:59 P.M. Anywhere on Earth."


def call():
    given = {"url": "https://example.edu/cup", "kind": "contest", "title": "Robot Cup", "text": TEXT}
    return read_afresh(given, None, load_lexicon())


@pytest.mark.parametrize(
    ("zone", "default", "day", "hour", "label"),
    [
        (None, "Asia/Shanghai", date(2031, 5, 2), 9, "UTC+8"),
        (None, "Europe/London", date(2031, 5, 2), 16, "UTC+1"),
        ("-12:00", "Asia/Shanghai", date(2031, 5, 2), 29, "AoE"),
        ("UTC", "Asia/Shanghai", date(2031, 5, 2), 17, "UTC"),
        ("America/Los_Angeles", "UTC", date(2031, 5, 2), 24, "UTC-7"),
        ("America/Los_Angeles", "UTC", date(2031, 1, 2), 25, "UTC-8"),
        ("+05:30", "UTC", date(2031, 5, 2), 11.5, "UTC+5:30"),
    ],
)
def test_an_event_is_the_right_instant(zone, default, day, hour, label):
    given = Contest(id=1, deadline=day, deadline_time="17:00", deadline_zone=zone)
    [event] = Calendar.from_ical(to_ics([given], name="", link=lambda _: None, zone=default)).events
    assert event.start == datetime(day.year, day.month, day.day, tzinfo=UTC) + timedelta(hours=hour)
    assert zone_label(zone or default, day, "17:00") == label


def test_the_zone_reaches_the_site_and_the_editor_can_change_it(database, client):
    editor = log_in(client)
    race_id = database.write(ingest, [call()])[0].race_id
    path = f"/admin/contests/{race_id}"
    assert "Entries open" in editor.get(f"{path}?lang=en").text
    opened(editor, path)(do="publish")
    page = parse(editor.get(f"/contests/{race_id}?lang=en").text)
    assert "2 May 2031 23:59 AoE (3 May 2031 19:59 UTC+8)" in page.css_first(".due").text()
    assert [each.text() for each in page.css(".timeline .muted")] == ["Entries open", "Registration closes"]
    assert editor.get("/api/contests").json["items"][0]["deadline_zone"] == "-12:00"
    assert b"DTSTART:20310503T115900Z" in editor.get("/calendar.ics").data

    opened(editor, path)(deadline="2031-05-09")
    assert contest(database, race_id).deadline_zone == "-12:00"
    assert opened(editor, path)(deadline_zone="Mars/Olympus").status_code == 400
    opened(editor, path)(deadline_zone="utc+2")
    assert contest(database, race_id).deadline_zone == "+02:00"


def test_a_zone_that_an_older_reading_left_out_is_no_news(database):
    older = call()
    older.deadline_zone = None
    race_id = database.write(ingest, [older])[0].race_id
    database.write(review.set_status, "editor", "publish", [race_id])
    as_if_never_read(database, "deadline_zone")
    database.write(ingest, [call()])
    now = contest(database, race_id)
    assert (now.status, now.is_changed, now.revision) == ("published", False, 1)
    level = to_record(LevelDeadline("national", date(2031, 5, 2), "23:59", zone="UTC"))
    assert not has_news({"deadlines": [{k: v for k, v in level.items() if k != "zone"}]}, {"deadlines": [level]})


def test_a_spider_gives_a_zone_by_name_or_with_its_moment():
    def given(**fields):
        return given_fields(Notice(**fields), load_lexicon())

    assert given(deadline_zone="AoE") == {"deadline_zone": "-12:00"}
    moment = datetime(2031, 5, 2, 9, tzinfo=timezone(timedelta(hours=1)))
    assert given(deadline=moment) == {"deadline": "2031-05-02", "deadline_time": "16:00", "deadline_zone": "+08:00"}
    with pytest.raises(InputError, match="deadline_zone"):
        given(deadline_zone="soon")


@pytest.mark.parametrize("typed", ["Asia", "Mars/Olympus", "UTC+99", "/Asia", "时区", "a" * 500], ids=range(6))
def test_what_is_no_zone(typed):
    with pytest.raises(ValueError, match="not a time zone"):
        clean_zone(typed)


def test_a_wrong_setting_is_named(racecrawl):
    assert "RACECRAWL_TIMEZONE is 'Mars'" in racecrawl.refused("serve", "--port", 0, "-s", "RACECRAWL_TIMEZONE=Mars")
