"""Sheets of sources as people save them."""

import csv
import io
from datetime import date, datetime

import pytest
from openpyxl import Workbook

from racecrawl.items import InputError
from racecrawl.scope.seeds import BadLine, Seed, read_seed_file
from racecrawl.sheets import Columns, read_sheets, workbook, write_csv

A, B = "http://a.example.cn/tzgg.htm", "https://b.example.cn/list?ids=1,2"
ROWS = [["名称", "网址", "延迟"], ["青禾大学教务处", A, "2.5"], ["创新创业学院", B, ""]]
SEEDS = [Seed(A, "青禾大学教务处", {"delay": 2.5}), Seed(B, "创新创业学院")]


def text_of(rows=ROWS, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def bytes_of(book):
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, name="sites.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_seed_file(tmp_path / name))

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("name", ["sites.CSV", "sites.txt"])
def test_encodings_and_separators(read, encoding, delimiter, name):
    assert read(text_of(delimiter=delimiter).encode(encoding), name) == SEEDS


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", "教务处 团委 学生处 研究生院 科技处 師生踴躍參加"),
        ("big5", "教務處 學務處 圖書館 研究發展處"),
        ("cp1252", "Café München Zürich’s École"),
        ("utf-8", "教务处 Café Zoë-Rîlü-Façadé"),
        ("utf-16-le", "教务处 Café"),
    ],
)
def test_one_word_tells_the_encoding(read, encoding, names):
    for name in names.split():
        assert read(f"name,url\r\n{name},{A}\r\n".encode(encoding)) == [Seed(A, name)]


@pytest.mark.parametrize(
    "text",
    [
        text_of(lineterminator="\r"),
        text_of(quoting=csv.QUOTE_ALL).rstrip(),
        "sep=;\r\n" + text_of(delimiter=";"),
        "竞赛来源, 2031年, 第1版\n\n" + text_of(delimiter=";"),
        text_of([["网址"], [], ["", "", ""], ROWS[0], ROWS[1], [" ", ""], ROWS[0], ROWS[2], ["# 完"]]),
        text_of([["", " Site Name ", "URL（必填）", "DELAY (s)"], *(["", *row] for row in ROWS[1:])]),
        text_of([["地址", *ROWS[0]], *(["学院路1号", *row] for row in ROWS[1:])]),
    ],
)
def test_layouts(read, text):
    assert read(text) == SEEDS


def test_without_a_header(read):
    named = [Seed(seed.url, seed.name) for seed in SEEDS]
    assert read(f"我的来源\n1;青禾大学教务处;{A}\n2;创新创业学院;{B}\n") == named
    assert read(f"{A}\n{B}\nc.example.cn\n") == [Seed(A), Seed(B), Seed("http://c.example.cn/")]
    assert read(f"URL\n{A}\n{B}\n", "sites.txt") == [Seed(A), Seed(B)]


def test_bad_rows_have_their_line_numbers(read):
    entries = read(f'url,follow,render\n{A},"a\nb",\n\nftp://a.cn/,,\n{A},(,\n{A},,maybe\n,x,\n{B},,1\n')
    assert entries[0] == Seed(A, rules={"follow": ["a", "b"]})
    assert [each.number for each in entries if isinstance(each, BadLine)] == [5, 6, 7, 8, 9]


def test_a_workbook_with_links_and_several_sheets(read):
    book = Workbook()
    book.active.append(["填表说明"])
    first, second, hidden = (book.create_sheet(name) for name in ("高校", "其他", "旧"))
    for row in [
        ["来源一览"],
        [],
        ["名称", "网址", "延迟", "渲染"],
        ["甲", "点此打开", 2, True],
        ["乙", B],
        ["丙", "无"],
    ]:
        first.append(row)
    first.merge_cells("A1:D1")
    first["B4"].hyperlink, first["B5"].hyperlink = A, "http://stale.example.cn/"
    second["C3"], second["C4"] = "丁", '=HYPERLINK("http://e.example.cn/","戊")'
    second["C3"].hyperlink = "http://d.example.cn/"
    hidden["A1"], hidden.sheet_state = "http://hidden.example.cn/", "hidden"
    one, two, bad, *rest = read(bytes_of(book), "sites.xlsx")
    assert [one, two] == [Seed(A, "甲", {"delay": 2, "render": True}), Seed(B, "乙")]
    assert "sheet 高校, line 6" in str(bad)
    assert rest == [Seed("http://d.example.cn/", "丁"), Seed("http://e.example.cn/")]


def test_cells_are_text_or_dates():
    book = Workbook()
    book.active.append(["Title", "a", "b", "c"])
    book.active.append([2031, date(2031, 5, 20), datetime(2031, 5, 20, 17), 0.1 + 0.2])
    (sheet,) = read_sheets(bytes_of(book), "a.xlsx", Columns({"title": []}, "title"))
    assert [cell.value for cell in next(sheet.rows).cells] == [
        "2031",
        date(2031, 5, 20),
        datetime(2031, 5, 20, 17),
        "0.3",
    ]


def test_unreadable_sheets_name_the_cause(read, monkeypatch):
    with pytest.raises(InputError, match="line 2: a cell never ends"):
        read(f'name,url\n"甲,{A}\n乙,{A}\n')
    with pytest.raises(InputError, match="is a web page"):
        read("<html><table></table></html>", "sites.xls")
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to more than"):
        read(bytes_of(Workbook()), "sites.xlsx")


def test_formulas_are_written_as_text_and_read_back():
    values = ["=1+1", "+a.cn", "-b.cn/", "@x", "'=y", "'plain", "a=b"]
    text = io.StringIO()
    write_csv(text, [values])
    assert text.getvalue() == "\ufeff'=1+1,'+a.cn,'-b.cn/,'@x,''=y,'plain,a=b\r\n"
    (sheet,) = read_sheets(text.getvalue().encode(), "a.csv", Columns({"title": []}, "title"))
    assert [cell.text for cell in next(sheet.rows).cells] == values
