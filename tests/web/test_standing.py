"""What the site, its feeds and its API say of a contest at a given minute."""

import random
from datetime import date, datetime, timedelta
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

import pytest
from icalendar import Calendar

from racecrawl.catalog.closing import days_left, deadlines_of, is_open
from racecrawl.catalog.contests import load_contests, refresh
from racecrawl.catalog.editing import review
from racecrawl.catalog.series.editing import edit_series
from racecrawl.extract.dates.years import last_year
from racecrawl.extract.markup import parse
from racecrawl.items import Amendment, LevelDeadline, to_record
from racecrawl.store.browse import Filters, find_contests
from racecrawl.store.contests import add_contest
from tests.store.rows import notice
from tests.store.test_merging import NAME, arrive, post
from tests.store.test_rounds import FORM, RULES, campus, national
from tests.web.desk_forms import contest, texts
from tests.web.test_public import ATOM, add, listed


@pytest.fixture
def at(app):
    """Sets the site's clock to a day of May 2031."""

    def set_clock(day, hour=12, minute=0):
        site = app.extensions["racecrawl"]
        site.clock = lambda zone: datetime(2031, 5, day, hour, minute, tzinfo=ZoneInfo(zone))

    set_clock(1)
    return set_clock


def may(day):
    return date(2031, 5, day)


def publish(database, *notices):
    (race_id,) = {each.race_id for each in arrive(database, *notices)}
    database.write(review.set_status, "editor", "publish", [race_id])
    return race_id


def entries(client, query=""):
    feed = ElementTree.fromstring(client.get(f"/feed.atom?{query}").data)
    return {each.findtext(f"{ATOM}title"): each for each in feed.iter(f"{ATOM}entry")}


def events(client, query=""):
    return Calendar.from_ical(client.get(f"/calendar.ics?{query}").data).events


def links(response, selector):
    return [each.attributes["href"] for each in parse(response.text).css(f"{selector} a")]


def test_an_undated_notice_of_a_past_year_is_not_open(database, client):
    publish(database, notice(1, title="2017“唱响电大”校园歌手大赛"))
    publish(database, notice(2, title="2017级新生辩论赛"))
    assert listed(client, "state=open") == ["2017级新生辩论赛"]
    assert listed(client, "state=closed") == ["2017“唱响电大”校园歌手大赛"]


@pytest.mark.parametrize(
    ("title", "year"),
    [
        ("二〇一九年书法大赛", 2019),
        ("2025-26学年辩论赛", 2026),
        ("114學年度英語演講比賽", 2026),
        ("Photo Contest 2018/2019", 2019),
        ("2000米赛艇挑战赛", None),
        ("Win $2000 for a story", None),
        (None, None),
    ],
)
def test_the_year_of_a_title(title, year):
    assert last_year(title) == year


def test_a_contest_closes_at_its_minute(database, client, at):
    race_id = publish(database, post("围棋赛", due=20, deadline_time="09:00"))
    for (hour, minute), mark, names in [
        ((9, 0), "Closes today", ["围棋赛"]),
        ((9, 1), "Closed", []),
        ((10, 26), "Closed", []),
    ]:
        at(20, hour, minute)
        assert texts(client.get("/"), ".entry .badge") == [mark]
        assert texts(client.get(f"/contests/{race_id}"), ".key .badge") == [mark]
        assert texts(client.get("/calendar"), ".agenda .badge") == [mark]
        assert listed(client, "state=open") == listed(client, "state=closing") == names
        assert client.get(f"/api/contests/{race_id}").json["is_open"] is bool(names)


def test_a_closed_contest_with_no_deadline_is_marked(database, client, at):
    race_id = publish(database, post("围棋赛", day=10))
    for day, marks in [(9, []), (10, ["Closed"])]:
        at(day)
        assert texts(client.get(f"/contests/{race_id}"), ".key .badge") == marks
        assert texts(client.get("/"), ".entry .badge") == (marks or ["No deadline given"])


def test_lists_and_pages_agree_on_what_is_open_in_any_zone(new_database, database_url):
    chance = random.Random(1)

    def deadline(level, first):
        time = chance.choice([None, "00:00", "09:00", "24:00"])
        zone = chance.choice([None, None, "-12:00", "+14:00", "America/New_York"])
        return LevelDeadline(level, may(first + chance.randrange(3)), time, zone=zone)

    def fill(connection):
        ids = []
        for _ in range(40):
            own = deadline("campus", 10)
            fields = {"deadline": own.date, "deadline_time": own.time, "deadline_zone": own.zone}
            fields["deadlines"] = chance.choice([[], [own, deadline("national", 20)]])
            fields["is_cancelled"] = chance.random() < 0.1
            ids.append(add_contest(connection, "published", edits=to_record(fields)))
        refresh(connection, ids)
        return load_contests(connection, ids)

    def is_closing(each, now):
        left = [days_left(due.date, due.time, due.zone, now) for due in deadlines_of(each)]
        return is_open(each, now) and any(days is not None and days <= 7 for days in left)

    with new_database(database_url) as database:
        contests = database.write(fill)
        for _ in range(60):
            zone = ZoneInfo(chance.choice(["Asia/Shanghai", "Pacific/Kiritimati", "America/Los_Angeles"]))
            now = datetime(2031, 5, 2, tzinfo=zone) + timedelta(hours=chance.randrange(23 * 24))
            for state, holds in [("open", is_open), ("closing", is_closing)]:
                found = database.read(find_contests, Filters.at(now, state=state), "id")
                assert found == [each.id for each in contests if holds(each, now)], (state, now)


def test_each_round_shows_its_deadline_its_way_to_enter_and_its_files(database, client, at):
    race_id = publish(database, national(), campus())
    page = client.get(f"/contests/{race_id}")
    assert texts(page, ".round h2") == ["Campus round", "National round"]
    assert texts(page, ".round time") == ["10 May 2031", "30 May 2031"]
    assert texts(page, ".timeline .small") == ["Campus · Registration closes", "National · Registration closes"]
    assert texts(page, ".round dd:first-of-type") == ["请将报名表发送至教务处。", "登录大赛官网报名。"]
    assert links(page, ".round:first-child") == [FORM.url, campus().url]
    assert links(page, ".round:last-child") == [RULES.url, "https://bridge.org/enter", national().url]
    assert not links(page, ".key .primary") and "https://bridge.org/enter" not in links(page, ".key")
    rounds = client.get(f"/api/contests/{race_id}").json["rounds"]
    assert [[file["url"] for file in each["attachments"]] for each in rounds] == [[FORM.url], [RULES.url]]
    at(11)
    page = client.get(f"/contests/{race_id}")
    assert texts(page, ".round .badge") == ["Closed", "19 days left"]
    assert "https://bridge.org/enter" in links(page, ".key")


def test_the_feed_and_the_month_name_the_level_of_a_deadline(database, client, at):
    race_id = publish(database, national(), campus())
    for day, words in [
        (10, "Campus deadline 2031-05-10"),
        (11, "National deadline 2031-05-30"),
        (31, "Closed · National deadline 2031-05-30"),
    ]:
        at(day)
        assert entries(client)[NAME].findtext(f"{ATOM}summary").startswith(words)
    assert texts(client.get("/calendar"), ".month .about") == ["Campus deadline", "National deadline"]
    at(11)
    assert client.get(f"/api/contests/{race_id}").json["next_deadline"]["level"] == "national"


def test_an_extended_contest_shows_both_dates_and_the_notice(database, client, at):
    extension = post(f"关于延长{NAME}报名时间的通知", day=9, due=20)
    race_id = publish(database, post(f"关于举办{NAME}的通知", due=10), extension)
    page = client.get(f"/contests/{race_id}")
    assert texts(page, ".key .due time") == ["20 May 2031"]
    assert texts(page, ".key .moved") == ["Extended from 10 May 2031 · Read the notice"]
    assert links(page, ".key .moved") == links(page, ".amendments") == [extension.url]
    assert "as first announced" in texts(page, ".prose .notice")[0]
    assert "Extended" in texts(client.get("/"), ".entry .badge")
    assert "2031-05-20 · Earlier deadline: 2031-05-10" in entries(client)[NAME].findtext(f"{ATOM}summary")
    (event,) = events(client)
    assert event.start == may(20) and "Earlier deadline: 2031-05-10" in event["description"]

    database.write(review.edit, "editor", race_id, {"deadline": "2031-05-25"})
    assert not texts(client.get(f"/contests/{race_id}"), ".key .moved")


def test_a_cancelled_contest_leaves_the_open_lists_and_subscribers_hear_of_it(database, client, at):
    name, form = "2031年春季校园摄影大赛", "https://bridge.org/enter"
    race_id = publish(database, post(f"{name}通知", due=5, registration_url=form))
    (before,) = events(client, "state=open")
    assert form in client.get(f"/contests/{race_id}").text and "status" not in before

    cancellation = post(f"关于取消{name}的通知", day=9)
    assert arrive(database, cancellation)[0].race_id == race_id
    assert listed(client, "state=open") == listed(client, "state=closing") == []
    assert client.get("/api/contests?state=open").json["total"] == 0
    assert texts(client.get("/?state=closed"), ".entry .badge") == ["Cancelled"]
    assert texts(client.get("/calendar"), ".month .badge") == ["Cancelled"]
    page = client.get(f"/contests/{race_id}")
    assert texts(page, "header .notice strong") == ["This contest has been cancelled."]
    assert links(page, "header .notice") == [cancellation.url] and form not in page.text
    record = client.get(f"/api/contests/{race_id}").json
    assert (record["is_cancelled"], record["is_open"], record["next_deadline"]) == (True, False, None)
    for query in ("", "state=open", "state=closing"):
        (after,) = events(client, query)
        assert (after["uid"], after["status"], after["summary"]) == (before["uid"], "CANCELLED", f"Cancelled: {name}")
        assert after["sequence"] > before["sequence"]
        assert list(entries(client, query)) == [f"[Cancelled] {name}"]


def test_a_round_that_is_extended_to_the_others_date_is_alone_in_saying_so(database, client, at):
    extension = post(f"关于延长{NAME}校内选拔赛报名时间的通知", "qinghe.edu.cn", day=9, due=30)
    page = client.get(f"/contests/{publish(database, national(), campus(), extension)}")
    assert texts(page, ".round h2") == ["Campus round", "National round"]
    assert texts(page, ".round .moved s") == texts(page, ".round:first-child .moved s") == ["10 May 2031"]


def test_a_deadline_that_came_forward_is_not_called_extended(database, client, at):
    change = Amendment("change", "调整通知", "javascript:alert(1)", old_deadline=may(20), new_deadline=may(10))
    page = client.get(f"/contests/{add(database, '围棋赛', deadline=may(10), amendments=[change])}")
    assert texts(page, ".key .moved")[0].startswith("Brought forward from 20 May 2031")
    assert "javascript:" not in page.text and "Extended" not in client.get("/").text


def test_the_editor_can_cancel_a_contest_and_take_that_back(database, client, at):
    race_id = publish(database, national(), campus())
    database.write(review.edit, "editor", race_id, {"is_cancelled": True})
    page = client.get(f"/contests/{race_id}")
    assert texts(page, "header .notice") == ["This contest has been cancelled."]
    assert "https://bridge.org/enter" not in page.text and not listed(client, "state=open")
    assert [each["status"] for each in events(client)] == ["CANCELLED"] * 2
    database.write(review.edit, "editor", race_id, {}, reset=["is_cancelled"])
    assert listed(client, "state=open") == [NAME]
    assert [each.get("status") for each in events(client)] == [None] * 2


def test_name_series_and_grade_are_in_every_list_and_filter(database, client, at):
    name = "2031年全国大学生数学建模竞赛"
    race_id = add(database, f"关于举办{name}的通知", deadline=may(20))
    add(database, "围棋赛", deadline=may(21))
    waiting = add(database, "2031年全国大学生电子设计竞赛", "new", deadline=may(22))
    series, series_id = contest(database, race_id).series, contest(database, race_id).series_id
    assert not texts(client.get("/"), "#by-grade")
    database.write(edit_series, "editor", series_id, {"grade": "A类", "note": "经费两万"})
    database.write(edit_series, "editor", contest(database, waiting).series_id, {"grade": "B类"})

    assert texts(client.get("/"), "[aria-labelledby=by-grade] a") == ["All", "A类"]
    for query in ("grade=A类", "grade=ａ 类", f"series={series_id}", f"series={series}"):
        assert listed(client, query) == list(entries(client, query)) == [name], query
        assert texts(client.get(f"/calendar?{query}"), ".month .name") == [name]
        assert [each["summary"] for each in events(client, query)] == [f"Deadline: {name}"]
        (record,) = client.get(f"/api/contests?{query}").json["items"]
        assert [record[key] for key in ("name", "series", "series_id", "grade")] == [name, series, series_id, "A类"]
    for path in ("/", "/calendar", f"/contests/{race_id}"):
        page = client.get(path)
        assert f'href="/series/{series_id}"' in page.text and "A类" in texts(page, ".badge")
        assert "经费两万" not in page.text
    assert f"/?series={series_id}" in links(client.get(f"/series/{series_id}"), "main")
    assert [each.get("term") for each in entries(client)[name].iter(f"{ATOM}category")] == [series, "A类"]
    assert events(client)[0]["categories"].cats == [series, "A类"]
    assert f"/subscribe?grade=A%E7%B1%BB&series={series_id}" in links(
        client.get(f"/?series={series_id}&grade=A类"), "footer"
    )
    for query in ("grade=B类", "grade=<b>", "series=424242"):
        assert texts(client.get(f"/?{query}"), ".empty p") == ["No contest matches."], query
    for query in ("series=0", "series=" + "9" * 30, "series=挑战杯", "series=-1"):
        assert "“series” must be" in client.get(f"/api/contests?{query}").json["error"], query


def test_grades_are_offered_in_their_own_order(database, client):
    names = ["全国大学生数学建模竞赛", "全国大学生电子设计竞赛", "全国大学生广告艺术大赛"]
    for name, grade in zip(names, ["三类", "一类", "二类"], strict=True):
        database.write(edit_series, "editor", contest(database, add(database, name)).series_id, {"grade": grade})
    assert texts(client.get("/"), "[aria-labelledby=by-grade] a") == ["All", "一类", "二类", "三类"]


def test_a_page_beyond_the_last_leads_to_the_last(database, client):
    assert "999" not in " ".join(texts(client.get("/?page=999"), "main"))
    add(database, "围棋赛", category="sports")
    assert client.get("/?category=sports&page=999").location == "/?category=sports&page=1"
    assert client.get("/api/contests?page=999").json["items"] == []
