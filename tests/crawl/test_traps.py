"""Endless sites end, and the boards among them lose nothing."""

import re
from datetime import date
from itertools import count

from tests.support.pages import add_board, article, board, contest_title
from tests.support.sites import Reply

SERIAL = count()


def page(*hrefs):
    links = "".join(f'<a href="{href}">看看</a>' for href in hrefs)
    return Reply(f"<html><body><p>第{next(SERIAL)}位访客</p>{links}</body></html>")


def number(hit):
    return int(re.findall(r"\d+", hit.path)[-1])


def next_month(hit):
    year, month = map(int, re.findall(r"\d+", hit.path))
    return page(f"?year={year + month // 12}&month={month % 12 + 1}")


def test_every_trap_ends_under_its_own_name(racecrawl, site):
    year = date.today().year
    rows = [(f"/info/{each}.htm", contest_title(each)) for each in range(101, 106)]
    for path, title in rows:
        site.add(path, article(title))
    by_folder = {
        "loop": lambda hit: page("more/"),
        "deep": lambda hit: page("".join(f"d{next(SERIAL)}/" for _ in range(8))),
        "same": lambda hit: Reply('<html><body><a href="again/">看看</a></body></html>'),
    }
    site.default = lambda hit: by_folder.get(hit.path.split("/")[1], lambda hit: Reply("", 404))(hit)
    site.add("/chain", lambda hit: page(f"?n={number(hit) + 1}"))
    site.add("/visit", lambda hit: page(f"?PHPSESSID={next(SERIAL)}"))
    site.add("/years", lambda hit: page(f"?year={number(hit) + 1}"))
    site.add("/facets", lambda hit: page(f"{hit.path}&tag={next(SERIAL)}"))
    site.add("/paged", lambda hit: Reply(board(rows, f"?page={number(hit) + 1}")))
    starts = ["/loop/", "/deep/", "/same/", "/chain?n=1", "/visit?PHPSESSID=a", f"/years?year={year}", "/facets?tag=a"]
    log = racecrawl.crawl(site.add("/", page(*starts, "/paged?page=1").body)).stderr

    def fetched(start):
        return sum(path.startswith(start) for path in site.log)

    for start, pages, reason in [
        ("/loop", 3, "repeating path"),
        ("/deep", 3, "deep path"),
        ("/same", 2, "identical page"),
        ("/chain", 20, "hops"),
        ("/visit", 1, "session id"),
        ("/years", 6, "calendar"),
        ("/facets", 5, "growing query"),
        ("/paged", 3, "same rows"),
    ]:
        assert fetched(start) == pages, reason
        assert f"'racecrawl/skipped/{reason}': 1" in log
    assert racecrawl.notices().keys() >= {site.url(path) for path, _ in rows}


def test_an_empty_calendar_ends_before_its_dates_are_far(racecrawl, site):
    site.add("/calendar", next_month)
    seed = site.url(f"/calendar?year={date.today().year - 10}&month=1")
    racecrawl.crawl(seed, "-s", "RACECRAWL_MAX_HOPS=0")
    assert len(site.log) == 1 + 1 + 36


def test_next_pages_and_redirects_are_no_hops(racecrawl, site):
    add_board(site, 24, per_page=4)
    first = site.replies["/notices/"].body
    site.add("/notices/list1.htm", first)
    site.add("/notices/", first.replace("list2.htm", "list1.htm"))  # the first page has two addresses
    site.redirect("/b", "/notices/")
    site.add("/a", '<html><script>location.href="/b"</script></html>')
    racecrawl.crawl(site.add("/", page("/a").body), "-s", "RACECRAWL_MAX_HOPS=1")
    assert racecrawl.notices().keys() >= {site.url(f"/info/{each}.htm") for each in range(1, 25)}
