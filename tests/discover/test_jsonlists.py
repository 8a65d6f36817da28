import json
import random
from datetime import date

import pytest

from racecrawl.discover.jsonlists import MAX_ITEMS, MAX_NESTING, read_json_list
from racecrawl.discover.jsonrows import read_detail
from racecrawl.discover.jsonvalues import as_moment, as_text
from racecrawl.discover.listcalls import first_call, other_months
from racecrawl.scope.rules import JSON_FIELDS

API = "http://races.example/api/list"
ITEM = {"title": "纸桥承重比赛", "url": "/r/1"}
TWO = [ITEM, {"title": "辩论赛", "url": "/r/2"}]


def read(data, url=API, /, **mapping):
    return read_json_list(json.dumps(data).encode(), None, url, mapping)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2031-05-20", ("2031-05-20", "")),
        ("2031-05-20 23:59:59", ("2031-05-20", "23:59")),
        ("2031-05-20T17:00:00-05:00", ("2031-05-21", "06:00")),
        ("2031-05-19T16:00:00.000+0000", ("2031-05-20", "")),
        ("2031/05/20 00:30 UTC+9", ("2031-05-19", "23:30")),
        ("Mon, 19 May 2031 17:00:00 GMT", ("2031-05-20", "01:00")),
        ([2031, 5, 20, 18, 0, 0], ("2031-05-20", "18:00")),
        ({"year": 131, "time": 1937059140000}, ("2031-05-20", "23:59")),
        *[(sentinel, ("", "")) for sentinel in ("1999-09-09", "2000-01-01 00:00:00", 2**31 - 1, ["a"], {})],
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
        [{"比赛名称": "纸桥承重比赛", "比赛标志": "/a.png", "比赛链接": "/r/1"}],
        [{"newsTitle": "纸桥承重比赛", "imgUrl": "/a.png", "url": "", "staticUrl": "/r/1"}],
        {"d": json.dumps({"rows": [ITEM]})},
        {"hits": {"hits": [{"_id": 1, "_source": ITEM}]}},
        {"groups": [{"id": 1, "rows": []}, {"id": 2, "rows": [ITEM]}]},
        {"data": {"7": ITEM}},
        {
            "menu": [{"name": "首页", "url": "/"}, {"name": "概况", "url": "/a"}],
            "rows": [ITEM | {"addTime": "2031-01-02"}],
        },
    ],
)
def test_obvious_json_needs_no_mapping(data):
    assert [(row.url, row.title) for row in read(data).rows] == [("http://races.example/r/1", "纸桥承重比赛")]


def test_jsonp_in_gbk():
    body = f"done({json.dumps([ITEM], ensure_ascii=False)});".encode("gbk")
    assert read_json_list(body, "text/javascript; charset=gb2312", API, {}).rows[0].title == "纸桥承重比赛"


def test_a_script_s_list_in_gbk_that_nothing_declares():
    body = f"var rows = {json.dumps([ITEM], ensure_ascii=False)};".encode("gbk")
    assert read_json_list(body, None, API, {}).rows[0].title == "纸桥承重比赛"


def test_pinned_rows_join_the_rest():
    pinned, other = ({"bt": "通知", "path": f"/{n}.html", "fbsj": "2031-01-02"} for n in (1, 2))
    assert len(read({"top": [pinned], "list": [other]}).rows) == 2


@pytest.mark.parametrize(
    ("item", "mapping", "expected"),
    [
        ({"organiser": "甲学会、乙大学 等"}, {}, {"organizers": "甲学会\n乙大学"}),
        (
            {"by": [{"name": "甲学会"}, {"name": "Acme, Inc."}]},
            {"organizer": "by"},
            {"organizers": "甲学会\nAcme, Inc."},
        ),
        ({"level": 2, "level_name": "全国性"}, {}, {"level": "national"}),
        ({"r": "校级"}, {"level": "r"}, {"level": "campus"}),
        ({"regist_end_time": 0, "endTime": "2031-05-20"}, {}, {"deadline": None}),
        ({"a": "1999-09-09", "b": "2031-05-20"}, {"deadline": "a|b"}, {"deadline_evidence": "b: 2031-05-20"}),
        ({"date": "2031-01-02", "deadline": "2040-01-01"}, {}, {"deadline": None}),
        (
            {"s": [{"t": "2031-06-01"}, {"t": 0}, {"t": "2031-05-20"}]},
            {"deadline": "s[].t"},
            {"deadline": "2031-05-20"},
        ),
        ({"enrollenddate": 1936972800}, {}, {"deadline_evidence": "enrollenddate: 1936972800 (2031-05-20)"}),
    ],
)
def test_fields(item, mapping, expected):
    fields = read([ITEM | item], **mapping).rows[0].fields
    assert {name: fields.get(name) for name in expected} == expected


def test_tracks_stand_for_their_series_and_none_is_lost_for_sharing_its_page():
    tracks = [{"id": 2, "name": "纸桥赛·甲组", "deadline": "2031-05-01"}, {"name": "乙组"}, {"name": "丙组"}]
    items = [{"id": 1, "name": "纸桥赛", "deadline": "2031-05-20", "parts": tracks}, {"id": 3, "name": "辩论赛"}]
    rows = read(items, url="/r/{id}", tracks="parts").rows
    assert [(row.url.partition("?")[0][-1], row.title, row.fields.get("deadline")) for row in rows] == [
        ("2", "纸桥赛·甲组", "2031-05-01"),
        ("1", "纸桥赛 乙组", "2031-05-20"),
        ("1", "纸桥赛 丙组", "2031-05-20"),
        ("3", "辩论赛", None),
    ]


def test_a_page_of_which_nothing_is_kept_is_no_fault_and_not_the_last():
    data = {"total": 9, "rows": [ITEM | {"phase": "OVER"}]}
    found = read(data, API + "?page=1", keep="phase=BEFORE|CODING")
    assert (found.rows, found.problem, found.row_count, found.next_pages) == ([], None, None, [API + "?page=2"])
    assert len(read(data, keep="phase=BEFORE|OVER").rows) == 1


@pytest.mark.parametrize(
    ("query", "body", "mapping", "following"),
    [
        ("", "q=%BE%BA&pageNo=1", {}, ("", "q=%BE%BA&pageNo=2")),
        ("?page=1", "column=7", {}, ("?page=2", "column=7")),
        ("", '{"query": {"current": "1"}, "size": 2}', {}, ("", '{"query":{"current":"2"},"size":2}')),
        ("", '{"variables": {"at": 4}}', {"offset": "at"}, ("", '{"variables":{"at":6}}')),
        ("", "{}", {"page": "n"}, ("", '{"n":1}')),
        ("", "", {"offset": "n"}, ("", "n=2")),
        ("?start=0&limit=20", None, {}, ("?start=2&limit=20", None)),
        ("?page%5Boffset%5D=2", None, {}, ("?page%5Boffset%5D=4", None)),
    ],
)
def test_paging_in_the_query_or_the_body(query, body, mapping, following):
    found = read_json_list(json.dumps(TWO).encode(), None, API + query, mapping, body)
    assert (found.next_pages, found.next_form) == ([API + following[0]], following[1])


@pytest.mark.parametrize(
    ("query", "said", "promised", "following"),
    [
        ("?page=1", {}, (None, None, False), "?page=2"),
        ("?page=1", {"totalCount": "5", "totalPage": 3}, (5, 3, True), "?page=2"),
        ("?page=0", {"totalElements": 4, "totalPages": 2}, (4, 2, True), "?page=1"),
        ("?page=1", {"total": 600, "pages": 0, "hasNextPage": False}, (600, None, True), "?page=2"),
        ("?page=1", {"total": 2, "pageCount": 2}, (2, None, False), "?page=2"),
        ("?page=2", {"total": 7, "pageSize": 5}, (7, None, False), "?page=3"),
        ("?page=3", {"count": 2}, (None, None, False), "?page=4"),
        ("?offset=5", {"total": 7}, (7, None, False), "?offset=7"),
        ("?start=20310101", {"total": 7}, (7, None, True), None),
        ("", {"total": 7, "pageNum": 1}, (7, None, True), "?pageNum=2"),
        ("?cursor=a", {"links": {"next": "?cursor=b"}}, (None, None, True), "?cursor=b"),
    ],
)
def test_what_a_reply_promises(query, said, promised, following):
    found = read({"data": {"rows": TWO, **said}}, API + query)
    assert (found.row_count, found.page_count, found.has_more) == promised
    assert found.next_pages == ([API + following] if following else [])
    assert found.is_next_guessed is not found.has_more


def test_months_follow_the_day_of_the_run():
    today = date(2031, 12, 31)
    assert first_call("/%7Byyyy%7D/{mm}", '{"m": {m}}', today) == ("/2031/12", '{"m": 12}')
    assert [call.url for call in other_months("{month}", None, today)] == ["2032-01", "2032-02", "2032-03", "2031-11"]
    assert other_months("/", "year={yyyy}", today) == [("/", "year=2032")]
    assert other_months("/", "empty", today) == []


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


def test_no_shape_of_reply_raises():
    chance = random.Random(1)
    keys = ["url", "title", "date", "deadline", "total", "pages", "next", "page", "data", "organizer", "level", "a", ""]
    leaves = [
        None,
        True,
        0,
        1,
        -1,
        1e99,
        10**30,
        "",
        "²",
        "/r/1",
        "http://[",
        "2031-05-20",
        "\ud83d",
        '{"a":',
        "9:99 GMT+99",
    ]

    def value(depth):
        if not depth or (shape := chance.random()) < 0.3:
            return chance.choice(leaves)
        members = [value(depth - 1) for _ in range(chance.randrange(5))]
        return members if shape < 0.5 else {chance.choice(keys): each for each in members}

    for _ in range(400):
        mapping = {chance.choice(JSON_FIELDS): chance.choice([*keys, "a.*.0", "/{a}|url", "a.²"]) for _ in range(2)}
        data = {"data": [{**ITEM, chance.choice(keys): value(2)}, value(3)], chance.choice(keys): value(3)}
        body = chance.choice([None, "", "page=1", json.dumps({"a": value(2)}), json.dumps([value(2)])])
        assert read_json_list(json.dumps(data).encode(), None, API, mapping, body).is_list
        assert isinstance(read_detail(data, mapping)[1], str)
