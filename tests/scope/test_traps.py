import pytest
from hypothesis import given
from hypothesis import strategies as st

from racecrawl.scope import traps
from racecrawl.scope.urls import has_session_id, identity

SITE = "http://a.example"


@pytest.mark.parametrize(
    ("path", "is_trap"),
    [
        ("/x/x/x/p.htm", True),
        ("/news/list/news/list/news/list/", True),
        ("/portal.php/games/archiver/archiver/games/archiver/article-7-1.html", True),
        ("/a/a/a/a/a/a/", True),
        ("/1/2/1/2/1/2/1/2/1/2/1/2/", True),
        ("/1/1/1/5.htm", False),
        ("/2011/11/11/11/5.htm", False),
        ("/__local/A/A/A/f.htm", False),
        ("/tzgg/tzgg/tzgg", False),
        ("/view?back=/x/x/x/x/", False),
    ],
)
def test_repeating_paths(path, is_trap):
    assert (traps.repeats(SITE + path)[0] > traps.MAX_REPEATS) == is_trap


@pytest.mark.parametrize(
    ("page", "link", "year"),
    [
        ("/cal?year=2031&month=12", "/cal?month=1&year=2032", 2032),
        ("/cal", "/cal?y=1900&m=1&d=2", 1900),
        ("/cal?v=2&at=2031-05-01", "/cal?v=2&at=2031-05-02", 2031),
        ("/cal?date=20310501", "/cal?date=20990501", 2099),
        ("/events/2031/12/", "/events/2032/1/", 2032),
        ("/events/2031-12.html", "/events/2032-01.html", 2032),
        ("/list?year=2031&page=1", "/list?year=2031&page=2", None),
        ("/info/2098/11.htm", "/info/2098/12.htm", None),
        ("/view?id=2098", "/view?id=2099", None),
        ("/1990/04/01/7.htm", "/1990/04/02/8.htm", None),
        ("/thread-2098-10-1.html", "/thread-2098-11-1.html", None),
    ],
)
def test_calendar_steps(page, link, year):
    assert traps.calendar_step(SITE + page, SITE + link) == year


@pytest.mark.parametrize(
    ("before", "after", "grows"),
    [
        ("b=1", "a=2&b=1", True),
        ("to=%2Fin%3Fa%3D1", "to=%2Fin%3Fto%3D%252Fin%253Fa%253D1", True),
        ("page=1", "page=10", False),
        ("cursor=ab", "cursor=cdefgh", False),
        ("", "a=1", False),
    ],
)
def test_growing_queries(before, after, grows):
    assert traps.query_grows(f"{SITE}/?{before}", f"{SITE}/?{after}") == grows


@pytest.mark.parametrize("url", ["/v;jsessionid=A1", "/v?PHPSESSID=1", f"/(S({'a' * 24}))/v"])
def test_session_ids(url):
    assert has_session_id(SITE + url)
    assert identity(SITE + url) == identity(f"{SITE}/v")
    assert not has_session_id(f"{SITE}/v?sid=12&classid=3")


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("/article-7-1.html", "/portal.php?mod=view&aid=7", True),
        ("/article-7-1.html", "/portal.php/games/archiver/archiver/article-7-1.html", True),
        ("/article-7-2.html", "/portal.php?mod=view&aid=7&page=2", True),
        ("/bbs/thread-7-1-3.html", "/bbs/forum.php?mod=viewthread&tid=7&extra=page%3D3&page=1", True),
        ("/article-7-1.html", "/article-7-2.html", False),
        ("/article-7-1.html", "/thread-7-1-1.html", False),
        ("/a/article-7-1.html", "/b/article-7-1.html", False),
        ("/forum.php?mod=forumdisplay&fid=2", "/forum.php?mod=forumdisplay&fid=3", False),
        # A splash page at / often leads to the real home page at /index.html.
        ("/", "/index.html", False),
    ],
)
def test_spellings_of_one_article(one, other, is_same):
    assert (identity(SITE + one) == identity(SITE + other)) == is_same


URLS = st.lists(st.sampled_from(["/", "?", "&", "=", "%", "%25", "2031", "-05", "year", "x", "article-1-1.html"]))


@given(URLS, URLS)
def test_no_url_raises(one, other):
    page, link = (f"{SITE}/{''.join(each)}" for each in (one, other))
    assert traps.repeats(link)[0] <= traps.depth(link)
    assert traps.calendar_step(page, link) in (None, 2031)
    assert not (traps.query_grows(page, link) and traps.query_grows(link, page))
