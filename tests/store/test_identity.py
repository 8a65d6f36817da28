"""Fault pages, and articles that change their address."""

from datetime import date

import pytest
from sqlalchemy import select

from racecrawl.catalog.ingest import ingest
from racecrawl.extract import read_afresh
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Page
from racecrawl.scope.urls import identity
from racecrawl.store import tables
from racecrawl.store.migrations import upgrade
from racecrawl.store.moves import last_notice_id
from racecrawl.store.notices import load_history, notice_key
from racecrawl.store.sql import key_of
from tests.store.rows import count, stored
from tests.support.pages import SUBJECTS, article, call_for, firewall, redesign, subject_title

SITE = "http://example.edu"
SOURCE = f"{SITE}/list/"
TITLES = [subject_title(n) for n in range(6)]


def found(path, html, title=None, source=SOURCE, **page):
    url = SITE + path
    return read_afresh({"url": url, "source": source}, Page(url, html, row_title=title, **page), load_lexicon())


def run(database, notices, is_batch=False):
    options = {"publish": True, "last_id": database.read(last_notice_id)}
    batches = [notices] if is_batch else [[each] for each in notices]
    return [saved for batch in batches for saved in database.write(ingest, batch, **options)]


def calls(path="/info/{}.htm", shift=0):
    return [found(path.format(n + shift), call_for(n), TITLES[n]) for n in range(6)]


def contests(database):
    with database.reading() as connection:
        rows = connection.execute(select(tables.race).order_by(tables.race.c.id))
        return [(row.id, row.title, row.deadline, row.is_changed, row.crawled["url"]) for row in rows]


@pytest.mark.parametrize(
    ("fault", "is_batch", "redirects"), [(firewall, False, False), (redesign, True, False), (redesign, False, True)]
)
def test_new_rows_behind_a_fault_page_keep_their_titles_and_are_filled_in(database, fault, is_batch, redirects):
    def blocked(n):
        path = f"/info/{n}.htm"
        if redirects:
            return found("/sorry.htm", fault(path), TITLES[n], earlier_urls=[SITE + path])
        return found(path, fault(path), TITLES[n])

    results = run(database, list(map(blocked, range(6))), is_batch)
    failed = {each.notice.url for each in results if each.is_fault} | {url for each in results for url in each.mended}
    assert failed == {f"{SITE}/info/{n}.htm" for n in range(6)}
    assert run(database, [blocked(0)])[0].is_fault
    assert sorted((each.url, each.title, each.text, each.flags) for each in stored(database)) == [
        (f"{SITE}/info/{n}.htm", TITLES[n], None, ["unreadable"]) for n in range(6)
    ]
    assert sorted(each[1:3] for each in contests(database)) == sorted((title, None) for title in TITLES)
    run(database, calls())
    assert [(each.revision, each.deadline, each.flags) for each in stored(database)] == [(1, date(2031, 5, 20), [])] * 6


@pytest.mark.parametrize("has_rows", [True, False])
def test_a_fault_page_replaces_not_even_the_first_notice(database, has_rows):
    run(database, calls())
    before = stored(database), contests(database)
    for n in [*range(6), 0]:
        assert run(database, [found(f"/info/{n}.htm", redesign(n), TITLES[n] if has_rows else None)])[0].is_kept
        assert (stored(database), contests(database)) == before


def test_a_fault_page_without_a_headline_is_not_saved_by_a_link_to_the_notice(database):
    run(database, calls()[:1])
    html = f'<p>各栏目暂停使用，报名截止时间：2032年1月7日。</p><ul><li><a href="/a">{TITLES[0]}</a></li></ul>'
    assert run(database, [found("/info/0.htm", html, TITLES[0])])[0].is_kept


def test_a_real_notice_to_which_all_rows_redirect_stays_and_so_do_they(database):
    html = redesign()
    rows = [found("/0.htm", html, TITLES[n], earlier_urls=[f"{SITE}/info/{n}.htm"]) for n in range(3)]
    run(database, [found("/0.htm", html, "网站改版公告"), *rows])
    assert [(each.title, bool(each.text)) for each in stored(database)] == [
        ("网站改版公告", True),
        *((title, False) for title in TITLES[:3]),
    ]


def test_a_page_without_a_row_is_replaced_by_another_that_comes_twice_and_only_there(database):
    visits = run(database, [found("/a.htm", html) for html in (call_for(0), redesign(), redesign())])
    assert [(each.outcome, each.is_kept) for each in visits] == [
        ("new", False),
        ("unchanged", True),
        ("changed", False),
    ]


def test_reposts_and_pages_that_repeat_among_many_others_are_read(database):
    run(database, [found(f"/copy/{n}.htm", call_for(0), TITLES[0]) for n in range(3)], is_batch=True)
    run(database, [found("/repost.htm", call_for(0), f"【转发】{TITLES[0]}", source=f"{SITE}/other/")])
    run(database, [found(f"/{n}.htm", call_for(n % 6), f"第{n}周的工作安排") for n in range(18)], is_batch=True)
    assert [each.deadline for each in stored(database)] == [date(2031, 5, 20)] * 22


@pytest.mark.parametrize(
    ("path", "shift", "is_batch"), [("/new/{}", 0, True), ("/info/{}.htm", 2, False), ("/info/{}.htm", -2, True)]
)
def test_renumbered_articles_keep_their_contests(database, path, shift, is_batch):
    run(database, calls())
    before = contests(database)
    for _ in range(2):
        assert {each.outcome for each in run(database, calls(path, shift), is_batch)} == {"unchanged"}
        assert contests(database) == [(*each[:-1], SITE + path.format(n + shift)) for n, each in enumerate(before)]
    assert (count(database, tables.notices), count(database, tables.pages)) == (6, 6)
    left = 5 if shift < 0 else 0
    assert database.read(load_history, f"{SITE}/info/{left}.htm")[0].title == TITLES[left]


def test_a_new_article_at_an_old_number_is_a_new_notice(database):
    run(database, calls()[:1])
    visits = run(database, [found("/info/0.htm", call_for(1), TITLES[1]), found("/info/9.htm", call_for(0), TITLES[0])])
    assert [each.outcome for each in visits] == ["new", "unchanged"]
    assert [(each.url, each.title) for each in stored(database)] == [
        (f"{SITE}/info/9.htm", TITLES[0]),
        (f"{SITE}/info/0.htm", TITLES[1]),
    ]


def test_last_years_title_makes_another_notice(database):
    html = article(f"关于举办{SUBJECTS[0]}的通知", "5月20日")
    run(database, [found("/1.htm", html)])
    assert run(database, [found("/2.htm", html.replace("2031", "2032"))])[0].outcome == "new"


@pytest.mark.parametrize(
    ("path", "is_id"), [("/show.aspx?", True), ("/s?cid=3&", True), ("/s?id=3&", False), ("/viewtopic.php?t=3&", False)]
)
def test_a_sid_names_the_article_unless_something_else_does(path, is_id):
    assert (identity(f"{SITE}{path}sid={'a1' * 16}") != identity(f"{SITE}{path}sid={'b2' * 16}")) == is_id


def test_a_key_that_was_stored_without_its_sid_still_finds_its_notice(database):
    notice = found(f"/show.aspx?sid={'a1' * 16}", call_for(0))
    run(database, [notice])

    def store_as_released(connection):
        for table in (tables.notices, tables.pages):
            connection.execute(table.update().values(url_key=key_of("example.edu/show.aspx")))
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '0003'")

    database.write(store_as_released)
    database.write(upgrade)
    assert notice_key(notice.url) != key_of("example.edu/show.aspx")
    assert database.read(load_history, notice.url)[0].page.html == call_for(0)
