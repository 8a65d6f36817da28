"""A sheet of contests, uploaded at the desk."""

from datetime import date
from io import BytesIO

import pytest

from racecrawl.store.actions import recent_actions
from racecrawl.web.desk import contest_import
from tests.support.pages import picture
from tests.support.workbooks import xls
from tests.web.accounts import log_in
from tests.web.desk_forms import contest, crawl, texts

ROWS = [
    ["竞赛名称", "截止日期", "链接", "类别", "房间"],
    ["青松杯程序设计大赛", date(2031, 5, 20), "", "杂项"],
    ["湖畔摄影比赛", "5月20日"],
    ["青松杯程序设计大赛", "2031年5月20日"],
    ["校书法比赛", "", "https://example.edu/书法大赛"],
    ["<b>合唱比赛</b>", "03/04/31"],
]


@pytest.fixture
def upload(client):
    editor = log_in(client)

    def upload(data, language="en", **form):
        data = data.encode() if isinstance(data, str) else data
        return editor.post(f"/admin/contests/import?lang={language}", data=form | {"file": (BytesIO(data), "a.et")})

    return upload


def test_each_row_is_reported(database, upload):
    known = crawl(database, "书法大赛").race_id
    page = upload(xls(ROWS), "zh")
    assert texts(page, ".figures dd") == ["1", "2", "2"]
    assert texts(page, "tbody td:first-child") == ["2", "4", "5"]
    assert f'href="/admin/contests/{known}">校书法比赛' in page.text
    first, second = texts(page, ".notice.bad")
    assert all(each in first for each in ("第 3 行", "湖畔摄影比赛", "截止日期 “5月20日”", "缺少年份"))
    assert all(each in second for each in ("<b>合唱比赛</b>", "请在下面选好顺序"))
    assert ["未读取这些列" in each or "无法识别类别" in each for each in texts(page, ".notice.warn")] == [True, True]
    assert (contest(database, known + 1).status, database.read(recent_actions)[0].user) == ("new", "editor")

    page = upload(xls(ROWS), order="dmy", publish="on")
    assert texts(page, "tbody .badge") == ["Already saved", "Repeats an earlier row", "Already saved", "Added"]
    assert (contest(database, known + 2).status, contest(database, known + 2).deadline) == (
        "published",
        date(2031, 4, 3),
    )


def test_the_desks_own_export_adds_nothing(database, client, upload):
    crawl(database, "书法大赛")
    page = upload(client.get("/admin/contests?format=xlsx").data)
    assert (texts(page, "tbody .badge"), texts(page, ".notice")) == (["Already saved"], [])


def test_an_upload_reads_no_picture_from_the_server(database, upload, tmp_path, monkeypatch):
    (tmp_path / "a.png").write_bytes(picture())
    monkeypatch.chdir(tmp_path)
    page = upload(f"title,images\n书法大赛,a.png|{tmp_path / 'a.png'}\n")
    assert (len(texts(page, ".notice.warn")), contest(database, 1).images) == (2, [])


def test_a_file_that_cannot_be_read_names_the_cause(upload, monkeypatch):
    monkeypatch.setattr(contest_import, "MAX_ROWS", 1)
    causes = {"名称,网址\n教务处,http://a.example.cn/": "来源列表", "a,b": "没有表头", "title": "没有竞赛"}
    for data, cause in (causes | {"title\n甲赛\n乙赛": "请拆分", xls(ROWS)[:700]: "已损坏"}).items():
        page = upload(data, "zh")
        assert (page.status_code, cause in texts(page, ".notice.bad")[0]) == (400, True), cause
