"""The host queues, and a developer's own scheduler middleware."""

import json
from itertools import pairwise

from tests.support.pages import add_board, article, picture
from tests.support.waiting import wait_for

FILTERS = """
from scrapy.exceptions import IgnoreRequest

class NoSeconds:
    def process_request(self, request):
        if "2." in request.url.rpartition("/")[2] or request.url.endswith(".txt"):
            raise IgnoreRequest
"""


def test_pictures_that_wait_for_one_host_hold_up_no_other(racecrawl, make_site):
    shared, plain = make_site("127.0.0.100"), make_site("127.0.0.101")
    shared.add("/robots.txt", "User-agent: *\nCrawl-delay: 60\n", content_type="text/plain")
    seeds = [f"+{shared.origin}/", add_board(plain, 12)]
    for host in range(1, 7):
        site = make_site(f"127.0.0.{host}")
        seeds.append(add_board(site, 3))
        for number in (1, 2, 3):
            url = shared.add(f"/{host}-{number}.png", picture(), content_type="image/png")
            site.add(f"/info/{number}.htm", article(extra=f'<p><img src="{url}"></p>'))
    limits = ["-s", "CONCURRENT_REQUESTS=8", "-s", "DOWNLOAD_DELAY=0.15"]
    racecrawl.start("crawl", "race", "-a", f"seeds={','.join(seeds)}", *limits, "-L", "ERROR")
    wait_for(lambda: sum(path.startswith("/info/") for path in plain.log) == 12)
    assert shared.log == ["/robots.txt"]


def test_hosts_that_rest_take_no_place_in_the_downloader(racecrawl, make_site):
    resting, quick = [make_site(f"127.0.0.{host}") for host in (1, 2)], make_site("127.0.0.3")
    for site in resting:
        site.add("/robots.txt", status=404)
        add_board(site, 2)
        site.add("/info/2.htm", status=429, headers={"Retry-After": "200"})
    seeds = [*(site.url("/notices/") for site in resting), add_board(quick, 10, delay=0.05)]
    limits = ["-s", "CONCURRENT_REQUESTS=2", "-s", "DOWNLOAD_DELAY=0"]
    racecrawl.start("crawl", "race", "-a", f"seeds={','.join(seeds)}", *limits, "-L", "ERROR")
    wait_for(lambda: len(quick.hits) == 12)
    assert [site.log[-1] for site in resting] == ["/info/2.htm"] * 2


def test_pages_and_pictures_share_their_hosts_pace(racecrawl, site):
    seed = add_board(site, 2)
    for number in (1, 2):
        images = "".join(f"<img src={site.add(f'/{number}{n}.png', picture())}>" for n in "ab")
        site.add(f"/info/{number}.htm", article(extra=f"<p>{images}</p>"))
    racecrawl.crawl(seed, "-a", "delay=0.1")
    assert len(site.hits) == 8
    assert min(later.time - earlier.time for earlier, later in pairwise(site.hits)) >= 0.1


def test_a_developer_adds_a_filter_and_takes_ours_out(racecrawl, site):
    (racecrawl.folder / "own.py").write_text(FILTERS)
    seed = add_board(site, 3)
    site.add("/info/1.htm", article(extra='<p><img src="/2.png"><a href="/notices/a.zip">表</a></p>'))
    racecrawl.crawl(seed, "-s", 'SCHEDULER_MIDDLEWARES={"own.NoSeconds": 300}')
    assert sorted(site.log) == ["/info/1.htm", "/info/3.htm", "/notices/", "/robots.txt"]
    assert "NoSeconds" in racecrawl("why", site.url("/info/2.htm")).stdout

    without = json.dumps({"racecrawl.scheduler.filter.UrlFilterMiddleware": None})
    racecrawl.crawl(seed, "-a", "revisit=all", "-s", f"SCHEDULER_MIDDLEWARES={without}")
    assert {"/notices/a.zip", "/info/2.htm"} <= set(site.log)


def test_a_misspelt_filter_is_named(racecrawl, site):
    arguments = ["-a", f"seeds={add_board(site, 1)}", "-s", 'SCHEDULER_MIDDLEWARES={"nowhere.Filter": 1}']
    assert "SCHEDULER_MIDDLEWARES: No module named 'nowhere'" in racecrawl.refused("crawl", "race", *arguments)
