"""Finding the call behind a rendered list."""

import json
from datetime import date

import pytest

from racecrawl.discover import Row
from racecrawl.discover.learning import call_behind, for_other_days, shown_titles, with_paging
from racecrawl.discover.listcalls import Call
from racecrawl.discover.routes import as_shown, link_routes
from racecrawl.scope.urls import with_route
from tests.support.pages import contest_title

SITE, TODAY = "http://example.edu", date(2031, 4, 2)
MENU = (Call(f"{SITE}/menu"), b'[{"id": 1, "name": "home"}]')


def reply(numbers):
    items = [
        {
            "state": 1,
            "id": n,
            "head": {"text": contest_title(n)},
            "column": 40 + n % 2,
            "path": f"/p/x{n}.htm",
            "at": 1932768000,
        }
        for n in numbers
    ]
    return json.dumps({"result": {"records": items}}).encode()


def rows(numbers, link=lambda n: f"{SITE}/info/{n}.htm", title=contest_title):
    return [Row(link(n), title(n), date(2031, 4, 1)) for n in numbers]


@pytest.mark.parametrize(
    "link",
    [
        lambda n: f"{SITE}/info/{n}.htm",
        lambda n: f"{SITE}/p/x{n}.htm",
        lambda n: f"{SITE}/1/show?type=1&id={n}&tab=1",
        lambda n: f"{SITE}/info/{40 + n % 2}/{n}.htm",
        lambda n: with_route(f"{SITE}/app/", f"/news?tab=3&id={n}"),
    ],
)
@pytest.mark.parametrize(
    "title", [contest_title, lambda n: contest_title(n)[:9] + "...", lambda n: "[置顶]" + contest_title(n)]
)
def test_later_rows_get_the_addresses_that_the_page_would_give_them(link, title):
    learnt = call_behind(rows([1, 2, 3], link, title), [MENU, (Call(f"{SITE}/api"), reply([1, 2, 3]))])
    assert learnt.rows(reply([7, 8]), None) == rows([7, 8], link)
    assert learnt.rows(reply([]), None) == []
    assert learnt.rows(b'{"error": "expired"}', None) is None


def test_a_reply_that_lacks_a_row_is_not_learnt():
    assert call_behind(rows([1, 2, 3]), [(Call(f"{SITE}/api"), reply([1, 2]))]) is None


@pytest.mark.parametrize(
    ("first", "second", "third"),
    [
        (("/api?size=3&p=1",), ("/api?size=3&p=2&_=1932768000123",), ("/api?size=3&p=3",)),
        (("/api?type=2",), ("/api?type=2&page=2",), ("/api?type=2&page=3",)),
        (("/api?page=0&kind=1",), ("/api?page=1&kind=1",), ("/api?page=2&kind=1",)),
        (("/v2/list/1/3",), ("/v2/list/2/3",), ("/v2/list/3/3",)),
        (("/api", "limit=3&start=0"), ("/api", "limit=3&start=3"), ("/api", "limit=3&start=6")),
        (("/api", '{"q":{"no":"1"}}'), ("/api", '{"q":{"no":"2"}}'), ("/api", '{"q":{"no":"3"}}')),
    ],
)
def test_the_second_call_shows_the_paging(first, second, third):
    first, second, third = (Call(SITE + path, *body) for path, *body in (first, second, third))
    learnt = call_behind(rows([1, 2, 3]), [(first, reply([1, 2, 3]))])
    assert with_paging(learnt, 3, rows([4, 5]), [MENU, (second, reply([4, 5]))], TODAY).page(2) == third


@pytest.mark.parametrize(
    ("path", "body", "lasts"),
    [
        ("/api?design=1&author=x&token=", None, True),
        ("/api?t=0.81234567&page=1", None, True),
        ("/api?access_token=abc", None, False),
        ("/api?before=2031-04-02", None, False),
        ("/api", '{"sign": "9f"}', False),
        ("/api", '{"timestamp": 1932768000123}', False),
    ],
)
def test_a_call_that_would_expire_is_not_kept(path, body, lasts):
    learnt = call_behind(rows([1, 2]), [(Call(SITE + path, body), reply([1, 2]))])
    assert bool(for_other_days(learnt, TODAY)) == lasts


def test_titles_without_links_are_found_in_a_reply():
    titles = [contest_title(1), contest_title(2)]
    assert shown_titles("home" + "".join(titles), [MENU, (Call(SITE), reply([1, 2, 3]))]) == titles
    assert shown_titles("home", [MENU]) == []


def test_routes_become_addresses_of_their_own():
    _, routes = link_routes('<a href="#/detail/7">a</a><a href="#top">b</a><a href="#!">c</a>', f"{SITE}/app/#/notice")
    assert [as_shown(url) for url in routes.values()] == [f"{SITE}/app/#/detail/7"]
