import random

import pytest

from racecrawl.discover.anchors import find_anchors
from racecrawl.extract.markup import parse
from racecrawl.scope.urls import resolve

STARTS = ["", "/", "//", "http://", "https://a.", "http://a.cn/", "http://xn--", "http://-a--b-.c/", "http://1.2.0x/"]
PIECES = [*"aB1///..-_?=%:'赛", "..", "%2e", "cn", "a.htm"]


@pytest.mark.parametrize("base", ["http://u@A.edu:80/b/../c/d.htm?e=/f", "https://a.edu", "file:///C:/a.htm", ""])
def test_a_link_leads_where_the_url_parser_says(base):
    chance = random.Random(1)
    hrefs = [chance.choice(STARTS) + "".join(chance.choices(PIECES, k=chance.randint(1, 6))) for _ in range(3000)]
    hrefs.append("a" * 2080)
    anchors = find_anchors(parse("".join(f'<a href="{href}">a</a>' for href in hrefs)), base, "utf-8")
    assert [each.url for each in anchors] == [resolve(base, href) for href in hrefs]
