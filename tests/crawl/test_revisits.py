"""Which pages a later run asks for."""

import json
import sqlite3
import threading

import pytest
from scrapy import signals

from racecrawl.extensions.storage import writer_of
from racecrawl.signals import site_discovered
from tests.support.pages import add_board, article, board, contest_title
from tests.support.sites import Reply


def closed(number):
    return article(contest_title(number)).replace("2031", "2020")


def asked(site, racecrawl, *arguments, seeds=None):
    site.hits.clear()
    racecrawl.crawl(seeds, *arguments)
    return [path for path in site.log if path != "/robots.txt"]


def closed_board(site, count, **options):
    seed = add_board(site, count)
    for number in range(1, count + 1):
        site.add(f"/info/{number}.htm", closed(number), **options)
    return seed


def let_days_pass(racecrawl, days):
    with sqlite3.connect(racecrawl.folder / "data/racecrawl.db") as database:
        database.execute(f"UPDATE requests SET due_at = strftime('%Y-%m-%d %H:%M:%S.000000', due_at, '-{days} days')")


def test_a_later_run_asks_only_for_what_is_due(racecrawl, site):
    seed = closed_board(site, 30, headers={"ETag": '"1"'})
    site.add("/info/5.htm", article(contest_title(5)), headers={"Last-Modified": "Tue, 01 Apr 2025 00:00:00 GMT"})
    site.add("/info/6.htm", status=503)
    site.add("/info/7.htm", status=404)
    racecrawl.crawl(seed)

    site.add("/info/6.htm", closed(6))
    assert sorted(asked(site, racecrawl)) == ["/info/5.htm", "/info/6.htm", "/notices/"]
    [open_contest] = [hit for hit in site.hits if hit.path == "/info/5.htm"]
    assert open_contest.headers["If-Modified-Since"] == "Tue, 01 Apr 2025 00:00:00 GMT"
    assert len(racecrawl.notices()) == 29
    assert asked(site, racecrawl, "-a", "revisit=new") == ["/notices/"]

    everything = asked(site, racecrawl, "-a", "revisit=all")
    assert len(everything) == len(set(everything)) == 33
    assert sum(hit.headers["If-None-Match"] == '"1"' for hit in site.hits) == 27

    let_days_pass(racecrawl, 1)  # the 404 has now failed twice, and waits longer than that
    assert sorted(asked(site, racecrawl)) == ["/info/5.htm", "/notices/", "/notices/list2.htm", "/notices/list3.htm"]
    let_days_pass(racecrawl, 200)
    assert set(asked(site, racecrawl)) == set(everything)


def test_a_row_that_is_not_ready_is_tried_again_on_the_next_run(racecrawl, site):
    seed = closed_board(site, 4)
    site.add("/", "<h1>青禾大学</h1>")
    site.redirect("/info/1.htm", "/")
    site.redirect("/info/2.htm", "/cas/login")
    racecrawl.crawl(seed)
    closed_board(site, 4)
    assert sorted(asked(site, racecrawl)) == ["/info/1.htm", "/info/2.htm", "/notices/"]
    assert [each["deadline"] for each in racecrawl.notices().values()] == ["2020-05-20"] * 4


def test_paging_stops_at_a_page_of_known_rows(racecrawl, site):
    racecrawl.crawl(closed_board(site, 50))
    closed_board(site, 62)
    new = [f"/info/{number}.htm" for number in range(51, 63)]
    lists = ["/notices/", "/notices/list2.htm", "/notices/list3.htm"]
    assert sorted(asked(site, racecrawl)) == sorted(new + lists)
    closed_board(site, 63)
    assert sorted(asked(site, racecrawl, "-a", "revisit=new")) == ["/info/63.htm", *lists[:2]]


def test_a_new_source_is_read_to_its_end_though_it_begins_with_known_rows(racecrawl, site):
    racecrawl.crawl(closed_board(site, 5))
    known = [(f"/info/{number}.htm", contest_title(number)) for number in range(1, 6)]
    older = [(site.add(f"/info/{n}.htm", article(contest_title(n))), contest_title(n)) for n in range(6, 11)]
    site.add("/other/2.htm", board(older))
    racecrawl.crawl(site.add("/other/", board(known, "2.htm")))
    assert len(racecrawl.notices()) == 10


def test_a_changed_row_brings_its_closed_notice_back(racecrawl, site):
    racecrawl.crawl(closed_board(site, 4))
    rows = [(f"/info/{number}.htm", contest_title(number) + "（延期）" * (number == 2)) for number in (4, 3, 2, 1)]
    site.add("/notices/", board(rows))
    assert asked(site, racecrawl) == ["/notices/", "/info/2.htm"]


class SlowDatabase:
    """From the seed's verdict on, nothing commits until the list has been read."""

    @classmethod
    def from_crawler(cls, crawler):
        extension = cls()
        extension.crawler, extension.is_read = crawler, threading.Event()
        crawler.signals.connect(extension.hold, site_discovered)
        crawler.signals.connect(extension.release, signals.request_scheduled)
        return extension

    def hold(self):
        writer_of(self.crawler).send(lambda connection, values: [self.is_read.wait(60)], None)

    def release(self, request):
        if request.url.endswith("/info/1.htm"):
            self.is_read.set()


@pytest.mark.parametrize("slow_part", ["database", "list"])
def test_a_changed_row_is_kept_whether_its_list_or_its_recall_comes_first(racecrawl, site, pytestconfig, slow_part):
    seed = add_board(site, 4)
    for number in range(1, 5):
        site.add(f"/info/{number}.htm", article(contest_title(number)), headers={"ETag": '"1"'})
    racecrawl.crawl(seed)
    rows = [(f"/info/{number}.htm", contest_title(number) + "（延期）" * (number == 2)) for number in (4, 3, 2, 1)]
    site.add("/notices/", board(rows), delay=0.5 * (slow_part == "list"))
    url = site.add("/info/2.htm", article(contest_title(2), "2031年6月20日"), headers={"ETag": '"1"'})
    extensions = {f"{__name__}.SlowDatabase": 0} if slow_part == "database" else {}
    root = {"PYTHONPATH": str(pytestconfig.rootpath)}
    racecrawl.crawl(None, "-s", f"EXTENSIONS_BASE={json.dumps(extensions)}", env=root)
    assert racecrawl.notices()[url]["deadline"] == "2031-06-20"
    assert sorted(asked(site, racecrawl)) == [*(f"/info/{number}.htm" for number in range(1, 5)), "/notices/"]
    assert all(hit.headers["If-None-Match"] for hit in site.hits if hit.path.startswith("/info/"))


def test_since_keeps_this_run_and_later_ones_from_going_back(racecrawl, site):
    for page, year in enumerate(range(2025, 2019, -1)):
        numbers = range(page * 4, page * 4 + 4)
        rows = [(site.add(f"/info/{n}.htm", closed(n)), contest_title(n)) for n in numbers]
        site.add(f"/notices/{page}.htm", board([(*row, f"{year}-06-01") for row in rows], f"{page + 1}.htm"))
    first = asked(site, racecrawl, "-a", "since=2024年1月1日", seeds=site.url("/notices/0.htm"))
    assert [path for path in first if "notices" in path] == [f"/notices/{page}.htm" for page in range(3)]
    assert len(racecrawl.notices()) == 8
    assert asked(site, racecrawl) == ["/notices/0.htm"]
    first_page = site.replies["/notices/0.htm"]
    first_page.body = first_page.body.replace(site.url("/info/0.htm"), site.add("/info/99.htm", closed(99)))
    racecrawl.ok("sources", "edit", "1", "--body-css", ".v_news_content")
    racecrawl.crawl()
    assert len(racecrawl.notices()) == 9
    racecrawl.crawl(None, "-a", "revisit=all", "-a", "since=2022-01-01")
    assert len(racecrawl.notices()) == 17


def test_an_open_contest_is_watched_whatever_is_done_to_its_source(racecrawl, site):
    def extend(day):
        url = site.add("/info/1.htm", article(contest_title(1), f"2031年6月{day}日"))
        racecrawl.crawl()
        return racecrawl.notices()[url]["deadline"]

    racecrawl.crawl(add_board(site, 4))
    rows = [(f"/info/{number}.htm", contest_title(number)) for number in (4, 3, 2, 1)]
    racecrawl.crawl(site.add("/other/", board(rows), headers={"ETag": '"1"'}))
    racecrawl.crawl(site.url("/notices/"))
    racecrawl.ok("sources", "pause", "1")
    assert extend(1) == "2031-06-01"
    site.add("/other/", board(rows[:3]))
    racecrawl.ok("sources", "edit", "2", "--body-css", ".v_news_content")
    assert extend(2) == "2031-06-02"


def test_a_source_that_has_moved_keeps_its_notices(racecrawl, make_site):
    old, new = make_site(), make_site("127.0.0.2")
    racecrawl.crawl(closed_board(old, 3))
    racecrawl.ok("sources", "edit", "1", "--url", closed_board(new, 3))
    for path in new.replies:
        old.redirect(path, new.url(path), 301)
    racecrawl.crawl(f"{new.url('/notices/')},+{old.origin}/")  # a loopback host must be named
    assert len(racecrawl.notices()) == 3


def test_a_source_at_its_cap_is_reported_and_goes_on_next_time(racecrawl, site):
    seed = closed_board(site, 25)
    result = racecrawl.crawl(seed, "-s", "RACECRAWL_MAX_PAGES=12")
    assert f"Source {seed} reached its cap of 12 pages" in result.stderr
    assert len(site.log) == 12 + 1
    racecrawl.crawl()
    assert len(racecrawl.notices()) == 25


def test_a_redirect_and_a_cookie_check_are_followed_on_every_run(racecrawl, site):
    site.add("/old/", status=301, headers={"Location": closed_board(site, 3)})
    site.add("/check", status=302, headers={"Location": "/info/2.htm", "Set-Cookie": "seen=1; Path=/"})
    away = Reply(status=302, headers={"Location": "/check"})
    site.add("/info/2.htm", lambda hit: Reply(article(contest_title(2))) if hit.headers["Cookie"] else away)
    racecrawl.crawl(site.url("/old/"))
    assert len(racecrawl.notices()) == 3
    assert {"/old/", "/notices/", "/info/2.htm"} <= set(asked(site, racecrawl))


def test_a_deadline_that_changes_in_a_json_list_is_seen(racecrawl, site):
    def publish(deadline):
        rows = [{"id": n, "name": contest_title(n), "end": deadline} for n in (1, 2, 3)]
        return site.add("/api", json.dumps({"list": rows}), content_type="application/json")

    add_board(site, 3)
    mapping = ["-a", "json_fields=items=list,url=/info/{id}.htm,title=name,deadline=end"]
    for deadline in ("2031-06-01", "2031-07-01"):
        racecrawl.crawl(publish(deadline), *mapping)
        assert [each["deadline"] for each in racecrawl.notices().values()] == [deadline] * 3


def test_mistyped_arguments_are_named(racecrawl):
    assert "due, all, new" in racecrawl.refused("crawl", "race", "-a", "revisit=some")
    assert "2025-09-01" in racecrawl.refused("crawl", "race", "-a", "since=03/04/2025")
    assert "such as 1/2" in racecrawl.refused("crawl", "race", "-a", "shard=0/2")
    assert "-a seeds=" in racecrawl.refused("crawl", "race", "-a", "seed=http://127.0.0.1/")
    assert "RACECRAWL_MAX_PAGES=10k" in racecrawl.refused("crawl", "race", "-s", "RACECRAWL_MAX_PAGES=10k")
    assert "1 or 0" in racecrawl.refused("crawl", "race", env={"RACECRAWL_STORE": "off"})
    (racecrawl.folder / "file").touch()
    assert "Cannot write the feed" in racecrawl.refused("crawl", "race", "-O", "file/out.jsonl")


def test_scrapys_own_commands_look_and_store_nothing(racecrawl, site):
    url = site.add("/info/1.htm", article())
    assert racecrawl.ok("shell", url, "-c", "response.status").stdout.strip() == "200"
    assert "failed" not in racecrawl.ok("fetch", "-L", "WARNING", url).stderr
    assert "2031, 5, 20" in racecrawl.ok("parse", "--spider", "race", "--pipelines", "--nocolour", url).stdout
    assert not (racecrawl.folder / "data").exists()
