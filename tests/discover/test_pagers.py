import pytest

from racecrawl.discover import survey
from tests.discover.pages import LIST, SITE, board, page


@pytest.mark.parametrize(
    ("pager", "following", "is_later"),
    [
        ('<span>上页</span><a href="8.htm">下页</a><a href="1.htm">尾页</a>', "8.htm", False),
        ('<a href="9.htm">上一页</a><a href="7.htm">下一页 &gt;</a>', "7.htm", True),
        ('<a href="2.htm">下一頁</a>', "2.htm", False),
        ('<a href="2.htm">Next »</a>', "2.htm", False),
        ('<a href="2.htm" class="next"></a>', "2.htm", False),
        ('<a href="2.htm" aria-label="Next page">›</a>', "2.htm", False),
        ('<a href="2.htm"><img src="n.gif" alt="下一页"></a>', "2.htm", False),
        ('<a href="#" onclick="location=\'2.htm\'">下一页</a>', "2.htm", False),
        ('<b>1</b> <a href="2.htm">2</a> <a href="3.htm">3</a>', "2.htm", False),
        ('<a href="1.htm">1</a><a class="active" href="2.htm">2</a><a href="3.htm">3</a>', "3.htm", True),
        ('<a href="1.htm">[1]</a> <a href="2.htm">[2]</a> [3]', None, True),
        ('<a href="2.htm">上一页</a><a href="javascript:void(0)">下一页</a>', None, True),
        ('<a href="2.htm">上一页</a><a href="list.htm">下一页</a>', None, True),
    ],
)
def test_next_page(pager, following, is_later):
    found = survey(page(f"{board()}<div>{pager}</div>"), LIST)
    assert found.next_pages == ([f"{SITE}/board/{following}"] if following else [])
    assert found.is_later_page == is_later
    assert not [link for link in found.links if "/board/" in link and link != LIST]


def test_next_page_and_feed_in_the_head():
    head = '<link rel="next" href="?p=2"><link rel="alternate" type="application/rss+xml" href="/feed">'
    found = survey(page(board(), head), LIST)
    assert (found.next_pages, found.feeds) == ([f"{LIST}?p=2"], [f"{SITE}/feed"])


def test_links_to_years_are_no_pager():
    found = survey(page(f'{board()}<p><b>2023</b> <a href="/2024/">2024</a> <a href="/2025/">2025</a></p>'), LIST)
    assert (found.next_pages, found.is_later_page) == ([], False)
    assert f"{SITE}/2024/" in found.links
