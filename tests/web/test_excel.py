"""Each list at the desk, as the workbook that its button gives."""

from datetime import date, datetime
from io import BytesIO
from urllib.parse import unquote

import pytest
from openpyxl import load_workbook

from racecrawl.catalog.editing import review
from racecrawl.catalog.ingest import ingest
from racecrawl.exchange.series_files import import_series
from racecrawl.extract.markup import parse
from racecrawl.operations.sources import add_source, set_paused
from racecrawl.scope.seeds import Seed, read_seed_file
from racecrawl.store.runs import begin_run, update_run
from racecrawl.web.desk import excel, steps
from tests.store.rows import notice
from tests.web.accounts import log_in
from tests.web.desk_forms import contest, crawl, in_days, opened
from tests.web.series_calls import CUP, CUP_NAME, call, change, fix_day

FORMULA = '=HYPERLINK("http://example.edu/","书法大赛")'


@pytest.fixture
def editor(client, monkeypatch):
    monkeypatch.setattr(steps, "PAGE_SIZE", 2)
    monkeypatch.setattr(excel, "_AT_ONCE", 2)
    return log_in(client)


def download(client, path):
    link = parse(client.get(path).text).css_first('a[href*="format=xlsx"]').attributes["href"]
    return client.get(path.partition("?")[0] + link)


def export(client, path):
    header, *rows = load_workbook(BytesIO(download(client, path).data)).active.iter_rows()
    assert all(cell.data_type != "f" for row in rows for cell in row)
    headings = [cell.value for cell in header]
    assert "lang=zh" not in path or not any(each.isascii() for each in headings)
    return [{heading: cell.value for heading, cell in zip(headings, row, strict=True)} for row in rows]


def column(client, path, heading="Title"):
    return [row[heading] for row in export(client, path)]


def midnight(day):
    return datetime(day.year, day.month, day.day)


def test_contests_come_from_every_page_in_order_and_as_filtered(database, editor):
    titles = [FORMULA, "机器人挑战赛", "英语演讲比赛", "007"]
    ids = [
        crawl(database, title, 20 - n, category="arts" if n < 3 else "other").race_id for n, title in enumerate(titles)
    ]
    crawl(database, "合唱比赛", -30)
    assert column(editor, "/admin/?queue=open&page=2") == titles[::-1]
    assert column(editor, "/admin/?queue=open&category=arts") == titles[2::-1]
    assert column(editor, "/admin/?queue=expired") == ["合唱比赛"]
    assert column(editor, "/admin/?queue=sure") == []
    database.write(review.set_status, "editor", "delete", ids[:1])
    assert column(editor, "/admin/contests?status=deleted") == [FORMULA]
    [row] = export(editor, "/admin/contests?q=机器人&lang=zh")
    assert (row["标题"], row["状态"], row["截止日期"]) == (titles[1], "待审核", midnight(in_days(19)))
    assert row["正文"].startswith("机器人挑战赛现已开始报名")
    assert "赛事 " in unquote(download(editor, "/admin/contests").headers["Content-Disposition"])


def test_a_change_that_waits_is_shown_as_on_the_page_and_marked(database, editor):
    race_id = crawl(database, "书法大赛", 20).race_id
    database.write(review.set_status, "editor", "publish", [race_id])
    crawl(database, "书法大赛", 10)
    assert contest(database, race_id).deadline == in_days(20)
    [row] = export(editor, "/admin/?queue=open")
    assert (row["Deadline"], row["Change awaiting review"]) == (midnight(in_days(10)), "Yes")


def test_notices(database, editor):
    aside = [notice(n, kind="other", published=date(2020, 5, n), contest_probability=n / 25) for n in range(1, 6)]
    database.write(ingest, [*aside, notice("won", kind="result", title=FORMULA, text="\x07" + "长" * 40_000)])
    assert column(editor, "/admin/notices?kind=other") == [f"大赛 {n}" for n in (5, 4, 3, 2, 1)]
    assert column(editor, "/admin/?queue=maybe", "Likely to be a contest (per cent)") == [20, 16, 12]
    assert column(editor, "/admin/notices?q=3", "Date of the notice") == [datetime(2020, 5, 3)]
    [row] = export(editor, "/admin/notices?kind=result&lang=zh")
    assert (row["标题"], row["正文"][0], row["正文"][-1]) == (FORMULA, "长", "…")


def test_later_notices(database, editor):
    title = "关于延长青禾杯书法大赛报名时间的通知"
    crawl(database, title, text="报名截止时间延长至下月。")
    assert column(editor, "/admin/later") == [title]


@pytest.mark.parametrize("language", ["zh", "en"])
def test_sources_can_be_read_back(database, editor, tmp_path, language):
    for number in range(4):
        database.write(add_source, Seed(f"http://example.edu/{number}/", f"+学院{number}" if number else "教务处"))
    database.write(set_paused, "2", True)
    assert column(editor, "/admin/sources?show=paused", "Health") == ["Paused"]
    path = f"/admin/sources?q=学院&lang={language}"
    assert len(export(editor, path)) == 3
    (file := tmp_path / "sources.xlsx").write_bytes(download(editor, path).data)
    seeds = [(each.url[-2], each.name, each.is_paused) for each in read_seed_file(file, lambda warning: None)]
    assert seeds == [("2", "+学院2", None), ("3", "+学院3", None), ("1", "+学院1", True)]


def test_crawls(database, editor):
    for number in range(3):
        run = database.write(begin_run, f"key {number}", spider="race", is_paused=False)
        ending = {"outcome": "ok", "ended_at": datetime(2031, 1, 10, 4), "progress": {"fetched": number}}
        database.write(update_run, run.id, ending)
    rows = export(editor, "/admin/runs")
    assert [(row["Outcome"], row["Pages fetched"]) for row in rows] == [("Finished", n) for n in (2, 1, 0)]
    assert f"{rows[0]['Began at']:%Y-%m-%d %H:%M}" in editor.get("/admin/runs").text
    assert export(editor, "/admin/runs?lang=zh")[0]["结果"] == "已完成"


@pytest.mark.parametrize("language", ["zh", "en"])
def test_series_can_be_read_back(app, database, editor, language):
    fix_day(app)
    call(database, CUP_NAME, 2030)
    change(database, CUP, grade="A类", note="=1+1")
    [row] = export(editor, "/admin/series?show=expected")
    assert (row["Name"], row["Grade"], row["Remarks"], row["Editions"]) == (CUP_NAME, "A类", "=1+1", 1)
    assert (row["Latest edition"], f"{row['Next time (an estimate)']:%Y-%m}") == (datetime(2030, 3, 15), "2031-03")
    assert export(editor, "/admin/series?show=muted") == []
    path = f"/admin/series?q=蓝桥杯&lang={language}"
    assert len(export(editor, path)) == 1
    done = import_series(database, download(editor, path).data, "series.xlsx", "editor")
    assert (done.added, done.changed, done.unchanged) == (0, 0, 1)


def test_activity_has_a_row_for_each_contest_of_a_step(database, editor):
    ids = [crawl(database, title).race_id for title in ("书法大赛", "机器人挑战赛")]
    opened(editor, f"/admin/contests/{ids[0]}")(fee="50元")
    database.write(review.undo, "editor", database.write(review.set_status, "editor", "reject", ids).batch)
    rows = [row for row in export(editor, "/admin/activity") if row["What was done"] == "rejected"]
    assert sorted((row["Contest number"], row["Undone"]) for row in rows) == [(each, "Yes") for each in ids]
    undid, _, edited = export(editor, f"/admin/activity?contest={ids[0]}")
    assert (undid["What was done"], edited["What changed"]) == ("undid: rejected", "Fee: — → 50元")
    assert export(editor, "/admin/activity?lang=zh")[0]["操作人"] == "editor"


def test_a_login_is_needed(client):
    assert client.get("/admin/contests?format=xlsx").status_code == 303
