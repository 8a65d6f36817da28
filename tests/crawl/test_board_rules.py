"""The rules with which a source starts at the desk: its own board, 18 months, and pictures for contests."""

from datetime import date, timedelta

import pytest

from racecrawl.catalog.editing.review import rescue
from racecrawl.items import InputError, Rules
from racecrawl.scope.rules import earliest_day, read_rules, with_board_defaults
from racecrawl.store.database import Database
from racecrawl.store.notices import iter_rows
from tests.support.pages import article, board, contest_title, picture
from tests.support.sites import Reply


def test_months_are_read_as_typed_and_counted_by_the_calendar():
    typed = {"18": 18, "１８个月": 18, "18.0": 18, "2 years": 24, "0": None, "不限": None, "": None}
    assert {text: read_rules({"months": text})["months"] for text in typed} == typed
    for text in ("-3", "1.5", "soon", "99999"):
        with pytest.raises(InputError, match="whole number of months"):
            read_rules({"months": text})
    assert earliest_day(18, date(2031, 8, 31)) == date(2030, 2, 28)
    assert len({Rules(**dict([each])).reading for each in with_board_defaults().items()} | {Rules().reading}) == 4


def test_a_board_is_read_alone_and_no_further_back_than_its_rule(racecrawl, site, make_site):
    other, (new, old) = make_site("127.0.0.2"), (str(date.today() - timedelta(days)) for days in (500, 600))
    for name in ("poster", "photo"):
        site.add(f"/{name}.png", picture("red" if name == "photo" else "blue"), content_type="image/png")
    site.add("/icon.png", picture(size=(16, 16)), content_type="image/png")
    site.add("/1.htm", article(contest_title(1), extra='<img src="/poster.png">', after='<a href="/news.htm">新闻</a>'))
    holiday = (
        "<h1>关于寒假值班安排的通知</h1><div class=v_news_content><p>寒假期间各办公室照常值班，请各位老师相互转告。</p>"
        '<img src="/photo.png"><img src="/icon.png"></div>'
    )
    site.add(
        "/2.htm",
        lambda hit: Reply(status=304) if "If-None-Match" in hit.headers else Reply(holiday, headers={"ETag": "a"}),
    )
    rows = [("/1.htm", contest_title(1), new), ("/2.htm", "关于寒假值班安排的通知", new)]
    rows.append((other.add("/3.htm", article(contest_title(3))), contest_title(3), new))
    url = site.add("/list.htm", board(rows, "/list2.htm", extra='<a href="/news.htm">新闻</a>'))
    for number, following in ((2, "/list3.htm"), (3, None)):
        paths = [site.add(f"/{number}{n}.htm", article(contest_title(f"{number}{n}"))) for n in (1, 2)]
        site.add(f"/list{number}.htm", board([(each, contest_title(9), old) for each in paths], following))
    splash = other.add("/", '<a href="/main.htm"><img src="/gate.png">进入主页</a>')
    racecrawl.ok("sources", "add", url, splash, "--board-only", "--months", "18", "--contest-pictures")
    racecrawl.crawl()
    assert set(site.log) == {"/robots.txt", "/list.htm", "/list2.htm", "/1.htm", "/2.htm", "/poster.png"}
    assert "shows no list of notices" in racecrawl("status").stdout

    with Database(racecrawl.database_url) as database:
        rows = database.read(lambda connection: list(iter_rows(connection)))
        database.write(rescue, "editor", next(row.id for row in rows if row.url == site.url("/2.htm")))
    racecrawl.crawl()
    rescued = racecrawl.notices()[site.url("/2.htm")]
    assert ([bool(each["sha256"]) for each in rescued["images"]], rescued["revision"]) == ([True], 1)

    racecrawl.ok("sources", "edit", "1", "--months", "0")
    racecrawl.crawl()
    assert {site.url("/21.htm"), site.url("/32.htm"), other.url("/3.htm")} <= racecrawl.notices().keys()
    assert "/news.htm" not in site.log
