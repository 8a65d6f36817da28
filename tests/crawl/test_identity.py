"""Boards whose addresses change between two runs, or whose site sends one page for all."""

import itertools
import sqlite3
from contextlib import closing
from uuid import uuid4

from tests.support.certificates import self_signed
from tests.support.pages import board, call_for, firewall, redesign, subject_title
from tests.support.sites import Reply

PUBLISHING = ("-s", "RACECRAWL_AUTO_PUBLISH=1")


def add_calls(site, path="/info/{}.htm", shift=0, count=6, **options):
    rows = [(path.format(n + shift), subject_title(n)) for n in range(count)]
    for n, (link, _) in enumerate(rows):
        site.add(link, call_for(n, **options))
    return site.add("/notices/", board(rows))


def states(racecrawl, site):
    query = "SELECT state FROM requests WHERE url LIKE ? AND NOT is_seed"
    with closing(sqlite3.connect(racecrawl.folder / "data/racecrawl.db")) as database:
        return [state for (state,) in database.execute(query, [f"{site.origin}/%"])]


def on(site, records):
    return sorted(
        (each for each in records if each["source"].startswith(f"{site.origin}/")), key=lambda each: each["id"]
    )


def test_fault_pages_are_tried_again_and_replace_nothing(racecrawl, make_site):
    walled, redesigned = make_site(), make_site("127.0.0.2")
    seeds = f"{add_calls(walled)},{add_calls(redesigned)}"
    for n in range(6):
        walled.add(f"/info/{n}.htm", lambda hit: Reply(firewall(hit.path)))
    racecrawl.crawl(seeds, *PUBLISHING)
    before = racecrawl.notices()
    for n in range(6):
        notice = before[walled.url(f"/info/{n}.htm")]
        assert (notice["title"], notice["flags"]) == (subject_title(n), ["unreadable"])
        redesigned.add(f"/info/{n}.htm", lambda hit: Reply(redesign(hit.path)))
    assert states(racecrawl, walled) == ["failed"] * 6
    add_calls(walled)
    racecrawl.crawl(None, *PUBLISHING)
    after = racecrawl.notices()
    assert [(each["deadline"], each["revision"]) for each in after.values()] == [("2031-05-20", 1)] * 12
    assert all(after[url] == before[url] for url in before if url.startswith(redesigned.origin))
    assert (states(racecrawl, walled), states(racecrawl, redesigned)) == (["done"] * 6, ["failed"] * 6)


def test_a_notice_follows_its_article(racecrawl, make_site):
    renumbered, shifted, edited, by_sid = sites = [make_site(f"127.0.0.{n}") for n in range(1, 5)]
    seeds = [*map(add_calls, sites[:3]), add_calls(by_sid, "/show.aspx?sid={:032x}")]
    racecrawl.crawl(",".join(seeds))
    before = racecrawl.notices()
    assert len(before) == 24
    for site in sites[:3]:
        site.replies.clear()
    add_calls(renumbered, "/new/{}.htm")
    add_calls(shifted, shift=2)
    add_calls(edited, shift=10, deadline="2031年6月20日")
    racecrawl.crawl()
    for site in sites:
        site.hits.clear()
    racecrawl.crawl()
    after = racecrawl.notices()
    assert len(after) == 24
    for site, path, shift in [
        (renumbered, "/new/{}.htm", 0),
        (shifted, "/info/{}.htm", 2),
        (edited, "/info/{}.htm", 10),
    ]:
        paths = [path.format(n + shift) for n in range(6)]
        expected = [(subject_title(n), 2 if site is edited else 1) for n in range(6)]
        assert [(after[site.url(each)]["title"], after[site.url(each)]["revision"]) for each in paths] == expected
        assert sorted(each for each in site.log if each.endswith(".htm")) == paths
        assert states(racecrawl, site) == ["done"] * 6
    assert {url for each in racecrawl.contests() for url in each["urls"]} == set(after)


def test_a_parameter_that_changes_on_each_visit_makes_no_new_rows(racecrawl, make_site):
    clock = itertools.count(1_900_000_000_000)

    def add_changing(site, parameter, deadline):
        def page(numbers, following):
            return lambda hit: Reply(board([(f"/{n}.htm?{parameter()}", subject_title(n)) for n in numbers], following))

        for n in range(6):
            site.add(f"/{n}.htm", call_for(n, deadline=deadline))
        site.add("/notices/list2.htm", page(range(3, 6), None))
        return site.add("/notices/", page(range(3), "list2.htm"))

    timed, closed, signed = sites = [make_site(f"127.0.0.{n}") for n in range(1, 4)]
    seeds = [
        add_changing(timed, lambda: f"_t={next(clock)}", "2031年5月20日"),
        add_changing(closed, lambda: f"k={uuid4().hex}", "2021年5月20日"),
        add_changing(signed, lambda: f"sid={uuid4().hex}", "2031年5月20日"),
    ]
    for n in range(6):
        closed.replies[f"/{n}.htm"].body = closed.replies[f"/{n}.htm"].body.replace("2031", "2021")
    racecrawl.crawl(",".join(seeds))
    for site in sites:
        site.hits.clear()
    racecrawl.crawl()
    assert [each["revision"] for each in racecrawl.notices().values()] == [1] * 18
    assert [sum("?" in path for path in site.log) for site in (timed, closed)] == [6, 0]
    assert not any("/notices/list2.htm" in site.log for site in sites)
    assert states(racecrawl, timed) == ["done"] * 7


def test_notices_and_waiting_rows_follow_their_source_to_https(racecrawl, make_site, tmp_path):
    old, new = make_site(), make_site(tls=self_signed(tmp_path))
    seed = add_calls(old)
    old.add("/info/5.htm", status=404)
    racecrawl.crawl(seed, *PUBLISHING)
    before = {each["id"]: each["url"] for each in racecrawl.contests() if each["deadline"]}
    old.hits.clear()
    add_calls(new, deadline="2031年6月20日")
    racecrawl.ok("sources", "edit", "1", "--url", add_calls(new, count=3), "--insecure")
    moved = {key: url.replace(old.origin, new.origin) for key, url in before.items()}
    assert {each["id"]: each["url"] for each in racecrawl.contests() if each["id"] in before} == moved
    racecrawl.crawl()
    notices = racecrawl.notices()
    assert [notices[new.url(f"/info/{n}.htm")]["deadline"] for n in range(5)] == ["2031-05-20"] * 3 + ["2031-06-20"] * 2
    assert not old.log
