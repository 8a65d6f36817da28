"""A source is `ok` only if its rows, its pages and its notices were all read."""

import gzip
import json
from datetime import date, timedelta

from tests.support.pages import add_board, article, board, contest_title
from tests.support.sites import Reply


def status(racecrawl):
    return {each["source"]: each for each in json.loads(racecrawl.ok("status", "--json").stdout)}


def test_failing_notices_are_kept_counted_and_read_by_the_next_run(racecrawl, make_site):
    broken, dying, healthy = sites = [make_site(f"127.0.0.{number}") for number in (1, 2, 3)]
    seeds = [add_board(site, count, per_page=25) for site, count in zip(sites, (6, 25, 3), strict=True)]
    for number in range(1, 7):
        broken.add(f"/info/{number}.htm", status=500)
    for number in range(1, 22):
        dying.add(f"/info/{number}.htm", status=503)
    log = racecrawl.crawl(",".join(seeds), "-s", "RETRY_TIMES=0").stderr
    states = [status(racecrawl)[seed] for seed in seeds]
    assert [each["state"] for each in states] == ["partial", "partial", "ok"]
    assert states[0]["reason"].startswith("6 of its notices could not be read") and "HTTP 500" in states[0]["reason"]
    assert states[1]["reason"].startswith("21 of its notices") and "try them again" in states[1]["advice"]
    assert f"Source {seeds[0]} was read in part" in log
    assert racecrawl("status", "--broken").returncode == 1
    assert "有 21 条通知未能读取" in racecrawl.ok("digest", "--lang", "zh").stdout
    kept = racecrawl.notices()[broken.url("/info/2.htm")]
    assert (kept["title"], kept["flags"], kept["published"]) == (contest_title(2), ["failed"], "2031-04-01")

    add_board(broken, 6, per_page=25)
    racecrawl.crawl(None, "-s", "RETRY_TIMES=0")
    assert [status(racecrawl)[seed]["state"] for seed in seeds] == ["ok", "partial", "ok"]
    read = racecrawl.notices()[broken.url("/info/2.htm")]
    assert (read["deadline"], read["flags"], read["revision"]) == ("2031-05-20", [], 1)
    assert len(healthy.hits) > 4


def test_a_failed_page_of_a_list_stays_reported_until_it_is_read(racecrawl, site):
    seed = add_board(site, 30)
    site.add("/notices/list2.htm", status=404)
    for _ in range(2):
        racecrawl.crawl(seed)
        found = status(racecrawl)[seed]
        assert found["state"] == "partial" and "after page 1" in found["reason"] and "list2.htm" in found["reason"]
    add_board(site, 30)
    racecrawl.crawl(seed, "-a", "revisit=all")
    assert status(racecrawl)[seed]["state"] == "ok"
    assert len(racecrawl.notices()) == 30


def test_an_oversized_page_is_kept_under_its_rows_title(racecrawl, site):
    seed, huge = add_board(site, 3), article(extra="x" * 11 * 2**20)
    urls = [site.add("/info/1.htm", huge), site.url("/info/2.htm")]
    site.replies["/info/2.htm"] = Reply(gzip.compress(huge.encode()), headers={"Content-Encoding": "gzip"})
    racecrawl.crawl(seed)
    for number, url in enumerate(urls, 1):
        notice = racecrawl.notices()[url]
        assert (notice["title"], notice["flags"]) == (contest_title(number), ["unreadable"])
        assert "larger than the size limit" in racecrawl.ok("why", url).stdout
    assert racecrawl.notices()[site.url("/info/3.htm")]["deadline"]
    assert status(racecrawl)[seed]["reason"].startswith("2 of its notices")


def test_a_board_whose_rows_lie_on_another_site_says_so(racecrawl, make_site):
    site, other = make_site(), make_site("127.0.0.2")
    seed = site.add("/notices/", board([(other.url(f"/{n}.htm"), contest_title(n)) for n in range(1, 7)]))
    racecrawl.crawl(seed)
    assert status(racecrawl)[seed]["reason"].startswith("6 of its 6 rows were left")


def test_a_source_that_has_gone_quiet_is_pointed_out(racecrawl, make_site):
    seeds = []
    for number, silence in ((1, 100), (2, 10)):
        site, rows = make_site(f"127.0.0.{number}"), []
        for week in range(7):
            day = str(date.today() - timedelta(silence + 7 * week))
            page = article(contest_title(week + 1)).replace("2031-04-01", day)
            rows.append((site.add(f"/info/{week}.htm", page), contest_title(week + 1), day))
        seeds.append(site.add("/notices/", board(rows)))
    racecrawl.crawl(",".join(seeds))
    quiet, lively = (status(racecrawl)[seed] for seed in seeds)
    assert f"since {date.today() - timedelta(100)}" in quiet["quiet"]
    assert (quiet["broken"], lively["quiet"]) == (False, None)
    assert "Quiet sources (1)" in racecrawl.ok("digest", "--lang", "en").stdout
