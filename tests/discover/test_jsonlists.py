import json

import pytest

from racecrawl.discover.jsonlists import MAX_ITEMS, MAX_NESTING, read_json_list
from racecrawl.discover.jsonvalues import as_moment, as_text

API = "http://races.example/api/list"
ITEM = {"title": "纸桥承重比赛", "url": "/r/1"}


def read(data, url=API, /, **mapping):
    return read_json_list(json.dumps(data).encode(), None, url, mapping)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2031-05-20", ("2031-05-20", "")),
        ("2031-05-20 23:59:59", ("2031-05-20", "23:59")),
        ("2031-05-20T17:00:00-05:00", ("2031-05-20", "17:00")),
        ("2031-05-20T15:59:00.000Z", ("2031-05-20", "23:59")),
        ("2031/5/20 9:30", ("2031-05-20", "09:30")),
        ("2031年5月20日", ("2031-05-20", "")),
        ("2031年5月20日下午5:00", ("2031-05-20", "")),
        ("2031年4月1日至5月20日", ("2031-05-20", "")),
        ("2031-04-01 ~ 2031-05-20", ("2031-05-20", "")),
        (20310520, ("2031-05-20", "")),
        (1936972800, ("2031-05-20", "")),
        ("1937059140000", ("2031-05-20", "23:59")),
        ("/Date(1937059140000+0800)/", ("2031-05-20", "23:59")),
        *[
            (unset, ("", ""))
            for unset in (None, 0, -1, True, "", "待定", "0001-01-01T00:00:00Z", "9999-12-31", [], 1e99)
        ],
    ],
)
def test_dates(value, expected):
    assert as_moment(value, is_end=True) == expected


def test_markup_becomes_text_and_text_stays():
    assert as_text("<p>一<b>等</b>奖</p><script>x()</script><p>A &amp; B\ud83d</p>") == "一等奖\nA & B"
    assert as_text("a<b 且 b>c") == "a<b 且 b>c"


@pytest.mark.parametrize(
    "data",
    [
        [ITEM],
        {"menu": [{"id": 1}, {"id": 2}], "data": {"rows": [None, ITEM]}},
        [{"link": "/r/1", "title": {"rendered": "纸桥承重比赛"}}],
        {"list": [{"Name": "纸桥承重比赛", "detail_url": "/r/1"}]},
    ],
)
def test_obvious_json_needs_no_mapping(data):
    assert [(row.url, row.title) for row in read(data).rows] == [("http://races.example/r/1", "纸桥承重比赛")]


def test_jsonp_in_gbk():
    body = f"done({json.dumps([ITEM], ensure_ascii=False)});".encode("gbk")
    assert read_json_list(body, "text/javascript; charset=gb2312", API, {}).rows[0].title == "纸桥承重比赛"


def test_a_bad_item_costs_only_itself():
    items = [{"key": {"id": each}} for each in (None, [], "", "a?b#c", 7)]
    rows = read({"a": [items]}, items="a.0", url="/r/{key.id}").rows
    assert [row.url for row in rows] == ["http://races.example/r/a%3Fb%23c", "http://races.example/r/7"]
    assert len(read([{"title": "甲", "url": "javascript:x()"}, ITEM]).rows) == 1


@pytest.mark.parametrize(
    ("query", "mapping", "following"),
    [
        ("?q=%BE%BA&pageNum=1&size=9", {}, "?q=%BE%BA&pageNum=2&size=9"),
        ("?at=0", {"page": "at"}, "?at=1"),
        ("", {"page": "at"}, "?at=1"),
        ("?per_page=20", {}, None),
    ],
)
def test_next_page(query, mapping, following):
    assert read([ITEM], API + query, **mapping).next_pages == ([API + following] if following else [])


def test_problems_name_their_cause():
    assert "no items at 'data.list'" in read({"data": [ITEM]}, items="data.list").problem
    assert "Map `url` to one of: 'id'" in read([{"id": 1}], items="").problem
    assert "broken" in read_json_list(b'{"a": [', None, API, {}).problem
    assert "nested" in read_json_list(b"[" * (MAX_NESTING + 1), None, API, {}).problem
    assert read([ITEM | {"title": "[" * 200}]).problem is None
    assert read([], API + "?page=4").problem is None
    assert read_json_list(b"{% raw %}<html></html>", None, API, {}) is None


def test_a_list_past_the_limit_says_so():
    found = read([{"id": n} for n in range(MAX_ITEMS + 1)], items="", url="/r/{id}")
    assert len(found.rows) == MAX_ITEMS
    assert "only the first 20,000" in found.problem
