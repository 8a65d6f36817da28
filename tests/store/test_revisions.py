from datetime import date

import pytest
from sqlalchemy import event, select

from racecrawl.catalog.ingest import ingest
from racecrawl.catalog.removal import purge_source
from racecrawl.extract import read_afresh
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Page, Picture
from racecrawl.store import tables
from racecrawl.store.notices import load_history
from tests.store.rows import count, notice, stored
from tests.support.pages import article, contest_title

URL, MOVED, SOURCE = "http://example.edu/info/1.htm", "http://new.example.edu/a/9", "http://example.edu/list/"


def visit(database, html, url=URL, source=SOURCE, publish=False, **page):
    found = read_afresh({"url": url, "source": source}, Page(url, html, **page), load_lexicon())
    return database.write(ingest, [found], publish=publish)[0]


def deadlines(database, url=URL):
    return [(each.revision, each.deadline) for each in database.read(load_history, url)]


def counted(views, **options):
    return article(extra=f"<p>浏览次数：{views}</p>" + "<p>请各学院认真组织。</p>" * 5, **options)


def test_only_an_extended_deadline_makes_a_revision(database):
    visit(database, counted(5))
    before = stored(database)
    days = [counted(9), "<h1>500 Internal Server Error</h1>", "<html></html>", counted(12)]
    visits = [visit(database, html) for html in days]
    assert [(each.outcome, each.is_kept) for each in visits] == [("unchanged", kept) for kept in (0, 1, 1, 0)]
    assert stored(database) == before
    extended = visit(database, counted(20, deadline="2031年6月20日"))
    assert (extended.outcome, extended.previous) == ("changed", before[0])
    assert deadlines(database) == [(1, date(2031, 5, 20)), (2, date(2031, 6, 20))]
    assert database.read(lambda connection: connection.scalars(select(tables.race.c.deadline)).all()) == [
        date(2031, 6, 20)
    ]


def test_an_unchanged_notice_writes_nothing(database):
    def page(n):
        return article(extra=f'<p>当前时间：2031-04-02 10:11:1{n}</p><a href="/f.pdf?sign={n}">章程</a>')

    visit(database, page(1))
    statements = []
    event.listen(database.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    visit(database, page(2), url=f"{URL}?utm_source=feed", source="http://other.edu/")
    # The rest take the lock.
    assert [each.split()[0] for each in statements if "BEGIN" not in each and "mutexes" not in each] == ["SELECT"]


def test_a_change_keeps_the_first_source_and_takes_https(database):
    visit(database, article())
    visit(database, article(deadline="2031年6月20日"), url=URL.replace("http", "https"), source="http://other.edu/")
    assert [(each.url, each.source, each.revision) for each in stored(database)] == [
        (URL.replace("http", "https"), SOURCE, 2)
    ]


def test_going_back_is_a_change_until_it_flaps(database):
    def outcomes(*versions):
        return [database.write(ingest, [each])[0].outcome for each in versions]

    swings = outcomes(*(notice(text=text) for text in "甲乙甲乙甲乙甲丙"))
    assert swings == ["new", *["changed"] * 4, "unchanged", "unchanged", "changed"]
    assert outcomes(*(notice(2, deadline=date(2030, 1, 1 + n % 2)) for n in range(8)))[1:] == ["changed"] * 7


def test_a_picture_that_fails_keeps_its_hash_and_another_picture_is_a_change(database):
    def outcome(query, sha256, text="报名"):
        pictured = notice(text=text, images=[Picture(f"http://a.cn/p.png?{query}", sha256)])
        return database.write(ingest, [pictured])[0].outcome, stored(database)[0].images[0].sha256

    assert outcome("v=1", None) == ("new", None)
    assert outcome("v=2", "a") == outcome("v=3", None) == outcome("v=4", "a") == ("unchanged", "a")
    assert outcome("v=5", None, "延期") == ("changed", "a")
    assert outcome("v=6", "b", "延期") == ("changed", "b")


def test_a_walled_first_version_is_filled_in_behind_its_redirect(database):
    walled = visit(database, "", row_title=contest_title(3), obstacle="login")
    filled = visit(database, article(), url=MOVED, earlier_urls=[URL])
    assert (filled.id, filled.race_id) == (walled.id, walled.race_id)
    assert deadlines(database) == [(1, date(2031, 5, 20))]
    assert stored(database)[0].flags == []


def test_what_a_list_says_counts_even_while_its_page_fails(database):
    def outcome(html, url=URL, **given):
        found = read_afresh({"url": url, **given}, Page(url, html, is_partial=not html), load_lexicon())
        return database.write(ingest, [found])[0].outcome

    assert outcome("", deadline="2031-07-01", text="摘要") == "new"
    assert outcome(article(), deadline="2031-07-01") == outcome("", deadline="2031-07-01", text="摘要") == "unchanged"
    assert outcome("", deadline="2031-08-01", text="摘要") == "changed"
    assert "各学院" in stored(database)[0].text
    assert outcome(article(), deadline="2031-08-01") == "unchanged"
    assert deadlines(database) == [(1, date(2031, 7, 1)), (2, date(2031, 8, 1))]
    assert [outcome("", MOVED, title=title) for title in ("甲赛", "甲赛", "乙赛")] == ["new", "unchanged", "changed"]


@pytest.mark.parametrize("publish", [False, True])
@pytest.mark.parametrize("is_listed_first", [False, True])
def test_an_article_that_moves_stays_one_notice_and_one_contest(database, is_listed_first, publish):
    html = article(extra='<a href="form.docx">报名表</a>')
    first = visit(database, html, publish=publish)
    if is_listed_first:
        visit(database, html, url=MOVED, publish=publish)
    for saved in (visit(database, html, url=MOVED, earlier_urls=[URL]), visit(database, html, url=MOVED)):
        assert (saved.id, saved.race_id, saved.outcome, saved.notice.url) == (
            first.id,
            first.race_id,
            "unchanged",
            MOVED,
        )
    live = select(tables.race.c.id).where(tables.race.c.status != "merged")
    assert database.read(lambda connection: connection.scalars(live).all()) == [first.race_id]
    visit(database, article(deadline="2031年6月20日"), url=MOVED)
    assert len(deadlines(database, MOVED)) == 2
    database.write(purge_source, SOURCE)
    assert [count(database, each) for each in (tables.notices, tables.revisions, tables.aliases, tables.pages)] == [
        0
    ] * 4


def test_a_redirect_to_another_article_or_an_error_page_takes_nothing_over(database):
    visit(database, article())
    before = stored(database)
    assert visit(database, "<h1>页面不存在</h1><p>请返回。</p>", url=f"{SOURCE}404", earlier_urls=[URL]).is_kept
    assert (stored(database), count(database, tables.aliases)) == (before, 0)
    next_year = article("关于举办第四届程序设计大赛的通知").replace("2031", "2032")
    assert visit(database, next_year, url=MOVED, earlier_urls=[URL]).outcome == "new"
    assert deadlines(database) == [(1, date(2031, 5, 20))]
