"""Shards as plain processes on one MySQL."""

import json
from itertools import pairwise

from tests.cluster.hosts import entangle, fetched_twice, results, results_alone, sites_of
from tests.support.pages import add_board, article, contest_title

DELAY = 0.2


def run_shards(racecrawl, count, *arguments, numbers=None):
    started = [
        racecrawl.start("crawl", "race", "-a", f"shard={number}/{count}", "-L", "ERROR", *arguments)
        for number in numbers or range(1, count + 1)
    ]
    for process in started:
        log = process.communicate(timeout=240)[1]
        assert (process.returncode, log) == (0, "")


def test_shards_that_start_together_on_no_database_equal_one_crawl(racecrawl, make_site, mysql_url, tmp_path):
    sites = [site for number in (1, 2, 3) for site in sites_of(make_site, number, 4, 2)]  # none for the fourth
    # Every site announces the same contests.
    seeds = ",".join(add_board(site, 12) for site in sites)
    expected = results_alone(tmp_path / "alone", seeds, sites)
    assert (len(expected[0]), len(expected[1])) == (72, 12)
    racecrawl.use_database(mysql_url)
    run_shards(racecrawl, 4, "-a", f"seeds={seeds}", "-s", f"DOWNLOAD_DELAY={DELAY}")
    assert results(racecrawl) == expected
    assert not fetched_twice(sites)
    for site in sites:  # on a busy machine, a late request shortens the gap after it
        gaps = sorted(later.time - earlier.time for earlier, later in pairwise(site.hits))
        assert gaps[len(gaps) // 4] > 0.8 * DELAY
        site.hits.clear()
    assert [run["state"] for run in json.loads(racecrawl.ok("report", "--list", "--json").stdout)] == ["ok"] * 4

    added = {site.url("/info/13.htm") for site in sites if add_board(site, 13)}
    run_shards(racecrawl, 3, "-s", "DOWNLOAD_DELAY=0")
    assert racecrawl.notices().keys() == expected[0].keys() | added
    assert not fetched_twice(sites)


def test_a_shard_hands_over_what_lies_on_another_shards_host_every_day(racecrawl, make_site, mysql_url, tmp_path):
    sites = [*sites_of(make_site, 1, 2), *sites_of(make_site, 2, 2)]
    seeds = ",".join(entangle(*sites))
    racecrawl.use_database(mysql_url)
    given = ("-a", f"seeds={seeds}", "-s", "DOWNLOAD_DELAY=0")

    def crawl():
        """In the worst order: the host's own shard has ended before the other finds its pages."""
        run_shards(racecrawl, 2, *given, numbers=[2])
        sites[1].hits, own = [], sites[1].hits
        run_shards(racecrawl, 2, *given, numbers=[1])
        assert not sites[1].hits
        run_shards(racecrawl, 2, *given, "-a", "leftovers=1", numbers=[2])
        sites[1].hits += own
        assert not fetched_twice(sites)

    expected = results_alone(tmp_path / "alone", seeds, sites)
    assert len(expected[0]) == 9
    crawl()
    assert results(racecrawl) == expected

    new = sites[1].add("/info/907.htm", article(contest_title(907)))
    moved = sites[1].replies["/moved/"]
    moved.body = moved.body.replace("901", "907")
    for site in sites:
        site.hits.clear()
    crawl()
    assert racecrawl.notices().keys() == expected[0].keys() | {new}
