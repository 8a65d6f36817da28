import pytest

from racecrawl.discover import survey
from racecrawl.discover.parts import next_part

SITE = "http://example.edu"


@pytest.mark.parametrize(
    ("first", "href", "label", "follows"),
    [
        ("/a/7.html", "/a/7_2.html", "下一页", True),
        ("/a/t7.html", "/a/t7_1.html", "下一页", True),
        ("/a/7.html", "/a/7_2.html", "[2]", True),
        ("/view.php?id=7", "/view.php?id=7&page=2", "2", True),
        ("/view.php?page=1&id=7", "/view.php?page=2&id=7", "下一页", True),
        ("/article-7-1.html", "/article-7-2.html", "下一页", True),
        ("/essay-prize/", "/essay-prize/2/", "Next page", True),
        ("/a/7.html", "/a/7_2.html", "下一篇", False),
        ("/a/7.html", "/a/8.html", "下一页", False),
        ("/news-1.html", "/news-2.html", "Next", False),
        ("/news/1", "/news/2", "Next", False),
        ("/view.php?id=7", "/view.php?id=8&page=2", "下一页", False),
    ],
)
def test_only_a_page_of_the_same_article_follows(first, href, label, follows):
    html = f'<p>正文</p><a href="{href}">{label}</a>'
    expected = SITE + href if follows else None
    assert next_part(html, SITE + first, "utf-8", SITE + first) == expected
    assert survey(html, SITE + first).next_part == expected
