import json

import pytest

from racecrawl.catalog.editing import review
from racecrawl.catalog.editing.fields import FieldError
from racecrawl.catalog.series import editing
from racecrawl.catalog.series.listing import PUBLIC, expected_soon, histories, overdue
from racecrawl.catalog.series.upkeep import catch_up
from racecrawl.store.tables import race
from racecrawl.store.values import set_value
from tests.series.conftest import TODAY

LANQIAO = "蓝桥杯全国软件和信息技术专业人才大赛"


def edit(office, words, **typed):
    office.database.write(editing.edit_series, "li", office.series(words).id, editing.clean_series(typed))


def test_a_grade_reaches_contests_before_and_after_it(office):
    first = office.crawl("关于举办第十六届蓝桥杯校内选拔赛的通知", "2024-10-10")
    office.crawl("校园歌手大赛")
    edit(office, "蓝桥杯", grade="ａ 类")
    second = office.crawl("关于举办第十七届蓝桥杯校内选拔赛的通知", "2025-10-10")
    assert office.shown("id", grade="A类") == office.shown("id", series_id=27) == [first, second]
    assert office.shown("series") == [LANQIAO, None, LANQIAO]
    assert office.shown("name")[0] == "第十六届蓝桥杯校内选拔赛"


def test_contests_that_recur_at_one_school_form_a_series(office):
    office.crawl("关于举办第三届校园歌手大赛的通知", "2024-04-10")
    office.crawl("关于举办第九届校园歌手大赛的通知", "2025-04-10", site="oak.edu.cn")
    assert office.shown("series") == [None, None]
    last = office.crawl("第四届校园歌手大赛报名通知", "2025-04-12")
    assert office.shown("series") == ["校园歌手大赛", None, "校园歌手大赛"]
    assert not [each for each in office.database.read(histories, PUBLIC) if each.editions or each.series.is_formed]
    office.database.write(review.set_status, "li", "delete", [last])
    assert office.shown("series") == [None, None]


def test_a_muted_series_stays_out_of_the_queue(office):
    muted, other = office.crawl("2026年电赛报名通知"), office.crawl("校园歌手大赛")
    edit(office, "电赛", is_muted=True)
    assert (office.shown("id", to_review=True), office.shown("id", is_muted=True)) == ([other], [muted])
    edit(office, "电赛", is_muted=False)
    assert office.shown("id", to_review=True) == [muted, other]


def test_expected_and_overdue(local_office):
    office = local_office
    for title, day in (("电赛", "2025-03-10"), ("光电赛", "2025-03-10"), ("蓝桥杯", "2025-10-10")):
        office.crawl(f"2025年{title}报名通知", day)
    edit(office, "电赛", grade="A类")
    found = office.database.read(histories)
    assert [each.series.id for each in expected_soon(found, TODAY)] == [27]
    assert [each.series.id for each in overdue(found, TODAY)] == [6]
    office.crawl("2026年电赛报名通知", "2026-05-20")
    assert overdue(office.database.read(histories), TODAY) == []


def test_names_can_be_added_changed_deleted_and_restored(local_office):
    office, write = local_office, local_office.database.write
    office.crawl("2026年松赛报名通知")
    key = write(editing.add_series, "li", editing.clean_series({"name": "青松设计大赛", "aliases": "松赛；青设赛"}))
    edit(office, "松赛", name="青松创意大赛")
    assert (office.shown("series"), office.series("青松设计大赛").id) == (["青松创意大赛"], key)
    write(editing.delete_series, "li", key)
    assert office.shown("series") == [None]
    write(editing.restore_series, "li", key)
    assert office.shown("series_id") == [key]
    with pytest.raises(FieldError, match="Another series"):
        write(editing.add_series, "li", {"name": "蓝桥杯"})


def test_the_editors_choice_outlasts_a_change_of_names_and_can_be_undone(local_office):
    office, write = local_office, local_office.database.write
    step = write(review.edit, "li", office.crawl("2026年电赛报名通知"), {"series_id": 27})
    edit(office, "电赛", aliases="电赛；电设赛")
    assert office.shown("series_id") == [27]
    write(review.undo, "li", step.batch)
    assert office.shown("series_id") == [6]


def test_an_upgrade_names_the_contests_that_are_there(office):
    office.crawl("关于举办青松大学电子设计竞赛的通知", text="优胜者参加全国大学生电子设计竞赛。")
    before = office.contests()
    office.database.write(lambda each: each.execute(race.update().values(name=None, series=None, series_id=None)))
    office.database.write(set_value, "series_are_due", True)
    catch_up(office.database)
    assert office.contests() == before
    assert (before[0].name, before[0].series_id) == ("青松大学电子设计竞赛", 6)


@pytest.mark.slow
def test_the_commands(racecrawl, local_office):
    ids = [local_office.crawl(f"关于举办{year}年蓝桥杯的通知", f"{year}-10-10") for year in (2021, 2022)]
    local_office.database.write(review.add_by_hand, "li", {"title": "校园歌手大赛", "is_cancelled": True})
    (racecrawl.folder / "a.csv").write_text("序号,竞赛名称,等级\n1,蓝桥杯,A类\n2,挑战杯,A类\n", "gbk")
    done = racecrawl("series", "import", "a.csv")
    assert (done.returncode, done.stdout) == (1, "Series: 0 added, 1 changed, 0 unchanged, 1 refused.\n")
    assert "a.csv, line 3: 挑战杯 could be either" in done.stderr
    record = json.loads(racecrawl.ok("series", "list", "--json").stdout)[26]
    assert [record[key] for key in ("name", "grade", "editions", "expected")] == [LANQIAO, "A类", ids, "2023-10-10"]
    rows = racecrawl.ok("export", "--format", "csv", "--series", "蓝桥杯", "--grade", "a").stdout.splitlines()
    assert ",竞赛名,系列,认定等级,已取消," in rows[0] and f",2022年蓝桥杯,{LANQIAO},A类,," in rows[2]
    assert len(rows) == 3
    assert "In use: A类" in racecrawl.refused("export", "--grade", "Z")
    racecrawl.ok("export", "-o", "all.xlsx")
    racecrawl.use_database(f"sqlite:///{racecrawl.folder}/empty.db")
    assert racecrawl.ok("import", "all.xlsx").stderr == ""
    assert [each["is_cancelled"] for each in racecrawl.contests()] == [False, False, True]
