import csv
import json
import os
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from io import BytesIO

import pytest
from icalendar import Calendar
from openpyxl import load_workbook

from racecrawl.catalog.editing import review
from racecrawl.exchange.calendar import to_ics
from racecrawl.exchange.export import writing
from racecrawl.items import Attachment, Contest, InputError, LevelDeadline, Notice, Picture
from racecrawl.sheets import excel
from tests.support.days import today

SOON = today() + timedelta(days=3)
FORMULA = '=HYPERLINK("http://b.example","奖")'
CARRIED = (
    *("title", "category", "level", "deadline", "deadline_time", "published", "organizers", "eligibility"),
    *("fee", "prize", "place", "contact", "registration_url", "url", "images", "attachments", "text"),
)


@pytest.fixture
def filled(local_portal):
    notice = Notice("http://a.example/1", kind="contest", title="青松杯程序设计大赛", text='一,二\n"三" <p>四</p>')
    notice.category, notice.level, notice.organizers = "technology", "national", ["青松大学", "Pine, Inc."]
    notice.deadline, notice.deadline_time, notice.published = SOON, "24:00", date(2026, 3, 4)
    notice.eligibility, notice.fee, notice.prize, notice.place = "本科生", "无", "+5000元", "线上"
    notice.registration_url, notice.images = "http://a.example/join#top", [Picture("http://a.example/p.jpg")]
    notice.contact = "联系人：林老师；电话：010-55501234"
    notice.attachments = [Attachment("报名 表.doc", "http://a.example/f.doc")]
    local_portal.crawl(notice)
    for values in (
        {"title": FORMULA, "deadline": date(2020, 1, 2)},
        {"title": "<r>同名</r>"},
        {"title": "<r>同名</r>"},
    ):
        local_portal.database.write(review.add_by_hand, "li", values, "published")
    return local_portal


@pytest.mark.parametrize(("name", "lang"), [("out.csv", "zh"), ("OUT.XLSX", "en")])
def test_an_export_reads_back(racecrawl, filled, name, lang):
    racecrawl.ok("export", "-o", name, "--lang", lang)
    before = racecrawl.contests()
    filled.database.write(review.edit, "li", before[2]["id"], {"title": "改过"})
    assert filled.load((racecrawl.folder / name).read_bytes()) == 0
    racecrawl.use_database(f"sqlite:///{racecrawl.folder}/empty.db")
    assert racecrawl.ok("import", name).stderr == ""
    assert [[each[key] for key in CARRIED] for each in racecrawl.contests()] == [
        [each[key] for key in CARRIED] for each in before
    ]


def test_what_excel_sees(racecrawl, filled):
    filled.database.write(review.add_by_hand, "li", {"title": "长文", "text": "😀" * 20_000})
    assert "cut" in racecrawl.ok("export", "-o", "a.csv").stderr
    data = (racecrawl.folder / "a.csv").read_bytes()
    assert data.startswith("\ufeff编号,状态,标题,".encode()) and data.endswith(b"\r\n")
    rows = list(csv.DictReader(data.decode("utf-8-sig").splitlines(keepends=True)))
    assert (rows[0]["类别"], rows[0]["级别"], rows[1]["标题"]) == ("科技创新", "国家级", f"'{FORMULA}")
    assert len(rows[-1]["正文"].encode("utf-16-le")) // 2 <= 32_767
    racecrawl.ok("export", "-o", "a.xlsx")
    sheet = load_workbook(racecrawl.folder / "a.xlsx").active
    assert (sheet["C3"].value, sheet["C3"].data_type, sheet["F3"].value) == (FORMULA, "s", datetime(2020, 1, 2))


def test_rows_past_the_limit_go_to_a_further_sheet(monkeypatch):
    monkeypatch.setattr(excel, "MAX_ROWS", 3)
    excel.write_xlsx(file := BytesIO(), "A", [("n", 5)], ([n] for n in range(1, 6)))
    assert [[row[0] for row in sheet.values] for sheet in load_workbook(file)] == [["n", 1, 2], ["n", 3, 4], ["n", 5]]


def test_filters(racecrawl, filled):
    def titles(*options):
        return [each["title"] for each in json.loads(racecrawl.ok("export", "--format", "json", *options).stdout)]

    assert titles("--category", "科技创新", "--level", "National", "--state", "closing") == ["青松杯程序设计大赛"]
    assert titles("--status", "published", "--from", "2020/1/2", "--until", "2020年1月2日") == [FORMULA]
    assert titles("--open", "-q", "hyperlink") == []
    assert "technology (科技创新)" in racecrawl.refused("export", "--category", "nope")


def test_notices_as_a_sheet_and_a_calendar(racecrawl, filled):
    assert racecrawl.ok("export", "--notices", "--format", "csv", "--lang", "en").stdout.startswith("\ufeffKind,Title")
    (event,) = Calendar.from_ical(racecrawl.ok("export", "--notices", "--format", "ics").stdout).events
    assert (event.start.date(), event["url"]) == (SOON, "http://a.example/1")


def test_no_workbook_on_a_terminal(racecrawl):
    ours, theirs = os.openpty()
    assert "-o contests.xlsx" in racecrawl.refused("export", "--format", "xlsx", stdout=theirs)
    os.close(ours)
    os.close(theirs)


def test_a_failed_export_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.csv").write_text("old")
    with pytest.raises(InputError, match="gone"), writing(path) as file:
        file.write(b"new")
        raise InputError("the database is gone")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_calendar_events_keep_their_uid_and_move_on():
    def events(contest):
        return Calendar.from_ical(to_ics([contest, Contest(id=9)], name="竞\n赛", link=lambda _: None)).events

    moment = datetime(2026, 4, 1)
    contest = Contest(id=1, title="甲\r\nEND:VEVENT", deadline=date(2026, 5, 20), created_at=moment, updated_at=moment)
    contest.deadlines = [LevelDeadline("campus", date(2026, 5, 20)), LevelDeadline("national", date(2026, 6, 1))]
    campus, national = events(contest)
    assert (campus.start, campus.end, national.start) == (date(2026, 5, 20), date(2026, 5, 21), date(2026, 6, 1))
    assert campus["summary"] == "校级截止：甲 \nEND:VEVENT" and campus["uid"] != national["uid"]
    later = replace(contest, deadline=date(2026, 5, 25), deadline_time="24:00", deadlines=[])
    (moved,) = events(replace(later, updated_at=moment + timedelta(days=1)))
    assert (moved["uid"], moved.start) == (campus["uid"], datetime(2026, 5, 25, 15, 59, tzinfo=UTC))
    assert moved["sequence"] > campus["sequence"] and moved["dtstamp"].dt > campus["dtstamp"].dt
