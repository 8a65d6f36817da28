from io import BytesIO

import pytest
from openpyxl import Workbook

from racecrawl.catalog.series import editing
from racecrawl.items import InputError

ELECTRONICS, OPTICS, PINE, OAK = "全国大学生电子设计竞赛", "全国大学生光电设计竞赛", "青松设计大赛", "橡树辩论赛"
GRADES = {ELECTRONICS: "A类", OPTICS: "A类", PINE: "B类", OAK: "B类"}
PLAIN = f"序号,竞赛名称,等级\n1,{ELECTRONICS},A类\n2,光电赛,A类\n3,{PINE},B类\n4,{OAK},B类\n"
SHEETS = {
    "titles and a footer": f"附件1\n青松大学学科竞赛目录（2026年版）\n\n{PLAIN}注：以最新文件为准\n合计,4\n",
    "merged cells": f"等级,序号,竞赛名称\nA类,1,电赛\n,2,光电赛\nB类,3,{PINE}\n,4,{OAK}\n",
    "as above": f"竞赛名称\t等级\n电赛\ta类\n光电赛\t同上\n{PINE}\tＢ 类\n{OAK}\t同上\n",
    "sections": f"一、A类竞赛\n序号,竞赛名称\n1,电赛\n2,光电赛\n二、B类竞赛（2项）\n序号,竞赛名称\n1,{PINE}\n2,{OAK}\n",
    "side by side": f"序号,竞赛名称,等级,序号,竞赛名称,等级\n1,电赛,A类,3,{PINE},B类\n2,光电赛,A类,4,{OAK},B类\n",
    "a level too": f"名称,等级,类别\n电赛,国家级,A类\n光电赛,国家级,A类\n{PINE},省级,B类\n{OAK},校级,B类\n",
    "two header lines": PLAIN.replace("等级\n", "学校认定\n,,等级\n"),
    "names as typed": PLAIN.replace(ELECTRONICS, "2026年“TI杯”全国大学生电子设计大赛（国赛）").replace(
        PINE, '"第三届青松\n设计大赛"'
    ),
}


def workbook(sheets, *merged):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(file := BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("kind", SHEETS)
def test_a_list_as_it_is_kept(local_office, kind):
    assert local_office.load(SHEETS[kind], "gbk").refused == []
    assert local_office.grades() == GRADES


def test_a_workbooks_merged_cells_end_where_they_end(local_office):
    rows = [["竞赛目录"], ["序号", "竞赛名称", "等级"], [1, "电赛", "A类"], [2, "光电赛"], [3, PINE], [4, OAK]]
    done = local_office.load(workbook({"目录": rows}, "A1:C1", "C3:C4"))
    assert local_office.grades() == GRADES | {PINE: None, OAK: None}
    assert [each.code for each in done.warnings] == ["series/grades blank"]


def test_a_sheet_for_each_grade(local_office):
    local_office.load(workbook({"A类": [["竞赛名称"], ["电赛"], ["光电赛"]], "B类": [["竞赛名称"], [PINE], [OAK]]}))
    assert local_office.grades() == GRADES


def test_importing_again_changes_only_what_differs(office):
    office.crawl(f"关于举办第三届{PINE}的通知")
    done = office.load(PLAIN, "utf-16")
    assert (done.added, done.changed, done.warnings, office.shown("grade")) == (2, 2, [], ["B类"])
    done = office.load(f"竞赛名称,等级,备注\n{PINE},C类,\n电赛,,信息学院\n光电赛,A类,\n")
    assert (done.added, done.changed, done.unchanged, office.shown("grade")) == (0, 2, 1, ["C类"])
    assert office.grades() == GRADES | {PINE: "C类"}


def test_a_track_or_a_province_has_a_grade_of_its_own(local_office):
    names = {"青松省大学生电子设计竞赛": "C类", f"{ELECTRONICS}模拟电子专题赛": "B类", ELECTRONICS: "A类"}
    local_office.load("竞赛名称,等级\n" + "".join(f"{name},{grade}\n" for name, grade in names.items()))
    for number, name in enumerate(names):
        local_office.crawl(f"关于举办{2020 + number}年{name}的通知", f"{2020 + number}-03-01")
    assert (local_office.grades(), local_office.shown("grade")) == (names, list(names.values()))


def test_a_formed_series_takes_its_grade(local_office):
    for year in (2024, 2025):
        local_office.crawl(f"{year}年校园歌手大赛", f"{year}-04-01")
    assert local_office.load("竞赛名称,等级\n校园歌手大赛,C类\n").added == 0
    assert local_office.shown("grade") == ["C类", "C类"]


def test_a_bad_row_is_named_and_the_rest_goes_in(local_office):
    local_office.database.write(editing.delete_series, "li", 27)
    rows = ["电赛,A类,", f"{ELECTRONICS},B类,", ",A类,", f"{PINE},B类,见附件", "蓝桥杯,A类,", "甲,乙,丙,丁"]
    done = local_office.load("\n".join(["竞赛名称,等级,官网", *rows]))
    assert sorted(each.split(":")[0] for each in done.refused) == ["a, line 3", "a, line 4", "a, line 7"]
    assert [each.code for each in done.warnings] == ["series/bad cell", "series/deleted"]
    assert local_office.grades() == {ELECTRONICS: "A类", PINE: "B类"}


def test_a_file_that_is_no_list(local_office):
    for content, words in (
        ("", "竞赛名称"),
        ("电赛,A类", "竞赛名称"),
        ("竞赛名称,等级", "no contest"),
        (b"PK\3\4", "a "),
    ):
        with pytest.raises(InputError, match=words):
            local_office.load(content)
