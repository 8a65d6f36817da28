"""What the servers see."""

from itertools import pairwise

import pytest

from tests.support.cli import IMPATIENT
from tests.support.pages import add_board, article, board, contest_title, picture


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
    links = "".join(f'<a href="{href}">链接</a>' for href in [*dropped, "/moved.htm"])
    log = racecrawl.crawl(site.add("/", board([(path, contest_title(1)) for path in kept], extra=links))).stderr
    assert not [path for path in site.log if path.startswith("/f/")]
    assert site.log.count("/robots.txt") == 1
    notices = racecrawl.notices()
    assert notices.keys() == set(map(site.url, kept))
    assert notices[site.url("/zip/3.htm")]["attachments"] == [{"name": "报名表", "url": site.url("/f/form.zip")}]
    for count in ("suffix': 5", "scheme': 2", "robots.txt': 1"):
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
    assert racecrawl.notices().keys() == {source.url("/info/1.htm"), source.url("/info/3.htm")}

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


def test_an_oversized_page_costs_only_itself(racecrawl, site):
    seed = add_board(site, 3)
    site.add("/info/2.htm", article(extra="x" * 11 * 2**20))
    racecrawl.crawl(seed)
    assert racecrawl.notices().keys() == {site.url("/info/1.htm"), site.url("/info/3.htm")}
