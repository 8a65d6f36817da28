"""Excel's .xls and WPS's .et, for each kind of sheet."""

import random
import struct
from datetime import date, datetime, time
from io import BytesIO

import pytest
import xlwt
from openpyxl import Workbook

from racecrawl.exchange.series_files import import_series
from racecrawl.items import InputError
from racecrawl.scope.seeds import Seed, read_seeds
from racecrawl.sheets import Columns, read_sheets
from tests.support.workbooks import container, xls

A, B = "http://a.example.cn/tzgg.htm", "https://b.example.cn/list?ids=1,2"
TITLED = Columns({"title": []}, "title")


def xlsx(rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("dates_1904", [False, True])
def test_cells_read_as_those_of_an_xlsx(dates_1904):
    rows = [
        ["Title"],
        [],
        [" 教务处 ", 2031, 0.1 + 0.2, True, date(2031, 5, 20), datetime(2031, 5, 20, 17), time(17, 30)],
    ]
    old, new = (read_sheets(data, "a", TITLED) for data in (xls(rows, dates_1904=dates_1904), xlsx(rows)))
    assert list(old[0].rows) == list(new[0].rows) != []


def test_sources_with_links_and_a_hidden_sheet(tmp_path):
    rows = [["来源一览"], ["名称", "网址", "延迟"], ["教务处", "点此打开", 2], ["学院", B]]
    (path := tmp_path / "sites.et").write_bytes(xls(rows, links=[(2, 1, A)], hidden=[["http://hidden.example.cn/"]]))
    assert list(read_seeds(str(path))) == [Seed(A, "教务处", {"delay": 2}), Seed(B, "学院")]


def test_series_with_merged_grades(new_database, racecrawl):
    rows = [["等级", "竞赛名称"], ["A类", "青禾杯书法大赛"], ["", "云杉杯机器人挑战赛"], ["B类", "湖畔摄影比赛"]]
    with new_database(racecrawl.database_url) as database:
        done = import_series(database, xls(rows, merged=[(1, 2, 0, 0)]), "list.xls", "editor")
    assert [each.row.values["grade"] for each in done.rows] == ["A类", "A类", "B类"]


def test_import_knows_a_workbook_by_its_content(racecrawl):
    names = {"contests.et": xls, "contests.xls": xls, "newer.et": xlsx, "download": xls, "download.bin": xlsx}
    for name, write in names.items():
        (racecrawl.folder / name).write_bytes(write([["竞赛名称", "截止日期"], [f"{name} 大赛", date(2031, 5, 20)]]))
    racecrawl.ok("import", *names)
    assert [(each["title"], each["deadline"]) for each in racecrawl.contests()] == [
        (f"{name} 大赛", "2031-05-20") for name in names
    ]


def test_a_password_is_named():
    (book := xlwt.Workbook()).add_sheet("a")
    records = book.get_biff_data()
    locked = records[:20] + struct.pack("<5H", 0x2F, 6, 0, 1, 1) + records[20:]  # FILEPASS follows the first record
    with pytest.raises(InputError, match="has a password"):
        read_sheets(container(locked), "a.xls", TITLED)


def test_a_damaged_one_gives_rows_or_a_message():
    whole, chance, refused = xls([["Title"], ["大赛", date(2031, 5, 20)]]), random.Random(1), []
    for _ in range(100):
        data = bytearray(whole)
        for _ in range(4):
            data[chance.randrange(8, len(data))] = chance.randrange(256)
        try:
            read_sheets(bytes(data), "a.xls", TITLED, fills_merged=True)
        except InputError as error:
            refused.append(str(error))
    assert refused
    assert all(each.startswith("a.xls is damaged") for each in refused)
