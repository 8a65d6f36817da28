"""Seeing and steering: report, why, pause and signals."""

import json
import os
import threading
import time

from tests.support.cli import IMPATIENT
from tests.support.pages import add_board, article, board, contest_title
from tests.support.sites import Reply
from tests.support.waiting import wait_for

LISTENER = """
import json
from racecrawl import settings, signals
from racecrawl.settings import *

EXTENSIONS = {**settings.EXTENSIONS, "listener.Listener": 500}

class Listener:
    @classmethod
    def from_crawler(cls, crawler):
        listener = cls()
        for name, signal in vars(signals).items():
            if type(signal) is object:
                crawler.signals.connect(listener.hear, signal)
        return listener

    def hear(self, signal, sender, **arguments):
        print(json.dumps([next(name for name, each in vars(signals).items() if each is signal), sorted(arguments)]))
"""


def mixed_site(site):
    add_board(site, 2)
    site.add("/robots.txt", "User-agent: *\nDisallow: /private/", content_type="text/plain")
    paths = ["/info/1.htm", "/info/2.htm", "/info/gone.htm", "/private/3.htm"]
    rows = [(path, contest_title(number)) for number, path in enumerate(paths, 1)]
    return site.add("/notices/", board(rows, extra='<a href="forms.zip">表格</a>'))


def test_report_and_why_tell_what_a_run_did(racecrawl, site, database_url):
    racecrawl.use_database(database_url)
    assert "No crawl has run yet" in racecrawl.refused("report")
    seed = mixed_site(site)
    racecrawl.crawl(f"{seed},{site.url('/missing/')}")

    report = json.loads(racecrawl.ok("report", "--json").stdout)
    assert (report["state"], report["new"], report["statuses"]) == ("ok", 2, {"200": 4, "404": 2})
    assert (report["skipped"]["robots"], report["skipped"]["suffix"]) == (1, 1)
    assert [(each["status"], each["new"]) for each in report["seeds"]] == [(200, 2), (404, 0)]
    assert report["hosts"]["127.0.0.1"]["requests"] == len(site.hits)
    assert "Notices: 2 new, 0 changed, 0 unchanged" in racecrawl.ok("report", "1").stdout

    for path, words in {
        "/info/1.htm?utm_source=x": ["HTTP 200", "as an open contest", "报名截止时间"],
        "/info/gone.htm": ["HTTP 404", "after 1 failed tries"],
        "/private/3.htm": ["robots.txt forbids it"],
        "/notices/forms.zip": ["RACECRAWL_DROPPED_SUFFIXES"],
        "/about.htm": ["“scope”"],
        "/notices/unlinked.htm": ["no crawled page links to it"],
    }.items():
        answer = racecrawl.ok("why", site.url(path)).stdout
        assert all(each in answer for each in words), answer


def test_a_crawl_starts_paused_and_is_paused_again(racecrawl, site):
    assert "No crawl is running" in racecrawl.refused("pause")
    seed = add_board(site, 400, delay=0.1)
    crawl = racecrawl.start("crawl", "race", "-a", f"seeds={seed}", "--paused", *IMPATIENT, "-L", "WARNING")
    wait_for(lambda: "Paused" in crawl.stderr.readline())
    assert "paused" in racecrawl.ok("report", "--list").stdout
    assert site.log == []
    racecrawl.ok("resume")
    wait_for(lambda: len(site.hits) > 3)
    racecrawl.ok("pause", "1")
    wait_for(lambda: "Paused" in crawl.stderr.readline())
    time.sleep(0.5)  # what was under way arrives
    fetched = len(site.hits)
    assert json.loads(racecrawl.ok("report", "--json").stdout)["state"] == "paused"
    assert len(site.hits) == fetched
    crawl.kill()
    crawl.wait()
    assert "killed" in racecrawl.ok("report").stdout


def test_every_documented_signal_is_sent(racecrawl, site, tmp_path):
    (tmp_path / "listener.py").write_text(LISTENER)
    search_path = os.pathsep.join([str(tmp_path), racecrawl.env.get("PYTHONPATH", "")])
    racecrawl.crawl(mixed_site(site))
    site.add("/info/1.htm", article(contest_title(1), "2031年6月1日"))
    result = racecrawl.crawl(env={"SCRAPY_SETTINGS_MODULE": "listener", "PYTHONPATH": search_path})
    assert dict(map(json.loads, result.stdout.splitlines())) == {
        "seed_added": ["url"],
        "site_discovered": ["host", "url"],
        "robots_read": ["origin", "outcome", "status"],
        "url_discovered": ["request", "url"],
        "url_skipped": ["detail", "reason", "request", "url"],
        "notice_stored": ["is_new_contest", "notice", "outcome"],
        "notice_changed": ["notice", "previous"],
        "run_summary": ["summary"],
    }


def test_fetching_begins_before_a_long_seed_file_is_read(racecrawl, site, tmp_path):
    lines = [site.url(f"/{number}/") for number in range(30_000)]
    (tmp_path / "seeds.txt").write_text("\n".join([*lines, "the last line is bad"]))
    with (tmp_path / "log").open("w") as log:
        racecrawl.start("crawl", "race", "-a", "seeds=seeds.txt", stderr=log)
        wait_for(lambda: "/0/" in site.log)
    assert "the last line" not in (tmp_path / "log").read_text()


def test_a_source_paused_during_its_crawl_stores_no_more_and_loses_nothing(racecrawl, site, database_url):
    racecrawl.use_database(database_url)
    seed, release = add_board(site, 4), threading.Event()
    site.add("/info/4.htm", lambda hit: release.wait(60) and Reply(article(contest_title(4))))
    crawl = racecrawl.start("crawl", "race", "-a", f"seeds={seed}", *IMPATIENT, "-L", "WARNING")
    wait_for(lambda: "/info/4.htm" in site.log)
    racecrawl.ok("sources", "pause", seed)
    wait_for(lambda: "paused, moved or removed" in racecrawl.ok("why", site.url("/info/1.htm")).stdout)
    release.set()
    assert (crawl.wait(60), racecrawl.notices(), site.log[2:]) == (0, {}, ["/info/4.htm"])
    racecrawl.ok("sources", "resume", seed)
    racecrawl.crawl()
    assert len(racecrawl.notices()) == 4
