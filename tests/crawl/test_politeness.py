"""What the servers see."""

import signal
import time
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from racecrawl.middlewares.downloader.politeness import retry_after
from tests.support.certificates import self_signed
from tests.support.cli import IMPATIENT
from tests.support.pages import add_board, article, board, contest_title, picture
from tests.support.sites import Reply


def test_robots_txt_holds_for_concurrent_seeds_and_pictures(racecrawl, site):
    site.add("/robots.txt", "User-agent: *\nDisallow: /private/\n", content_type="text/plain", delay=0.3)
    forbidden = [site.add(f"/private/{number}.htm", article()) for number in range(12)]
    allowed = site.add("/open/1.htm", article(extra='<p><img src="/private/poster.png"></p>'))
    racecrawl.crawl(",".join([*forbidden, allowed]), "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=16")
    assert site.log == ["/robots.txt", "/open/1.htm"]
    assert racecrawl.notices().keys() == {allowed}


@pytest.mark.parametrize("reply", [{"status": 503}, {"delay": 3}])
def test_an_unreadable_robots_txt_closes_the_site(racecrawl, site, reply):
    site.add("/robots.txt", **reply)
    seed = add_board(site, 2)
    message = racecrawl.refused("crawl", "race", "-a", f"seeds={seed}", *IMPATIENT, "-s", "DOWNLOAD_TIMEOUT=1")
    assert "Every source failed" in message
    assert set(site.log) == {"/robots.txt"}


def test_the_filter_matches_schemes_and_suffixes_only(racecrawl, site):
    dropped = ["/f/a.zip", "/f/b.RAR", "/f/c.Xls?v=1", "/robots.txt", "dns:example.org", "file:///etc/hostname"]
    kept = ["/dns-contest.htm", "/zip/3.htm", "/view.htm?file=a.zip"]
    for path in kept:
        site.add(path, article(extra='<p><a href="/f/form.zip">报名表</a></p>'))
    site.redirect("/moved.htm", "/f/d.7z")
    site.redirect("/mail.htm", "mailto:desk@a.example")
    links = "".join(f'<a href="{href}">链接</a>' for href in [*dropped, "/moved.htm", "/mail.htm"])
    log = racecrawl.crawl(site.add("/", board([(path, contest_title(1)) for path in kept], extra=links))).stderr
    assert not [path for path in site.log if path.startswith("/f/")]
    assert site.log.count("/robots.txt") == 1
    notices = racecrawl.notices()
    assert notices.keys() == set(map(site.url, kept))
    assert notices[site.url("/zip/3.htm")]["attachments"] == [{"name": "报名表", "url": site.url("/f/form.zip")}]
    for count in ("suffix': 5", "scheme': 3", "robots.txt': 1"):
        assert f"racecrawl/skipped/{count}" in log


def test_a_private_host_is_reached_only_when_named(racecrawl, make_site):
    source, other = make_site(), make_site("127.0.0.2")
    poster = other.add("/poster.png", picture(), content_type="image/png")
    seed = add_board(source, 3)
    source.add("/info/1.htm", article(extra=f'<p><img src="{poster}"><img src="/via.png"></p>'))
    source.redirect("/via.png", poster)
    source.redirect("/info/2.htm", other.add("/2.htm", article()))
    racecrawl.crawl(seed)
    assert other.log == []
    assert flags(racecrawl) == {source.url("/info/1.htm"): [], source.url("/info/3.htm"): []}

    racecrawl.use_database("sqlite:///named.db")
    racecrawl.crawl(f"{seed},+{other.origin}/")
    assert set(other.log) >= {"/robots.txt", "/poster.png", "/2.htm"}


def test_each_host_gets_a_request_a_second_and_an_honest_name(racecrawl, make_site):
    sites = [make_site(f"127.0.0.{number}") for number in (1, 2, 3)]
    racecrawl.ok("crawl", "race", "-a", f"seeds={','.join(add_board(each, 2) for each in sites)}")
    for each in sites:
        assert len(each.hits) == 4
        # A busy machine can bunch two arrivals, so the whole span is the measure.
        assert sum(later.time - earlier.time for earlier, later in pairwise(each.hits)) > 2.4
        assert each.hits[-1].headers["User-Agent"].startswith("racecrawl/")
    assert max(each.hits[0].time for each in sites) < min(each.hits[-1].time for each in sites)


def flags(racecrawl):
    return {url: notice["flags"] for url, notice in racecrawl.notices().items()}


def gaps(site):
    return [later.time - earlier.time for earlier, later in pairwise(site.hits)]


def test_crawl_delay_and_retry_after_hold_for_their_own_host(racecrawl, make_site):
    slow, capped, busy, closed, quick = sites = [make_site(f"127.0.0.{number}") for number in range(1, 6)]
    seeds = ",".join(add_board(each, 3) for each in sites)
    slow.add("/robots.txt", "User-agent: *\nCrawl-delay: 0.5\n", content_type="text/plain")
    capped.add("/robots.txt", "User-agent: racecrawl\nCrawl-delay: 86400\n", content_type="text/plain")
    replies = iter([Reply(status=429, headers={"Retry-After": "1"}), busy.replies["/notices/"]])
    busy.add("/notices/", lambda hit: next(replies))
    closed.add("/notices/", status=503, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})
    settings = ["RACECRAWL_MAX_DELAY=1", "CONCURRENT_REQUESTS_PER_DOMAIN=4", "AUTOTHROTTLE_START_DELAY=0"]
    log = racecrawl.crawl(seeds, *(f"-s{each}" for each in [*settings, "AUTOTHROTTLE_ENABLED=True"])).stderr
    assert min(gaps(slow)) >= 0.5
    assert min(gaps(capped)) >= 1
    assert gaps(busy)[1] >= 1
    assert closed.log == ["/robots.txt", "/notices/"]
    assert "more than RACECRAWL_MAX_DELAY" in log
    assert quick.hits[-1].time < capped.hits[-1].time
    assert len(racecrawl.notices()) == 12


def test_a_sources_delay_replaces_the_default(racecrawl, site):
    racecrawl.crawl(add_board(site, 2), "-a", "delay=0.4", "-s", "DOWNLOAD_DELAY=600")
    assert len(site.hits) == 4
    assert min(gaps(site)) >= 0.4


@pytest.mark.parametrize(
    ("value", "sent", "seconds"),
    [
        (" 120 ", "", 120),
        ("Thu, 01 May 2031 00:01:00 GMT", "", 60),
        ("Thu May  1 08:00:30 2031", "Thu, 01 May 2031 08:00:00 GMT", 30),
        *((value, "", 0) for value in ("Wed, 30 Apr 2031 00:00:00 GMT", "soon", "-5", "nan", "", "²")),
    ],
)
def test_retry_after(value, sent, seconds):
    assert retry_after(value, sent, datetime(2031, 5, 1, tzinfo=UTC)) == seconds


def test_a_dead_site_is_left_until_the_next_run(racecrawl, make_site):
    dying, well = make_site(), make_site()
    seeds = f"{add_board(dying, 30, per_page=30, delay=5)},{add_board(well, 3)}"
    log = racecrawl.crawl(seeds, "-s", "DOWNLOAD_TIMEOUT=0.5").stderr
    assert len({path for path in dying.log if path.startswith("/info/")}) == 5
    assert log.count(f"Leaving {dying.origin} until the next run") == 1
    assert sorted(flags(racecrawl).values()) == [[]] * 3 + [["failed"]] * 30

    add_board(dying, 30, per_page=30)
    racecrawl.crawl(seeds)
    assert list(flags(racecrawl).values()) == [[]] * 33


def test_broken_pictures_cost_no_page(racecrawl, site):
    seed = add_board(site, 3)
    site.add("/broken.png", status=502)
    site.add("/info/3.htm", article(extra="".join(f'<p><img src="/broken.png?{each}"></p>' for each in range(20))))
    racecrawl.crawl(seed)
    assert len({path for path in site.log if "broken" in path}) == 5
    assert len(racecrawl.notices()) == 3


def test_ctrl_c_does_not_wait_out_a_delay(racecrawl, site):
    seed = add_board(site, 2)
    site.add("/robots.txt", "User-agent: *\nCrawl-delay: 300\n", content_type="text/plain")
    process = racecrawl.start("crawl", "race", "-a", f"seeds={seed}")
    while not site.hits and process.poll() is None:
        time.sleep(0.05)
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    log = process.communicate(timeout=60)[1]
    assert site.log == ["/robots.txt"]
    assert "Traceback" not in log
    assert f"Source {seed} failed" not in log

    site.add("/robots.txt", status=404)
    racecrawl.crawl(seed)
    assert len(racecrawl.notices()) == 2


def test_a_source_opts_out_of_verification_for_its_own_host_only(racecrawl, make_site, tmp_path):
    own, other = (make_site(host, tls=self_signed(tmp_path)) for host in ("127.0.0.1", "127.0.0.2"))
    seed = add_board(own, 2)
    poster, foreign = (each.add("/poster.png", picture(), content_type="image/png") for each in (own, other))
    own.add("/info/1.htm", article(extra=f'<p><img src="{poster}"><img src="{foreign}"></p>'))
    own.redirect("/info/2.htm", other.add("/2.htm", article()))
    seeds = f"{seed},+{other.origin}/"
    assert "TLS certificate" in racecrawl.refused("crawl", "race", "-a", f"seeds={seeds}", *IMPATIENT)
    assert own.log == []

    racecrawl.crawl(seeds, "-a", "insecure=1")
    assert set(own.log) >= {"/robots.txt", "/poster.png"}
    assert other.log == []
    assert flags(racecrawl) == {own.url("/info/1.htm"): [], own.url("/info/2.htm"): ["failed"]}


def test_a_video_is_dropped_at_its_headers(racecrawl, site):
    # The body never comes, so only a crawl that does not wait for it can name the type.
    site.add("/watch", lambda hit: Reply(content_type="video/mp4", headers={"Content-Length": 10**9}))
    site.add("/", board([(site.add("/info/1.htm", article()), contest_title(1))], extra='<a href="/watch">看看</a>'))
    log = racecrawl.crawl(site.url("/")).stderr
    assert "'racecrawl/skipped/type': 1" in log
    assert site.log.count("/watch") == 1


LISTENER = """
from racecrawl import signals

class Listener:
    @classmethod
    def from_crawler(cls, crawler):
        crawler.signals.connect(read, signals.robots_read)
        return cls()

def read(origin, status, outcome):
    print(origin, status, outcome)
"""


def test_robots_read_is_sent_once_for_each_site(racecrawl, make_site):
    ruled, bare, closed, silent = sites = [make_site() for _ in range(4)]
    ruled.add("/robots.txt", "User-agent: *\nDisallow: /x\n", content_type="text/plain")
    closed.add("/robots.txt", status=500)
    silent.add("/robots.txt", delay=5)
    (racecrawl.folder / "listener.py").write_text(LISTENER)
    seeds = ",".join(add_board(each, 2) for each in sites)
    result = racecrawl.crawl(seeds, "-s", 'ADDONS={"listener.Listener": 1}', "-s", "DOWNLOAD_TIMEOUT=1")
    assert sorted(line for line in result.stdout.splitlines() if line.startswith("http")) == sorted(
        [
            f"{ruled.origin} 200 rules",
            f"{bare.origin} 404 none",
            f"{closed.origin} 500 closed",
            f"{silent.origin} None closed",
        ]
    )
