"""Whenever a crawl dies, the same command ends with the notices of an undisturbed run."""

import os
import random
import signal
import subprocess
from collections import Counter

import pytest

from tests.support.cli import IMPATIENT
from tests.support.pages import add_board, article, contest_title, picture
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

PLAIN_SPIDER = """
import scrapy
from racecrawl.items import Notice

class Plain(scrapy.Spider):
    name = "plain"

    async def start(self):
        yield scrapy.Request(self.first, dont_filter=True)

    def parse(self, response):
        yield from response.follow_all(css=".pages a")
        for number, link in enumerate(response.css(".list a")):
            # JSON cannot hold a lambda.
            callback = self.read if number % 4 else lambda response, title: self.read(response, title)
            given = {"title": link.css("::text").get()}
            yield response.follow(link, callback, cb_kwargs=given, dont_filter=number == 1)

    def read(self, response, title):
        yield Notice(title=f"{title}!")
"""


class Boards:
    def __init__(self, make_site, hosts, each):
        self.sites = [make_site(f"127.0.0.{number + 1}") for number in range(hosts)]
        self.seeds = ",".join(add_board(site, each, first=1 + index * each) for index, site in enumerate(self.sites))
        self.titles = {}
        for index, site in enumerate(self.sites):
            for number in range(1 + index * each, 1 + (index + 1) * each):
                self.titles[site.url(f"/info/{number}.htm")] = contest_title(number)
                if number % 10 == 0:
                    site.add(f"/{number}.png", picture((number % 256, number // 256, 0)), content_type="image/png")
                    site.add(f"/info/{number}.htm", article(contest_title(number), extra=f'<img src="/{number}.png">'))

    @property
    def hits(self):
        return sum(len(site.hits) for site in self.sites)

    def start(self, racecrawl, *arguments, after_hits, **options):
        """The process, once it has made that many more requests."""
        goal = self.hits + after_hits
        process = racecrawl.start("crawl", *arguments, *IMPATIENT, **{"stderr": subprocess.DEVNULL, **options})
        wait_for(lambda: self.hits >= goal or process.poll() is not None)
        assert process.poll() is None, "it ended too soon to be disturbed"
        return process

    def check(self, racecrawl, suffix=""):
        notices = racecrawl.notices()
        assert {url: each["title"] for url, each in notices.items()} == {
            url: title + suffix for url, title in self.titles.items()
        }
        assert {each["revision"] for each in notices.values()} == {1}
        pictures = [image["sha256"] for each in notices.values() for image in each["images"]]
        assert len(set(pictures) - {None}) == len(notices) // 10
        assert Counter(url for each in racecrawl.contests() for url in each["urls"]) == Counter(notices.keys())


@pytest.fixture
def scale(request):
    """Notices on each of four hosts, and kills."""
    return (500, 20) if request.config.getoption("--long") else (70, 3)


def test_kills_at_random_moments_lose_and_double_nothing(racecrawl, make_site, database_url, scale):
    each, kills = scale
    boards = Boards(make_site, 4, each)
    racecrawl.use_database(database_url)
    moments = random.Random(4)
    for kill in range(kills):
        hits = moments.randint(1, 6 * each // kills)
        workers = f"RACECRAWL_WORKERS={kill % 2}"  # with any, a child writes
        process = boards.start(racecrawl, "race", "-a", f"seeds={boards.seeds}", "-s", workers, after_hits=hits)
        process.kill()
        process.wait()
    racecrawl.crawl(boards.seeds)
    boards.check(racecrawl)
    undisturbed = 4 * (each * 1.2 + 1)
    assert boards.hits < undisturbed + kills * 4 * 12  # it carried on, and did not begin again


def test_a_database_outage_loses_nothing(racecrawl, make_site, own_mysql_server, scale):
    boards = Boards(make_site, 4, scale[0])
    for site in boards.sites:
        site.replies["/notices/list5.htm"].delay = 3  # the server takes a moment to stop
    racecrawl.use_database(own_mysql_server.new_url())
    process = boards.start(racecrawl, "race", "-a", f"seeds={boards.seeds}", after_hits=60, stderr=subprocess.PIPE)
    own_mysql_server.stop()
    log = process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert "racecrawl: Cannot write to the database" in log and "Traceback" not in log
    own_mysql_server.start()
    racecrawl.crawl(boards.seeds)
    boards.check(racecrawl)


def test_another_command_finishes_what_ctrl_c_left(racecrawl, make_site):
    boards = Boards(make_site, 2, 100)
    process = boards.start(racecrawl, "race", "-a", f"seeds={boards.seeds}", after_hits=40, stderr=subprocess.PIPE)
    process.send_signal(signal.SIGINT)
    assert "Run the same command to carry on" in process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert len(racecrawl.notices()) < 200
    racecrawl.crawl()
    boards.check(racecrawl)


def test_a_plain_scrapy_spider_carries_on_too(racecrawl, make_site, tmp_path):
    (tmp_path / "plain_spider.py").write_text(PLAIN_SPIDER)
    racecrawl.env["PYTHONPATH"] = os.pathsep.join([str(tmp_path), racecrawl.env.get("PYTHONPATH", "")])
    boards = Boards(make_site, 1, 150)
    command = ["plain", "-a", f"first={boards.seeds}", "-s", "SPIDER_MODULES=plain_spider"]
    for hits in (25, 60):
        process = boards.start(racecrawl, *command, after_hits=hits)
        process.kill()
        process.wait()
    racecrawl.ok("crawl", *command, *IMPATIENT)
    boards.check(racecrawl, "!")
    assert boards.sites[0].log.count("/info/148.htm") == 1

    before = boards.hits
    racecrawl.ok("crawl", *command, *IMPATIENT)
    assert boards.hits - before == 150 + 15 + 1  # as in Scrapy, a new run fetches everything


def test_a_second_crawl_leaves_a_host_that_another_works_on(racecrawl, make_site, database_url):
    busy, free = make_site(), make_site("127.0.0.2")
    seeds = [add_board(busy, 3), add_board(free, 3, first=11)]
    racecrawl.use_database(database_url)
    first = racecrawl.start("crawl", "race", "-a", f"seeds={seeds[0]}", "-s", "DOWNLOAD_DELAY=200")
    wait_for(lambda: busy.hits)
    second = racecrawl.crawl(",".join(seeds))
    assert "is already working on 127.0.0.1" in second.stderr
    assert busy.log == ["/robots.txt"]
    assert len(racecrawl.notices()) == 3
    first.kill()
    first.wait()
    racecrawl.crawl(",".join(seeds))
    assert len(racecrawl.notices()) == 6
