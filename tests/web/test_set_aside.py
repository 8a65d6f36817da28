"""What the desk says of the work that is out of sight."""

from datetime import date

from racecrawl.catalog.editing import review
from racecrawl.catalog.ingest import ingest
from racecrawl.extract import read_afresh
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.web.desk.steps import PAGE_SIZE
from tests.store.rows import notice
from tests.web.accounts import log_in
from tests.web.desk_forms import crawl, texts


def test_set_aside_lists_the_newest_first_with_a_reason_and_a_total(database, client):
    def read(number, title, text):
        given = {"url": f"https://example.edu/{number}", "title": title, "text": text}
        return read_afresh(given | {"published": date(2020, 5, number)}, None, load_lexicon())

    newest = read(3, "关于公布书法大赛获奖名单的通知", "经专家评审，现将获奖名单公示如下。")
    older = read(2, "关于暑假放假安排的通知", "暑假自七月十日开始。")
    undated = [notice(n, kind="other") for n in range(PAGE_SIZE)]
    database.write(ingest, [notice("old", kind="other", published=date(2019, 1, 1)), newest, *undated, older])
    editor = log_in(client)
    page = editor.get("/admin/notices")
    assert texts(page, "h1") == [f"Set aside {PAGE_SIZE + 3}"]
    assert page.text.index(newest.title) < page.text.index(older.title) < page.text.index("大赛 old")
    reasons = texts(page, ".why")
    assert reasons[0].startswith("It reads as results") and "获奖" in reasons[0]
    assert reasons[2] == "Its spider or its file said that it is no call for entries."
    assert texts(editor.get("/admin/notices?page=999"), ".pager span") == ["Page 2 of 2"]
    assert texts(editor.get("/admin/notices?kind=result"), "h1") == ["Set aside 1"]
    assert texts(editor.get("/admin/notices?kind=result&lang=zh"), ".why")[0].startswith("像是比赛结果")


def test_the_queue_is_not_called_empty_while_some_have_expired(database, client):
    ids = [crawl(database, title, days=-30).race_id for title in ("书法大赛", "机器人挑战赛")]
    editor = log_in(client)
    assert texts(editor.get("/admin/"), ".empty > *") == [
        "No open contest is waiting",
        "2 contests wait under Expired.",
    ]
    database.write(review.set_status, "editor", "reject", ids)
    assert texts(editor.get("/admin/"), ".empty h2") == ["Nothing is waiting"]
