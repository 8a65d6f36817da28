"""The series on the public site and in its API."""

from datetime import date

import pytest

from tests.web.desk_forms import contest, texts
from tests.web.series_calls import CUP, CUP_NAME, MODELLING, MODELLING_NAME, call, change, fix_day


@pytest.fixture
def editions(app, database):
    fix_day(app)
    change(database, CUP, grade="A类", note="经费另议")
    return [call(database, CUP_NAME, year) for year in (2029, 2030)]


def test_a_series_shows_its_editions_and_an_estimate(client, editions):
    page = client.get(f"/series/{CUP}")
    assert texts(page, ".editions > li > b") == ["Next time", "2030", "2029"]
    assert texts(page, ".ahead strong, .ahead .badge") == ["Expected around March 2031", "Estimate"]
    assert texts(page, ".held > a") == [f"2030年{CUP_NAME}", f"2029年{CUP_NAME}"]
    assert texts(page, ".series-page header .badge") == ["A类", "On the national list"]
    assert texts(client.get(f"/series/{CUP}?lang=zh&page=99"), ".ahead .badge") == ["推测"]
    record = client.get(f"/api/series/{CUP}").json
    assert (record["editions"], record["expected"][:7], record["grade"]) == (editions, "2031-03", "A类")


def test_what_only_editors_know_changes_nothing_public(client, database, editions):
    paths = ["/series", "/series?expected=1", f"/series/{CUP}", "/api/series?per_page=200", f"/api/series/{CUP}"]
    before = [client.get(path).text for path in paths]
    call(database, CUP_NAME, 2031, 1, publish=False)
    drafts = [call(database, "青禾杯校园歌手大赛", year, publish=False) for year in (2029, 2030)]
    assert [client.get(path).text for path in paths] == before
    assert not any(word in page for page in before for word in ("经费另议", "is_muted"))
    assert client.get("/api/series?q=经费另议").json["total"] == 0
    formed = contest(database, drafts[0]).series_id
    assert formed
    assert client.get(f"/series/{formed}").status_code == client.get(f"/api/series/{formed}").status_code == 404


def test_the_list_is_searched_and_filtered(client, database, editions):
    def ids(query):
        return [each["id"] for each in client.get(f"/api/series?{query}").json["items"]]

    for year in (2029, 2030):
        call(database, MODELLING_NAME, year, 10)
    assert ids("q=2030年 蓝桥杯") == ids("grade=ａ类") == ids("expected=1") == [CUP]
    assert MODELLING in ids("q=数学建模比赛")
    assert ids("expected=1&months=12") == [CUP, MODELLING]
    assert ids("q=%") == []
    first = client.get("/api/series?national=1").json
    assert (first["total"], len(client.get(first["next"]).json["items"])) == (84, 34)
    assert CUP_NAME in texts(client.get("/series"), ".entry h3")[0]
    assert texts(client.get("/series?expected=1"), ".entry .estimate") == ["Estimate"]
    for wrong in ("months=99", "national=maybe", "page=0", f"q={'长' * 201}"):
        assert client.get(f"/series?{wrong}").status_code == 400


def test_nothing_is_promised_of_a_series_that_is_late_over_or_muted(app, client, database, editions):
    def promised():
        return texts(client.get(f"/series/{CUP}"), ".ahead strong"), client.get("/api/series?expected=1").json["total"]

    fix_day(app, date(2031, 8, 1))
    assert promised() == (["Was expected around March 2031"], 0)
    fix_day(app, date(2035, 1, 10))
    assert promised() == ([], 0)
    fix_day(app)
    assert promised() == (["Expected around March 2031"], 1)
    change(database, CUP, is_muted=True)
    assert promised() == ([], 0)
