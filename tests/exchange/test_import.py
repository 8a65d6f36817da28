from datetime import date, datetime
from hashlib import md5
from io import BytesIO

import PIL.Image
import pytest
from openpyxl import Workbook

from racecrawl.catalog.editing import review
from racecrawl.items import InputError, Notice
from racecrawl.store.images import load_image

CLEAN = """title,category,level,deadline,organizers,link
青松杯程序设计大赛,technology,national,2026-05-20 17:00,青松大学;云杉学会,https://a.example/1
湖畔摄影比赛,arts,,2026-06-03,,
"""
SAVED = """2026年竞赛一览表;;;;;;;
;;;;;;;
序号;竞赛名称;类别;级别;截止日期;截止时间;主办单位;网址
1; 青松杯程序设计大赛 ;科技创新类;全国;二〇二六年五月二十日;下午5点;青松大学、云杉学会;https://A.example/1

2;湖畔摄影比赛;艺术爱好;无;2026/6/3;;;暂无
合计;2;;;;;;
""".replace("\n", "\r\n")
FIELDS = ("title", "category", "level", "deadline", "deadline_time", "organizers", "url")
EXPECTED = [
    ("青松杯程序设计大赛", "technology", "national", "2026-05-20", "17:00", ["青松大学", "云杉学会"], "https://a.example/1"),
    ("湖畔摄影比赛", "arts", None, "2026-06-03", None, [], None),
]  # fmt: skip


def workbook():
    book, file = Workbook(), BytesIO()
    book.active.append(["Contests"])
    book.active.append(["Contest name", "Category", "Level", "Deadline (Beijing)", "Organisers"])
    book.active.append(["青松杯程序设计大赛", "TECHNOLOGY", "国家", datetime(2026, 5, 20, 17), "青松大学\n云杉学会"])
    book.active.append(["湖畔摄影比赛", "Arts", None, 46176])
    book.active["A3"].hyperlink = "https://a.example/1"
    book.save(file)
    return file.getvalue()


def png(colour):
    PIL.Image.new("RGB", (200, 100), colour).save(file := BytesIO(), "PNG")
    return file.getvalue()


SPELLINGS = [CLEAN.encode(), SAVED.encode("gbk"), SAVED.replace(";", "\t").encode("utf-16"), workbook()]


@pytest.mark.parametrize("first", SPELLINGS, ids=["clean", "gbk", "utf-16", "xlsx"])
def test_every_spelling_gives_the_same_contests_once(portal, first):
    assert [portal.load(each) for each in (first, *SPELLINGS)] == [2, 0, 0, 0, 0]
    assert portal.contests(*FIELDS) == EXPECTED
    assert portal.warnings == portal.refusals == []


def test_the_desk_has_the_last_word(portal):
    portal.load(CLEAN)
    (first,), (second,) = portal.contests("id")
    portal.database.write(review.edit, "li", first, {"title": "改名", "deadline": date(2027, 1, 1), "url": None})
    portal.database.write(review.set_status, "li", "delete", [second])
    assert portal.load(SAVED) == 0
    assert portal.contests("title", "deadline") == [("改名", "2027-01-01")]


def test_a_row_that_links_to_a_crawled_contest_adds_nothing(portal):
    portal.crawl(Notice("http://a.example/1?utm_source=x", kind="contest", title="关于举办青松杯的通知", text="报名"))
    assert portal.load(CLEAN) == 1
    assert portal.contests("title") == [("关于举办青松杯的通知",), ("湖畔摄影比赛",)]


def test_a_corrected_deadline_is_reported_and_another_year_is_added(portal):
    portal.load(CLEAN)
    assert portal.load(CLEAN.replace("05-20", "05-27")) == 0
    assert "line 2" in portal.warnings[0] and "2026-05-27" in portal.warnings[0]
    assert portal.load(CLEAN.replace("2026-05-20", "2027-05-20")) == 1


def test_a_dump_of_the_old_table(portal):
    (portal.folder / "dump/image").mkdir(parents=True)
    (portal.folder / "dump/image" / f"{md5(b'http://a.example/p.jpg').hexdigest()}.jpg").write_bytes(png("red"))
    (portal.folder / "dump/image/own.png").write_bytes(png("blue"))
    (portal.folder / "private.png").write_bytes(png("green"))
    html = r"<div><p>欢迎参加。</p>\n<p>报名截止时间：5月20日17:00。</p><script>alert(1)</script></div>"
    rows = [
        ["id", "fname", "category", "updatetime", "content", "line", "imageURI"],
        [
            "1",
            "青松杯程序设计大赛",
            "NULL",
            "2014-04-01 09:30:00.0",
            html,
            "http://a.example/1",
            "http://a.example/p.jpg",
        ],
        ["2", "湖畔摄影比赛", "艺术爱好", r"\N", r"第一行\n第二行", r"\N", r"image\own.png"],
        ["3", "校园歌手大赛", "7", "0000-00-00 00:00:00", "NULL", "NULL", "../private.png"],
        ["4", "征文比赛", "7", "NULL", "长" * 140_000, "NULL", "http://a.example/gone.jpg"],
    ]
    assert portal.load("\n".join(map("\t".join, rows)), "dump/Race.tsv") == 4
    assert portal.contests("category", "published", "deadline", "deadline_time", "text")[:3] == [
        ("technology", "2014-04-01", "2014-05-20", "17:00", "欢迎参加。\n报名截止时间：5月20日17:00。"),
        ("arts", None, None, None, "第一行\n第二行"),
        (None, None, None, None, None),
    ]
    by_md5, by_path, outside, missing = (images for (images,) in portal.contests("images"))
    assert [portal.database.read(load_image, each[0]["sha256"]).data for each in (by_md5, by_path)] == [
        png("red"),
        png("blue"),
    ]
    assert (outside, missing) == ([], [{"url": "http://a.example/gone.jpg", "sha256": None}])
    assert "script" not in portal.contests("html")[0][0]
    assert "line 4 and 1 more: the category '7'" in portal.warnings[0] and "private.png" in portal.warnings[1]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("网站名称,网址\n教务处,http://a.example/\n", "sources import"),
        ("url,name,paused,follow\nhttp://a.example/,A,,\n", "sources import"),
        ("青松杯,2026-05-20\n", "no header"),
    ],
)
def test_other_sheets_are_refused_with_advice(local_portal, content, advice):
    with pytest.raises(InputError, match=advice):
        local_portal.load(content)


def test_bad_rows_are_named_and_the_rest_goes_in(racecrawl):
    rows = ["标题,截止日期,链接", "甲赛,2026-05-20,", "乙赛,03/04/2026,", ",2026-05-20,", "丙赛,,ftp://x", "丁赛,,,多"]
    (racecrawl.folder / "a.csv").write_text("\n".join(rows), encoding="gbk")
    result = racecrawl("import", "a.csv", "--publish")
    assert (result.returncode, result.stdout) == (1, "Contests: 1 added, 0 known already, 4 refused.\n")
    assert [line.split(": ")[1] for line in result.stderr.splitlines()] == [f"a.csv, line {n}" for n in (3, 4, 5, 6)]
    assert "2026-03-04 or 2026-04-03" in result.stderr
    racecrawl("import", "a.csv", "--date-order", "dmy")
    assert [(each["title"], each["deadline"], each["status"]) for each in racecrawl.contests()] == [
        ("甲赛", "2026-05-20", "published"),
        ("乙赛", "2026-04-03", "new"),
    ]


def test_contests_are_not_taken_for_sources(racecrawl):
    (racecrawl.folder / "a.csv").write_text(CLEAN, encoding="utf-8")
    assert "racecrawl import" in racecrawl.refused("sources", "import", "a.csv")


def test_a_second_deadline_column_is_not_taken_for_a_time(local_portal):
    local_portal.load("标题,报名截止日期,截止时间\n青松杯,2026-05-20,2026-06-01 12:00\n")
    assert local_portal.contests("deadline", "deadline_time") == [("2026-05-20", None)]
    assert "截止时间" in local_portal.warnings[0]


def test_footers_are_passed_over_and_titles_that_resemble_them_are_kept(local_portal):
    local_portal.load(
        "title,link\nTotal Recall Quiz,\n#Campus Cafe\u0301,\n#Campus Café,\n-----\n注：以通知为准\nTotal,2\n"
    )
    assert local_portal.contests("title") == [("Total Recall Quiz",), ("#Campus Café",)]


def test_a_dump_keeps_its_quotation_marks(local_portal):
    local_portal.load('fname\tcontent\n"青松杯"大赛&amp;展览\t"未完\n征文\t"甲"\n')
    assert local_portal.contests("title", "text") == [('"青松杯"大赛&展览', '"未完'), ("征文", '"甲"')]
