"""“Why is X missing?”, at the desk and in `why`."""

import json
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from racecrawl.catalog.editing import review
from racecrawl.catalog.series.editing import edit_series
from racecrawl.catalog.suggestions import suggest_for_typed
from racecrawl.extract.markup import parse
from racecrawl.operations.sources import add_source, set_paused
from racecrawl.scope.revisits import Visit
from racecrawl.scope.seeds import Seed
from racecrawl.store.notices import notice_key
from racecrawl.store.visits import save_visits
from tests.support.pages import article, board
from tests.web.accounts import log_in
from tests.web.desk_forms import contest, crawl, texts, values_of

LANQIAO = "第十六届蓝桥杯全国软件和信息技术专业人才大赛"


@pytest.fixture
def editor(client):
    return log_in(client)


def ask(editor, words, **more):
    return editor.get("/admin/why", query_string={"q": words, **more})


def fates(page):
    return [each.attributes["data-fate"] for each in parse(page.text).css(".answer")]


def press(editor, page, label):
    button = next(each.attributes for each in parse(page.text).css(".remedies button") if each.text() == label)
    data = values_of(page, ".remedies") | ({button["name"]: button["value"]} if "name" in button else {})
    return editor.post(button["formaction"], data=data, follow_redirects=True)


@pytest.mark.parametrize(
    ("verb", "days", "fate"),
    [
        (None, 10, "waiting"),
        (None, -10, "expired"),
        ("publish", 10, "published"),
        ("publish", -10, "closed"),
        ("reject", 10, "rejected"),
        ("delete", 10, "deleted"),
    ],
)
def test_a_contest_is_found_by_its_name_or_link(database, editor, verb, days, fate):
    crawl(database, "合唱比赛")
    saved = crawl(database, "校园书法大赛", days, url="https://example.edu/info/1.htm")
    if verb:
        database.write(review.set_status, "editor", verb, [saved.race_id])
    assert fates(ask(editor, "http://example.edu/info/1.htm?utm_source=x")) == [fate]
    page = ask(editor, "书法")
    assert fates(page) == [fate]
    if verb in ("reject", "delete"):
        assert fates(press(editor, page, "Restore")) == ["waiting"]


def test_a_merged_or_typed_contest_is_found(database, editor):
    ids = [
        crawl(database, title, url=f"https://example.edu/{n}").race_id
        for n, title in enumerate(["合唱比赛", "书法大赛"])
    ]
    database.write(review.merge_all, "editor", ids)
    for words in ("书法大赛", "https://example.edu/1"):
        assert texts(ask(editor, words), ".told")[0].startswith("It is part of contest #1, 合唱比赛. It waits")
    assert fates(ask(editor, "合唱")) == ["waiting"]
    step = database.write(review.add_by_hand, "editor", {"title": "棋类比赛", "url": "https://other.example/1"})
    database.write(suggest_for_typed, step.added)
    assert fates(ask(editor, "https://other.example/1")) == ["waiting"]


def test_a_notice_that_was_set_aside_is_rescued_from_the_answer(database, editor):
    crawl(database, "书法作品展示活动", kind="other")
    crawl(database, "关于第九届合唱比赛报名延期的通知")
    assert fates(ask(editor, "合唱比赛")) == ["later"]
    page = ask(editor, "书法", lang="zh")
    assert texts(page, ".told") == ["它不像参赛通知，所以未收录。"]
    press(editor, page, "收录为赛事")
    assert fates(ask(editor, "书法")) == ["waiting"]


def test_a_series_is_not_yet_announced_or_is_muted(app, database, editor):
    app.extensions["racecrawl"].clock = lambda zone: datetime(2031, 6, 1, tzinfo=ZoneInfo(zone))
    assert "no call for it has been collected" in texts(ask(editor, "蓝桥杯"), ".told")[0]
    last = crawl(database, LANQIAO, published=date(2030, 10, 10), deadline=date(2030, 12, 1))
    page = ask(editor, "蓝桥杯")
    assert fates(page) == ["not announced", "expired"] and "about 2031-10" in texts(page, ".told")[0]
    database.write(edit_series, "editor", contest(database, last.race_id).series_id, {"is_muted": True})
    crawl(database, LANQIAO.replace("十六", "十七"), published=date(2031, 5, 30), deadline=date(2031, 12, 1))
    page = ask(editor, "蓝桥杯")
    assert fates(page) == ["muted", "muted"]
    assert fates(press(editor, page, "Stop muting its series")) == ["waiting", "expired"]


def test_an_unknown_link_or_name_points_to_the_sources(database, editor):
    page = ask(editor, "example.edu/info/9.htm")
    assert fates(page) == ["no source"]
    assert texts(page, ".remedies button") == ["Fetch it now", "Find this site’s boards, to add as sources"]
    assert texts(ask(editor, "https://mp.weixin.qq.com/s/abc"), ".remedies .primary") == ["Paste its text"]
    database.write(add_source, Seed("https://example.edu/list.htm", "教务处"))
    assert fates(ask(editor, "example.edu/info/9.htm")) == ["not fetched", "source new"]
    page = ask(editor, "example.edu/9.zip")
    assert "RACECRAWL" not in page.text and fates(page)[0] == "skipped"
    database.write(set_paused, "1", True)
    page = ask(editor, "<b>Node.js 100%_")
    assert fates(page) == ["unknown", "source paused"] and "<b>" not in page.text
    press(editor, page, "Resume this source")
    assert fates(ask(editor, "https://example.edu/list.htm")) == ["source new"]
    assert [ask(editor, each).status_code for each in ("赛" * 201, "ftp://example.edu/", "", "?!")] == [
        400,
        400,
        200,
        200,
    ]


@pytest.mark.parametrize("path", ["/admin/contests", "/admin/notices"])
def test_the_searches_lead_there(editor, path):
    url = "https://example.edu/" + "a" * 300
    assert fates(editor.get(path, query_string={"q": url}, follow_redirects=True)) == ["no source"]
    link = parse(editor.get(path, query_string={"q": "蓝桥杯"}).text).css_first(".why-missing")
    assert fates(editor.get(link.attributes["href"])) == ["not announced"]


def test_the_command_takes_a_name_and_answers_in_its_language(database, racecrawl):
    crawl(database, LANQIAO)
    printed = racecrawl.ok("why", "蓝桥杯").stdout
    assert LANQIAO in printed and "正在等待审核" in printed and "/admin/contests/1" in printed
    (found,) = json.loads(racecrawl.ok("why", "蓝桥杯", "软件", "--lang", "en", "--json").stdout)["answers"]
    assert (found["fate"], found["contest"]) == ("waiting", 1) and found["text"].startswith("It waits")


class TestOnBothDatabases:
    @pytest.fixture
    def database(self, new_database, database_url):
        with new_database(database_url) as database:
            yield database

    @pytest.mark.parametrize(("state", "fate"), [("pending", "not fetched"), ("old", "skipped")])
    def test_a_row_that_is_not_fetched_is_found_by_its_title(self, database, editor, state, fate):
        url, request = (
            "https://example.edu/1.htm",
            json.dumps({"meta": {"row_title": "第二届合唱比赛通知"}}, separators=(",", ":")),
        )
        visit = Visit(notice_key(url), url, None, None, request, "", False, 1, 1, state)
        database.write(save_visits, "race", [visit])
        crawl(database, "合唱比赛成绩", kind="result")
        assert fates(ask(editor, "合唱")) == [fate, "set aside"]


@pytest.mark.slow
def test_rows_that_a_crawl_did_not_read_are_found_by_name_and_link(editor, racecrawl, site):
    rows = [
        ("/info/1.htm", "第一届书法大赛通知"),
        ("/closed/2.htm", "第二届合唱比赛通知"),
        ("/info/3.htm", "第三届棋类比赛通知"),
    ]
    site.add("/robots.txt", "User-agent: *\nDisallow: /closed/", content_type="text/plain")
    site.add("/list.htm", board([(*row, "2031-04-01") for row in rows]))
    site.add("/info/1.htm", article(rows[0][1]))
    racecrawl("crawl", "race", "-a", f"seeds={site.url('/list.htm')},{site.url('/lost/list.htm')}")
    for (path, title), fate in zip(rows, ["waiting", "skipped", "failed"], strict=True):
        assert fates(ask(editor, title[3:7]))[0] == fates(ask(editor, site.url(path)))[0] == fate
    assert "source broken" in fates(ask(editor, site.url("/lost/9.htm")))
    record = json.loads(racecrawl.ok("why", site.url("/closed/2.htm"), "--json", "--lang", "zh").stdout)
    assert record["url"] == site.url("/closed/2.htm") and "robots.txt 禁止抓取" in record["findings"][0]["text"]
