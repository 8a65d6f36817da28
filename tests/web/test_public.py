"""The public pages, feeds and API, on both databases."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from io import BytesIO
from threading import get_ident
from xml.etree import ElementTree

import icalendar
import PIL.Image
import pytest

from racecrawl.catalog.contests import refresh
from racecrawl.catalog.editing import review
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.extract.markup import parse
from racecrawl.extract.pictures import read_image
from racecrawl.items import Attachment, LevelDeadline, Link, Milestone, Picture, to_record
from racecrawl.store.contests import add_contest, update_contests
from racecrawl.store.database import Database
from racecrawl.store.images import save_images
from racecrawl.web import create_app
from racecrawl.web.context import Site
from tests.support.days import today

ATOM = "{http://www.w3.org/2005/Atom}"


@pytest.fixture
def database(new_database, database_url):
    with new_database(database_url) as database:
        yield database


def day(offset):
    return today() + timedelta(days=offset)


def add(database, title, status="published", **fields):
    race_id = database.write(add_contest, status, edits=to_record({"title": title, **fields}))
    database.write(refresh, [race_id])
    return race_id


def stored_picture(database, size=(1500, 2000), colour="navy"):
    data = BytesIO()
    PIL.Image.new("RGB", size, colour).save(data, "BMP")
    image = read_image(data.getvalue())
    url = f"https://example.edu/{colour}.bmp"
    database.write(save_images, [(url, image)])
    return Picture(url, image.sha256)


def listed(client, query=""):
    return [each.text() for each in parse(client.get(f"/?{query}").text).css(".entry h3")]


def test_every_list_takes_the_same_filters(database, client):
    add(database, "书法大赛", deadline=day(-3), category="arts", level="campus")
    add(database, "机器人挑战赛", deadline=day(30), category="technology", level="national", text="欢迎围棋爱好者")
    add(database, "摄影 Cup", deadline=day(7), category="arts", organizers=["校团委"])
    add(database, "摄影待审", "new", deadline=day(1), category="arts")
    expected = {
        "": ["摄影 Cup", "机器人挑战赛", "书法大赛"],
        "state=open": ["摄影 Cup", "机器人挑战赛"],
        "state=Closing": ["摄影 Cup"],
        "state=closed": ["书法大赛"],
        "category=arts&level=&q=": ["摄影 Cup", "书法大赛"],
        "category=科技创新": ["机器人挑战赛"],
        "level=campus": ["书法大赛"],
        "q=攝影\u3000ＣＵＰ": ["摄影 Cup"],
        "q=围棋": ["机器人挑战赛"],
        "q=团委": ["摄影 Cup"],
        "q=%25": [],
        "q=摄影 围棋": [],
        f"from={day(7)}&until={day(29):%Y/%m/%d}": ["摄影 Cup"],
    }
    for query, titles in expected.items():
        assert listed(client, query) == titles, query
        found = client.get(f"/api/contests?{query}").json
        assert ([each["title"] for each in found["items"]], found["total"]) == (titles, len(titles)), query
        feed = ElementTree.fromstring(client.get(f"/feed.atom?{query}").data)
        assert {each.findtext(f"{ATOM}title") for each in feed.iter(f"{ATOM}entry")} == set(titles), query
        events = icalendar.Calendar.from_ical(client.get(f"/calendar.ics?{query}").data).events
        assert [str(each["summary"]).removeprefix("Deadline: ") for each in events] == titles, query


def test_search_follows_edits_and_reads_far_into_the_text(database, client):
    first, second = add(database, "围棋赛", text="字" * 15_000 + "冰壶"), add(database, "象棋赛")
    assert listed(client, "q=冰壶") == ["围棋赛"]
    database.write(review.edit, "editor", first, {"text": "别的"})
    database.write(review.edit, "editor", second, {"text": "冰壶"})
    add(database, "冰壶赛")
    assert set(listed(client, "q=冰壶")) == {"象棋赛", "冰壶赛"}


def test_pages_hold_each_match_once(database, client):
    def fill(connection):
        titles = [f"第{number}届{'书法' if number % 5 else '摄影'}赛" for number in range(300)]
        refresh(connection, [add_contest(connection, "published", edits={"title": each}) for each in titles])
        return [each for each in titles if "书法" in each]

    wanted, seen, url = database.write(fill), [], "/api/contests?q=书法&per_page=100"
    while url:
        found = client.get(url).json
        seen, url = seen + [each["title"] for each in found["items"]], found["next"]
        assert found["total"] == 240
    assert sorted(seen) == sorted(wanted)
    assert len(listed(client, "q=书法&page=12")) == 20
    assert listed(client, "q=书法&page=13") == []
    assert len(parse(client.get("/?q=书法&page=2").text).css(".pager a[href*='q=']")) == 2


def test_a_later_levels_deadline_keeps_a_contest_open(database, client):
    both = [LevelDeadline("campus", day(-40)), LevelDeadline("national", day(2), "18:00")]
    add(database, "别的比赛", deadline=day(5))
    race_id = database.write(
        add_contest, "published", crawled=to_record({"title": "建模竞赛", "deadline": day(-40), "deadlines": both})
    )
    database.write(update_contests, {race_id: {"deadline": day(-40), "closes_on": day(2), "title": "建模竞赛"}})
    assert listed(client, "state=closing") == ["建模竞赛", "别的比赛"]
    assert "2 days left" in client.get("/").text
    headings = parse(client.get(f"/contests/{race_id}").text).css(".key h2")
    assert [each.text() for each in headings] == ["Campus deadline", "National deadline"]
    for when in (day(-40), day(2)):
        cell = parse(client.get(f"/calendar?month={when:%Y-%m}").text).css_first(f"#day-{when.day}")
        assert "建模竞赛" in cell.text()


def test_a_busy_day_of_the_calendar_leads_to_its_list(database, client):
    for number in range(5):
        add(database, f"比赛{number}", deadline=date(2028, 2, 29), category="arts")
    add(database, "三月的比赛", deadline=date(2028, 3, 1), category="arts")
    page = parse(client.get("/calendar?month=2028-02&category=arts").text)
    assert "三月的比赛" not in page.html
    more = page.css_first(".titles > a")
    assert more.text() == "2 more"
    assert len(listed(client, more.attributes["href"].removeprefix("/?"))) == 5


def test_a_contests_page_shows_its_fields_as_text(database, client):
    hostile = '<script>alert("x")</script>\x0b'
    race_id = add(
        database,
        hostile,
        text=f"第一段\n{hostile}",
        deadline=day(3),
        schedule=[Milestone("event", day(9), "决赛")],
        organizers=[hostile],
        fee="50 元",
        contact="QQ群：55501234",
        registration_url="https://example.edu/enter",
        attachments=[Attachment("报名表", "https://example.edu/form.doc"), Attachment("陷阱", "javascript:alert(1)")],
        links=[Link("原通知", "https://example.edu/1.htm")],
        results=[Link("获奖名单", "https://example.edu/2.htm")],
    )
    page = parse(client.get(f"/contests/{race_id}").text)
    assert page.css_first("h1").text() == hostile.strip()
    outside = {each.attributes["href"] for each in page.css("main a[href*=':']")}
    assert outside == {f"https://example.edu/{each}" for each in ("enter", "form.doc", "1.htm", "2.htm")}
    assert all(
        words in page.body.text() for words in ("50 元", "QQ群：55501234", "Contest day", "3 days left", "第一段")
    )
    for path in ("/", f"/contests/{race_id}", f"/calendar?month={day(3):%Y-%m}", "/?q=<script>"):
        response = client.get(path)
        assert not parse(response.text).css("script, style, [style]")
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    feed = client.get("/feed.atom")
    assert ElementTree.fromstring(feed.data).findtext(f"{ATOM}entry/{ATOM}title") == hostile.strip()
    assert client.get("/feed.atom", headers={"If-None-Match": feed.headers["ETag"]}).status_code == 304
    assert icalendar.Calendar.from_ical(client.get(f"/contests/{race_id}/calendar.ics").data).events[0].start == day(3)
    record = client.get(f"/api/contests/{race_id}").json
    assert (record["fee"], record["contact"]) == ("50 元", "QQ群：55501234")
    assert not record.keys() & {"edited", "flags", "is_changed", "kind_reason", "lead_id", "source"}


def test_only_published_contests_and_their_pictures_can_be_read(database, client):
    poster, secret = stored_picture(database), stored_picture(database, (300, 400), "red")
    shown = add(database, "公开的比赛", images=[poster])
    hidden = [add(database, "未公开", status, images=[secret]) for status in ("new", "rejected", "deleted")]
    hidden.append(add(database, "未公开", "new", images=[secret]))
    database.write(review.merge, "editor", hidden[0], [hidden[-1]])
    for race_id in hidden:
        for path in ("", "/calendar.ics", f"/pictures/{secret.sha256}", f"/pictures/{poster.sha256}?size=small"):
            assert client.get(f"/contests/{race_id}{path}").status_code == 404
        assert client.get(f"/api/contests/{race_id}").status_code == 404
    assert client.get(f"/contests/{shown}/pictures/{secret.sha256}").status_code == 404

    address = parse(client.get("/").text).css_first(".entry img").attributes["src"]
    thumbnail = client.get(address)
    assert (thumbnail.mimetype, read_image(thumbnail.data).width) == ("image/jpeg", 280)
    assert "sandbox" in thumbnail.headers["Content-Security-Policy"]
    assert read_image(client.get(address.partition("?")[0]).data).sha256 == poster.sha256
    unchanged = {"If-None-Match": thumbnail.headers["ETag"]}
    assert client.get(address, headers=unchanged).status_code == 304
    database.write(review.set_status, "editor", "reject", [shown])
    assert client.get(address).status_code == client.get(address, headers=unchanged).status_code == 404


def test_a_merged_contest_leads_to_the_one_that_took_it(database, client):
    first, second, third = (add(database, title) for title in ("甲", "乙", "丙"))
    database.write(review.merge, "editor", second, [first])
    database.write(review.merge, "editor", third, [second])
    for prefix in ("/contests", "/api/contests"):
        assert client.get(f"{prefix}/{first}").location == f"{prefix}/{third}"


def test_bad_parameters_get_a_plain_answer(client):
    refused = {
        "q=a%00b": "could not be understood",
        f"q={'长' * 201}": "200 characters",
        "category=none": "performing, arts",
        "level=x": "campus",
        "state=new": "open, closing, closed",
        "order=title": "urgent",
        "from=2026-02-30": "must be a date",
        "until=5/6/7": "must be a date",
        **dict.fromkeys(("page=0", "page=-1", "page=²", f"page={'9' * 5000}"), "must be a number"),
    }
    for query, words in refused.items():
        page, api = client.get(f"/?{query}"), client.get(f"/api/contests?{query}")
        assert page.status_code == api.status_code == 400, query
        assert words in page.text
        assert words in api.json["error"]
    for month in ("2026-13", "0000-01", "9999-12", "May"):
        assert client.get(f"/calendar?month={month}").status_code == 400
    for path in ("/contests/0", f"/contests/{'9' * 18}", f"/contests/{'9' * 5000}", "/contests/x", "/nowhere"):
        response = client.get(f"{path}?lang=zh")
        assert response.status_code == 404
        assert "页面不存在" in response.text
    assert client.get("/?q=%ff%fe&page=1000000&endpoint=x&_external=1").status_code == 200
    assert "GET" in client.post("/").headers["Allow"]


def test_the_site_outlasts_its_database(own_mysql_server):
    with Database(own_mysql_server.new_url()) as database:
        client = create_app(Site(database, load_lexicon())).test_client()
        add(database, "书法大赛")
        own_mysql_server.stop()
        page, api = client.get("/"), client.get("/api/contests?lang=en")
        assert page.status_code == api.status_code == 503
        assert "暂时连不上数据库" in page.text
        assert str(own_mysql_server.port) not in page.text + api.json["error"]
        own_mysql_server.start()
        assert listed(client, "q=书法") == ["书法大赛"]


def test_a_crowd_costs_one_decode_of_each_picture_and_one_at_a_time(database, client, monkeypatch):
    pictures = [stored_picture(database, colour=colour) for colour in ("navy", "red")]
    race_id = add(database, "海报", images=pictures)
    decoders, open_picture = [], PIL.Image.open
    monkeypatch.setattr(PIL.Image, "open", lambda data: decoders.append(get_ident()) or open_picture(data))

    def visit(picture):
        return client.application.test_client().get(f"/contests/{race_id}/pictures/{picture.sha256}?size=small")

    with ThreadPoolExecutor(20) as visitors:
        assert {each.mimetype for each in visitors.map(visit, pictures * 10)} == {"image/jpeg"}
    assert (len(decoders), len(set(decoders))) == (2, 1)
