"""The desk's pages about series."""

from datetime import date
from io import BytesIO

import pytest

from racecrawl.catalog.series.known import get_series
from tests.series.test_import import workbook
from tests.web.accounts import log_in
from tests.web.desk_forms import contest, opened, texts, values_of
from tests.web.series_calls import BOARD, CUP, CUP_NAME, MODELLING, MODELLING_NAME, call, change, fix_day


@pytest.fixture
def desk(app, client):
    fix_day(app)
    return log_in(client)


def post(desk, path, **data):
    return desk.post(f"/admin/series/{path}", data=data, follow_redirects=True)


def test_a_form_names_every_fault_and_keeps_what_was_typed(desk):
    send = opened(desk, "/admin/series/new", "#series")
    refused = send(name="杯", aliases="青", site="待定", note="<b>备注</b>")
    assert (refused.status_code, len(texts(refused, "#series .danger"))) == (400, 3)
    assert values_of(refused, "#series")["note"] == "<b>备注</b>"
    assert texts(send(name=MODELLING_NAME), "#problem-name") == ["Another series has that name."]
    assert texts(send(), "#problem-name") == ["A series needs a name."]
    assert texts(send(name="<i>青禾杯</i>"), "h1") == ["<i>青禾杯</i>"]


def test_two_editors_lose_nothing(desk, database):
    path = f"/admin/series/{CUP}"
    first, second = opened(desk, path, "#series"), opened(desk, path, "#series")
    first(grade="A类")
    second(note="教务处牵头")
    assert (database.read(get_series, CUP).grade, database.read(get_series, CUP).note) == ("A类", "教务处牵头")
    clash = second(grade="B类")
    assert (clash.status_code, texts(clash, "#problem-grade q")) == (409, ["A类"])
    desk.post(path, data=values_of(clash, "#series"))
    assert database.read(get_series, CUP).grade == "B类"
    post(desk, f"{CUP}/delete")
    assert values_of(first(note="来不及了"), "#series")["note"] == "来不及了"


def test_typing_outlasts_an_ended_session(desk, database):
    path = f"/admin/series/{CUP}"
    send = opened(desk, path, "#series")
    desk.post("/admin/logout")
    send(note="教务处牵头")
    assert database.read(get_series, CUP).note is None
    opened(log_in(desk), "/admin/kept", "main form", path)()
    assert database.read(get_series, CUP).note == "教务处牵头"


def test_expected_overdue_and_never_seen(app, desk, database):
    def listed(tab):
        return texts(desk.get(f"/admin/series?show={tab}"), ".lead > a")

    call(database, CUP_NAME, 2030, publish=False)
    change(database, MODELLING, grade="B类")
    (cup,) = listed("expected")
    assert (CUP_NAME in cup, listed("overdue"), listed("unseen")) == (True, [], [MODELLING_NAME])
    fix_day(app, date(2031, 6, 1))
    assert listed("expected") == listed("overdue") == []
    change(database, CUP, grade="A类")
    page = desk.get("/admin/series?show=overdue")
    assert texts(page, ".lead > a") == [cup]
    assert "A source may be missing" in page.text
    assert f"Last time it came from {BOARD}" in texts(page, ".lead span")
    call(database, CUP_NAME, 2031, 5, publish=False)
    assert listed("overdue") == []


def test_a_deleted_series_can_be_restored(desk, database):
    race_id = call(database, CUP_NAME, 2030)
    post(desk, f"{CUP}/delete")
    assert (contest(database, race_id).status, contest(database, race_id).series_id) == ("published", None)
    assert desk.get(f"/admin/series/{CUP}").status_code == 404
    assert "deleted meanwhile" in post(desk, f"{CUP}/mute").text
    assert texts(desk.get("/admin/series?show=deleted"), ".series-rows button") == ["Restore"]
    post(desk, f"{CUP}/restore")
    assert contest(database, race_id).series_id == CUP


def test_an_import_says_what_became_of_each_row(desk):
    def upload(data):
        return post(desk, "import", file=(BytesIO(data), "目录.csv"))

    sheet = "序号,竞赛名称,等级\n1,蓝桥杯,A类\n2,青禾杯<b>编程大赛,C类\n3,蓝桥杯,A类\n4,蓝桥杯,B类\n".encode("gbk")
    report = upload(sheet)
    assert texts(report, ".series-rows .badge") == ["Updated", "New series", "Repeats an earlier row"]
    assert texts(report, ".lead > a") == ["蓝桥杯", "青禾杯<b>编程大赛", "蓝桥杯"]
    assert texts(report, ".lead p")[0] == f"Taken to be: {CUP_NAME}"
    (refusal,) = texts(report, ".notice.bad")
    assert "目录.csv" in refusal
    assert texts(upload(sheet), ".series-rows .badge")[:2] == ["Already saved"] * 2
    for broken in (upload(b""), upload(b"PK\x03\x04cut"), upload(b"a,b\n1,2\n"), post(desk, "import")):
        assert (broken.status_code, len(texts(broken, "[role=alert]"))) == (400, 1)


def test_an_import_names_each_sheet_in_the_editors_language(desk):
    sheets = {grade: [["竞赛名称", "等级"], [name, grade]] for grade, name in (("A类", "蓝桥杯"), ("B类", "青禾杯"))}
    report = post(desk, "import?lang=zh", file=(BytesIO(workbook(sheets)), "目录.xlsx"))
    assert texts(report, ".lead p:last-child") == ["目录.xlsx 的工作表“A类”", "目录.xlsx 的工作表“B类”"]


class TestJoining:
    @pytest.fixture
    def database(self, new_database, database_url):
        with new_database(database_url) as database:
            yield database

    def test_contests_later_editions_and_the_address_follow(self, desk, database):
        ids = [call(database, "青禾杯校园编程大赛", year) for year in (2028, 2029)]
        formed = contest(database, ids[0]).series_id
        ids.append(call(database, "秋季算法擂台赛", 2029, 9))
        opened(desk, f"/admin/contests/{ids[-1]}")(series=formed)
        assert contest(database, ids[-1]).series_id == formed
        change(database, formed, grade="C类", note="学院自办")
        change(database, CUP, grade="A类", note="教务处牵头")

        preview = desk.get(f"/admin/series/{CUP}/join?other={formed}")
        assert texts(preview, ".notice.warn") == ["Grade: A类 stays, and C类 is dropped."]
        assert contest(database, ids[0]).series_id == formed
        post(desk, f"{CUP}/join", other=formed)
        ids.append(call(database, "青禾杯校园编程大赛", 2030))
        assert {(contest(database, each).series_id, contest(database, each).grade) for each in ids} == {(CUP, "A类")}
        assert database.read(get_series, CUP).note == "教务处牵头\n学院自办"
        assert desk.get(f"/series/{formed}").location == f"/series/{CUP}"
        assert desk.get(f"/api/contests?series={formed}").json["total"] == len(ids)

        post(desk, f"{MODELLING}/join", other=CUP)
        ids.append(call(database, CUP_NAME, 2027))
        for verb in ("delete", "restore"):
            post(desk, f"{MODELLING}/{verb}")
        assert {(contest(database, each).series_id, contest(database, each).grade) for each in ids} == {
            (MODELLING, "A类")
        }
        assert desk.get(f"/admin/series/{formed}").location == f"/admin/series/{MODELLING}"
        assert "deleted meanwhile" in post(desk, f"{CUP}/join", other=MODELLING).text
        assert "two different series" in post(desk, f"{MODELLING}/join", other=MODELLING).text
