import gzip
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from racecrawl.discover import Row
from racecrawl.discover.feeds import read_feed
from racecrawl.discover.news import is_article_url
from tests.discover.feeds import FEEDS, LINKS, TITLE, rss, served

SITE = "http://news.example"
SITEMAP = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "gb2312", "gb18030"])
def test_rss(encoding):
    feed = f"""
    <?xml version="1.0" encoding="{encoding}"?><rss><channel><link>/</link>
    <item><title><![CDATA[风筝 比赛]]></title><link> /a </link><pubDate>Tue, 04 Mar 2025 08:00:00 +0800</pubDate></item>
    <item><guid>{SITE}/b</guid></item><item><title>No link</title></item></channel></rss>"""
    found = read_feed(feed.encode(encoding), SITE)
    assert found.rows == [Row(f"{SITE}/a", "风筝 比赛", date(2025, 3, 4)), Row(f"{SITE}/b")]


def test_atom():
    feed = b"""\xef\xbb\xbf<feed xmlns="http://www.w3.org/2005/Atom"><link rel="next" href="?p=2"/><entry>
    <title>Kites</title><link rel="edit" href="/e"/><link href="/a"/><published>2025-03-04T08:00:00Z</published>"""
    found = read_feed(feed, SITE)
    assert (found.rows, found.next_pages) == ([Row(f"{SITE}/a", "Kites", date(2025, 3, 4))], [f"{SITE}/?p=2"])


def test_sitemaps():
    index = f"<sitemapindex {SITEMAP}><sitemap><loc>{SITE}/1.xml</loc></sitemap></sitemapindex>"
    assert read_feed(index.encode(), SITE).next_pages == [f"{SITE}/1.xml"]
    urls = f"<urlset {SITEMAP}><url><loc>{SITE}/a</loc><lastmod>2025-03-04</lastmod></url></urlset>"
    assert read_feed(urls.encode(), SITE).rows == [Row(f"{SITE}/a")]  # a change is no publication


@pytest.mark.parametrize("name", FEEDS)
def test_a_sloppy_feed_loses_nothing(name):
    body, content_type = served(name)
    found = read_feed(body, f"{SITE}/feeds/all", content_type)
    assert found.rows == [Row(link, TITLE, date(2025, 3, 4)) for link in LINKS]


def test_what_only_looks_like_markup_is_kept():
    feed = rss("<红楼梦> R&D 大赛", links=["/a?x=1&copy=2&region;"], day="Thu, 01 Jan 1970 00:00:00 GMT")
    assert read_feed(feed.encode(), SITE).rows == [Row(f"{SITE}/a?x=1&copy=2&region;", "<红楼梦> R&D 大赛")]


def test_a_text_sitemap():
    found = read_feed(f"\ufeff{SITE}/a?b=1&c=2\r\n\r\n {SITE}/d \n{SITE}/sitemap2.txt\nend".encode(), SITE)
    assert found.rows == [Row(f"{SITE}/a?b=1&c=2"), Row(f"{SITE}/d")]
    assert found.next_pages == [f"{SITE}/sitemap2.txt"]


def test_a_packed_sitemap_that_is_cut_short_says_so():
    urls = "".join(f"<url><loc>{SITE}/{number}</loc></url>" for number in range(500))
    found = read_feed(gzip.compress(f"<urlset>{urls}</urlset>".encode())[:-200], SITE)
    assert 0 < len(found.rows) < 500
    assert "cut short" in found.problem


def test_a_feed_reads_no_local_file(tmp_path):
    (tmp_path / "note").write_text("private")
    feed = f"""<!DOCTYPE rss [<!ENTITY x SYSTEM "{(tmp_path / "note").as_uri()}">]>
    <rss><item><title>&x;</title><link>/a</link></item></rss>"""
    (row,) = read_feed(feed.encode(), SITE).rows
    assert "private" not in (row.title or "")


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"<!DOCTYPE html><html><feed>",
        b'<?xml version="1.0"?><html>',
        b"<feedback>",
        b'{"a": "<rss>"}',
        b"<div>Our <feed> tag</div>",
        b"<title>a</title><rss>",
        b"\x1f\x8b\x08 no gzip",
        b"http://a.example/\nis where\nto enter",
    ],
)
def test_other_documents_are_no_feeds(body):
    assert read_feed(body, SITE) is None


PIECES = [b"<item>", b"</item>", b"<link>", b"</link>", b"<url><loc>", b"<x:y>", b"&z;", b"<!-- -->", b"/a", b"<title>"]


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.sampled_from([b"", b'<?xml version="1.0" encoding="unknown"?>', b'<?xml version="1.0" encoding="utf-16"?>']),
    st.lists(st.sampled_from(PIECES) | st.binary(max_size=6)),
)
def test_no_feed_raises(declaration, pieces):
    assert read_feed(declaration + b"<rss>" + b"".join(pieces), SITE).is_list


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://www.sohu.com/a/123456_789", True),
        ("http://news.sohu.com/20130503/n123456.shtml", True),
        (f"{SITE}/2025/03/04/kite-cup", True),
        (f"{SITE}/2025/03/kite-cup/", True),
        (f"{SITE}/2025-03/04/content_1.htm", True),
        (f"{SITE}/tz/202503/t20250304_12.html", True),
        (f"{SITE}/art/2025/3/4/art_12_34.html", True),
        (f"{SITE}/2025/03/", False),
        (f"{SITE}/2025/03/04/", False),
        (f"{SITE}/2025/03/page/2/", False),
        (f"{SITE}/20250304/index.html", False),
        (f"{SITE}/share?url=/2025/03/04/kite-cup", False),
    ],
)
def test_article_addresses(url, expected):
    assert is_article_url(url) == expected
