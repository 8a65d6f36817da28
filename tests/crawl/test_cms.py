"""One crawl over a site of each content system, from the lists' URLs alone."""

import contextlib

import pytest

from tests.crawl import cms
from tests.support.cli import Racecrawl
from tests.support.pages import contest_title
from tests.support.sites import Site


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    racecrawl = Racecrawl(tmp_path_factory.mktemp("cms"))
    with contextlib.ExitStack() as stack:
        sites = {system: stack.enter_context(contextlib.closing(Site())) for system in cms.SYSTEMS}
        boards = {system: system(site) for system, site in sites.items()}
        for system, board in boards.items():  # without a date of its own, an article takes its row's
            for path in board.articles.values():
                reply = sites[system].replies[path]
                reply.body = reply.body.replace(b"2031-04-01", b"")
        (racecrawl.folder / "seeds.txt").write_text("\n".join(board.seed for board in boards.values()))
        racecrawl.crawl("seeds.txt")
        yield sites, boards, racecrawl.notices()


@pytest.mark.parametrize("system", cms.SYSTEMS)
def test_every_row_becomes_a_notice_and_nothing_else_does(crawled, system):
    sites, boards, notices = crawled
    site, board = sites[system], boards[system]
    found = {
        url: (each["title"], each["published"], each["deadline"])
        for url, each in notices.items()
        if each["source"] == board.seed
    }
    assert found == {site.url(path): (contest_title(n), cms.day(n), "2031-05-20") for n, path in board.articles.items()}


@pytest.mark.parametrize("system", cms.SYSTEMS)
def test_each_page_is_fetched_once_and_none_past_the_last(crawled, system):
    sites, boards, _ = crawled
    board = boards[system]
    menu = ("/about.htm", "/contact.htm")  # in scope where the list lies at the root
    assert sorted(path for path in sites[system].log if path not in menu) == sorted(
        ["/robots.txt", *board.pages, *board.articles.values()]
    )


def test_a_posted_page_is_asked_for_again_from_its_stored_request(racecrawl, site):
    board = cms.hanweb_post(site)
    racecrawl.crawl(board.seed)
    posted = [(hit.path, hit.body) for hit in site.hits if hit.method == "POST"]
    site.add("/col/col41/index.html", cms.frame(""))
    site.hits.clear()
    racecrawl.crawl(board.seed, "-a", "revisit=all")
    assert len(posted) == 2
    assert sorted((hit.path, hit.body) for hit in site.hits if hit.method == "POST") == posted
