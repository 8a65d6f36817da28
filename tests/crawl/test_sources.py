"""`racecrawl sources`, and what a crawl makes of the saved ones."""

import json

import pytest

from tests.support.cli import IMPATIENT
from tests.support.pages import add_board, contest_title


def listed(racecrawl):
    return {each["source"]: each for each in json.loads(racecrawl.ok("sources", "list", "--json").stdout)}


def paths(racecrawl, site):
    return sorted(url.removeprefix(site.origin) for url in racecrawl.notices() if url.startswith(site.origin))


def test_each_source_is_crawled_by_its_own_rules(racecrawl, make_site):
    picky, plain, paused = sites = [make_site(f"127.0.0.{number}") for number in (1, 2, 3)]
    seeds = [add_board(each, 3) for each in sites]
    racecrawl.ok("sources", "add", seeds[0], "--name", "教务处", "--notices", r"/info/1\.htm", "--delay", "0")
    racecrawl.ok("sources", "add", *seeds[1:])
    racecrawl.ok("sources", "pause", "3")
    racecrawl.crawl()
    assert paths(racecrawl, picky) == ["/info/1.htm"]
    assert len(paths(racecrawl, plain)) == 3
    assert not paused.hits

    racecrawl.crawl(seeds[0], "-a", r"notices=/info/2\.htm")
    assert paths(racecrawl, picky) == ["/info/1.htm", "/info/2.htm"]
    assert listed(racecrawl)[seeds[0]]["rules"] == {"notices": [r"/info/2\.htm"], "delay": 0}

    racecrawl.ok("sources", "remove", "教务处")
    assert list(listed(racecrawl)) == seeds[1:]
    assert len(paths(racecrawl, picky)) == 2


def test_a_source_named_again_under_another_spelling_keeps_its_rules(racecrawl, site):
    seed = add_board(site, 3)
    saved = seed.replace("http:", "https:")
    racecrawl.ok("sources", "add", saved, "--notices", r"/info/3\.htm")
    racecrawl.crawl(seed)
    assert {url: each["source"] for url, each in racecrawl.notices().items()} == {site.url("/info/3.htm"): saved}
    assert list(listed(racecrawl)) == [saved]


def test_a_preview_shows_rows_and_deadlines_and_stores_nothing(racecrawl, site):
    seed = add_board(site, 12)
    report = json.loads(racecrawl.ok("sources", "add", seed, "--preview", "--json", *IMPATIENT).stdout)
    assert [row["title"] for row in report["rows"]] == [contest_title(number) for number in range(12, 2, -1)]
    assert report["next_page"] == site.url("/notices/list2.htm")
    assert [(each["kind"], each["title"], each["deadline"]) for each in report["notices"]] == [
        ("contest", contest_title(number), "2031-05-20") for number in range(12, 7, -1)
    ]
    assert len(site.hits) == 7  # robots.txt, the list and five notices
    assert not listed(racecrawl)
    assert not racecrawl.notices()

    shown = racecrawl.ok("sources", "add", seed, "--preview", "--notices", r"/info/4\.htm", *IMPATIENT).stdout
    assert contest_title(4) in shown
    assert "2031-05-20" in shown
    assert contest_title(5) not in shown


def test_a_preview_of_a_home_page_follows_its_pattern_to_a_list(racecrawl, site):
    board, home = add_board(site, 3), site.add("/", '<a href="/about/">简介</a> <a href="/notices/">通知</a>')
    result = racecrawl.ok("sources", "add", home, "--follow", "/notices/", "--preview", "--json", *IMPATIENT)
    report = json.loads(result.stdout)
    assert (report["url"], len(report["rows"])) == (board, 3)
    assert [each["title"] for each in report["notices"][:3]] == [contest_title(number) for number in (3, 2, 1)]


def test_a_preview_of_a_json_list(racecrawl, site):
    rows = [{"id": number, "name": contest_title(number), "end": "2031-06-20"} for number in (1, 2)]
    url = site.add("/api", json.dumps({"data": {"list": rows}}), content_type="application/json")
    places = "items=data.list,url=/c/{id},title=name,deadline=end"
    result = racecrawl.ok("sources", "add", url, "--json-fields", places, "--preview", "--json", *IMPATIENT)
    assert [(each["url"], each["deadline"]) for each in json.loads(result.stdout)["notices"]] == [
        (site.url(f"/c/{number}"), "2031-06-20") for number in (1, 2)
    ]


def test_a_preview_says_why_it_yields_nothing(racecrawl, site):
    result = racecrawl("sources", "add", site.url("/gone/"), "--preview", "--json", *IMPATIENT)
    assert (result.returncode, json.loads(result.stdout)["state"]) == (1, "error")
    assert "HTTP 404" in result.stderr
    unmatched = racecrawl.refused("sources", "add", add_board(site, 3), "--preview", "--notices", "zzz", *IMPATIENT)
    assert "no link on it matches" in unmatched


def test_import_names_bad_rows_and_keeps_the_rest(racecrawl):
    sheet = "名称;网址;间隔;备注\r\n甲;a.example.cn/x/;2,5\r\n乙;暂无\r\n丙;c.example.cn;快\r\n"
    (racecrawl.folder / "来源.csv").write_bytes(sheet.encode("gbk"))
    result = racecrawl("sources", "import", "来源.csv")
    assert (result.returncode, result.stdout) == (
        1,
        "Sources: 1 added, 0 changed, 0 already saved. Rows left out: 2.\n",
    )
    assert all(words in result.stderr for words in ("line 3: not a URL", "line 4: delay: '快'", "not read: '备注'"))
    racecrawl.ok("sources", "export", "out.txt")
    exported = 'http://a.example.cn/x/ # racecrawl: {"name": "甲", "delay": 2.5}\n'
    assert (racecrawl.folder / "out.txt").read_text(encoding="utf-8") == exported


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add", "a.example", "--follow", "("], "follow: '(' is not a regular expression"),
        (["add", "a.example", "--spider", "nobody"], "These do: news, race"),
        (["add", "a.example", "--colour", "red"], "takes no --colour"),
        (["add", "http://me:secret@a.example/"], "'http://me:***@a.example/'"),
        (["pause", "7"], "There is no source '7'"),
    ],
)
def test_mistakes_get_a_message(racecrawl, arguments, message):
    assert message in racecrawl.refused("sources", *arguments)
