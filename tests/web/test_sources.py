import io
from datetime import timedelta

import pytest

from racecrawl.discover.health import explain_status
from racecrawl.extract.markup import parse
from racecrawl.operations.sources import source_records
from racecrawl.reasons import Reason
from racecrawl.scope.rules import with_board_defaults
from racecrawl.scope.seeds import Seed
from racecrawl.store import tables
from racecrawl.store.actions import recent_actions
from racecrawl.store.health import Check, Reading, record_checks
from racecrawl.store.learnt import all_learnt, save_learnt
from racecrawl.store.sources import save_sources
from racecrawl.store.sql import key_of, utc_now
from racecrawl.web.desk.sources import PAGE_SIZE
from tests.web.accounts import NAME, log_in
from tests.web.desk_forms import texts

URL = "http://127.0.0.1:9/list.htm"


@pytest.fixture
def database(new_database, database_url):
    with new_database(database_url) as database:
        yield database


@pytest.fixture
def desk(client):
    return log_in(client)


def test_what_was_learnt_is_shown_and_forgotten_apart_from_the_rules(desk, database):
    learnt = {"call": {"url": "http://127.0.0.1:9/api", "post": '{"q":"<b>"}'}}
    database.write(save_sources, "race", [Seed(URL, rules={"delay": 2.0})])
    database.write(save_learnt, [("race", URL, learnt)])
    database.write(record_checks, [Check("race", URL, reading=Reading(3, None))])
    assert database.read(all_learnt, "race") == {URL: learnt}
    path = f"/admin/sources/{database.read(source_records)[0]['id']}"
    assert 'http://127.0.0.1:9/api {"q":"<b>"}' in texts(desk.get(path), "code")

    assert "/api" not in desk.post(f"{path}/forget", follow_redirects=True).text
    assert (database.read(all_learnt, "race"), database.read(source_records)[0]["rules"]) == ({}, {"delay": 2})


def test_a_source_is_added_changed_paused_and_removed(desk, database):
    def post(path, **form):
        return desk.post(f"/admin/sources/{path}", data={"step": "save", **form}, follow_redirects=True)

    rules = {"follow": "a\r\nb", "delay": "2 秒", "render": "yes"}
    assert texts(post("new", url=" 127.0.0.1:9/list.htm", name="<i>教务处", **rules), "h1") == ["<i>教务处"]
    assert "a source already" in post("new", url=URL).text
    (saved,) = database.read(source_records)
    assert (saved["source"], saved["rules"]) == (
        URL,
        with_board_defaults({"follow": ["a", "b"], "delay": 2, "render": True}),
    )

    for field, typed in {"url": "--help", "rows_css": "a[", "strip": "(", "delay": "soon", "name": "x" * 201}.items():
        refusal = post(1, **{"url": URL, "body_css": "#kept", field: typed})
        assert refusal.status_code == 400
        assert parse(refusal.text).css_first("[aria-invalid]").attributes["name"] == field
        assert 'value="#kept"' in refusal.text
    assert database.read(source_records) == [saved]

    post(1, url=f"{URL}?moved", delay="3")
    post(1, url=f"{URL}?moved", delay="3")
    assert texts(post("1/pause"), ".health .badge") == ["Paused"]
    assert database.read(source_records) == [
        saved | {"source": f"{URL}?moved", "name": None, "paused": True, "rules": {"delay": 3}}
    ]
    assert "no source to crawl" in desk.post("/admin/runs", follow_redirects=True).text
    assert texts(post("1/resume"), ".health .badge") == ["Not crawled yet"]
    assert "No sources yet" in post("1/remove").text
    assert post("1/remove").status_code == desk.get(f"/admin/sources/{10**30}").status_code == 404
    done = [row.verb for row in reversed(database.read(recent_actions)) if row.user == NAME]
    assert done == ["source added", "source changed", "source paused", "source resumed", "source removed"]


def test_the_board_puts_broken_sources_first_and_counts_weeks(desk, database):
    urls = [f"{URL}?n={number}" for number in range(PAGE_SIZE + 1)]
    database.write(save_sources, "race", [Seed(url, f"学院{number}号") for number, url in enumerate(urls)])
    moved = ("moved", Reason("moved", url="http://127.0.0.1:9/<b>"))
    broken = Check("race", urls[-1], explain_status(404), moved)
    database.write(record_checks, [Check("race", urls[0], reading=Reading(5, None)), broken])
    blank = {"url": URL, "kind": "other", "details": {}, "digest": "", "revision": 1, "updated_at": utc_now()}
    rows = [
        blank | {"url_key": str(days), "source_key": key_of(urls[-1]), "created_at": utc_now() - timedelta(days=days)}
        for days in (0, 6, 8, 83, 85)
    ]
    database.write(lambda connection: connection.execute(tables.notices.insert(), rows))

    board = desk.get("/admin/sources")
    assert texts(board, ".tabs a") == ["All 201", "Broken 1", "Not crawled yet 199", "Healthy 1"]
    assert texts(board, ".lead > a")[:2] == ["学院200号", "学院1号"]
    assert texts(board, ".chart title")[0].endswith(": 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2")
    assert texts(desk.get(f"/admin/sources?page={10**30}"), ".lead > a") == ["学院0号"]
    assert texts(desk.get("/admin/sources?show=ok"), ".lead > a") == ["学院0号"]
    assert texts(desk.get("/admin/sources?q=LIST+院17号"), ".lead > a") == ["学院17号"]
    assert "No source matches" in desk.get("/admin/sources?q=%25").text
    assert texts(desk.get("/admin/sources?lang=zh"), ".trouble") == [
        "已迁移到 http://127.0.0.1:9/<b>（服务器返回 HTTP 404） 如果那仍是同一个列表，请改用该网址。"
    ]


def test_the_advice_fits_the_answer(desk, database):
    advice = {
        explain_status(403): "refuses this computer",
        explain_status(404): "new address",
        explain_status(429): "fewer requests",
        explain_status(503): "down or busy",
        ("unreachable", Reason("unreachable/robots", status=503)): "down or busy",
    }
    urls = [f"{URL}?n={number}" for number in range(len(advice))]
    database.write(save_sources, "race", list(map(Seed, urls)))
    database.write(record_checks, [Check("race", *each) for each in zip(urls, advice, strict=True)])
    for expected, shown in zip(advice.values(), texts(desk.get("/admin/sources"), ".trouble span"), strict=True):
        assert expected in shown


def test_a_sheet_is_imported_and_its_bad_rows_are_named(desk, database):
    def upload(data, name):
        return desk.post("/admin/sources/import", data={"file": (io.BytesIO(data), name)})

    sheet = f"网站清单\n名称;网址\n教务处;{URL}\n团委;http://me:secret@127.0.0.1/\n".encode("gbk")
    first = upload(sheet, "../清单.CSV")
    assert texts(first, ".figures dd") == ["1", "0", "0", "1"]
    assert texts(first, "td")[0] == "../清单.CSV, line 4"
    assert "secret" not in first.text
    assert texts(upload(sheet, "清单.csv"), ".figures dd") == ["0", "0", "1", "1"]
    assert texts(upload(f"{URL}?2\n-{URL}/old/\n".encode(), "seeds"), "code")[-1] == f"-{URL}/old/"
    assert texts(upload(b"PK\x03\x04", "a.xlsx"), ".notice.bad")[0].startswith("a.xlsx is damaged")
    assert "Choose a file" in upload(b"", "").text
    assert [each["name"] for each in database.read(source_records)] == ["教务处", None]


def test_what_was_typed_is_refused_in_chinese(desk):
    refusal = desk.post("/admin/sources/new?lang=zh", data={"url": URL, "rows_css": "a[", "step": "save"})
    assert texts(refusal, "[role=alert]") == ["'a[' 不是 CSS 选择器"]

    def upload(data, name):
        return desk.post("/admin/sources/import?lang=zh", data={"file": (io.BytesIO(data), name)})

    assert texts(upload(b"PK\x03\x04", "a.xlsx"), ".notice.bad")[0].startswith("a.xlsx 已损坏")
    sheet = upload(f"url,delay,colour\n{URL},soon,red\nftp://127.0.0.1/,,\n".encode(), "a.csv")
    assert texts(sheet, ".notice.warn") == ["a.csv：未读取这些列：'colour'"]
    assert texts(sheet, "td.danger") == ["delay：'soon' 不是 0 到 3600 之间的秒数", "只能抓取 http 和 https 网址"]
