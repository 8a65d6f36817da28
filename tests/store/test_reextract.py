import pytest
from sqlalchemy import select

from racecrawl.catalog.ingest import ingest
from racecrawl.catalog.reextract import reextract
from racecrawl.extract import read_afresh
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Page
from racecrawl.store.notices import iter_rows
from racecrawl.store.tables import race
from tests.store.rows import as_if_never_read, stored
from tests.support.pages import article

OUTAGE = "<h1>停水通知</h1><p>因管道检修，本周六上午东区宿舍停水，请同学们提前储水。</p>"


def misread(number, html, kind, **given):
    url = f"http://example.edu/{number}.htm"
    notice = read_afresh({"url": url, **given}, Page(url, html), load_lexicon())
    notice.kind = kind
    return notice


def test_contests_come_and_go_unless_reviewed_and_the_spiders_fields_stay(database):
    database.write(ingest, [misread(1, article(), "other", title="自定标题大赛"), misread(2, OUTAGE, "contest")])
    database.write(ingest, [misread(3, OUTAGE.replace("停水通知", "检修通知"), "contest")], publish=True)
    counts = reextract(database, load_lexicon()).counts
    assert (counts["added"], counts["removed"]) == (1, 1)
    contests = database.read(lambda connection: connection.execute(select(race.c.title, race.c.status)).all())
    assert set(map(tuple, contests)) == {("自定标题大赛", "new"), ("检修通知", "published")}
    assert reextract(database, load_lexicon()).counts["differ"] == 0


@pytest.mark.parametrize("is_crawled_again", [False, True])
def test_a_field_that_is_newly_read_is_no_news(database, is_crawled_again):
    html = article().replace("</p>", "联系人：林青。</p>", 1)
    earlier = misread(1, html, "contest")
    earlier.contact = None
    database.write(ingest, [earlier], publish=True)
    as_if_never_read(database, "contact")
    if is_crawled_again:
        database.write(ingest, [misread(1, html, "contest")])
    reextract(database, load_lexicon())
    row = database.read(lambda connection: connection.execute(select(race)).one())
    assert (row.crawled["contact"], row.status, row.is_changed) == ("联系人：林青", "published", False)
    assert "contact" not in row.held
    assert [each.revision for each in stored(database)] == [1]


def test_every_batch_is_read(database):
    database.write(ingest, [misread(number, article(), "other") for number in range(120)])
    reextract(database, load_lexicon())
    rows = database.read(lambda connection: list(iter_rows(connection)))
    assert [(row.kind, row.revision) for row in rows] == [("contest", 1)] * 120


def test_a_crawl_can_write_while_pages_are_read_and_its_version_stays(database, monkeypatch):
    database.write(ingest, [misread(number, article(), "other") for number in (1, 2)])
    crawled = [misread(1, article(deadline="2031年6月9日"), "contest")]

    def read_beside_a_crawl(*arguments):
        if crawled:
            database.write(ingest, [crawled.pop()])
        return read_afresh(*arguments)

    monkeypatch.setattr("racecrawl.catalog.reextract.read_afresh", read_beside_a_crawl)
    summary = reextract(database, load_lexicon())
    assert (summary.problems, summary.counts["differ"]) == ([], 1)
    first, second = stored(database)
    assert (str(first.deadline), second.kind) == ("2031-06-09", "contest")
