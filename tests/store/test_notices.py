import random
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from racecrawl.catalog.ingest import ingest
from racecrawl.catalog.removal import purge_source
from racecrawl.exchange.export import contest_records, notice_records
from racecrawl.items import Attachment, Milestone, Page, Picture
from racecrawl.scope.seeds import Seed
from racecrawl.store import sources, tables
from racecrawl.store.browse import Filters
from racecrawl.store.database import StoreError
from racecrawl.store.images import save_images
from racecrawl.store.notices import notice_key
from racecrawl.store.pages import load_origin
from racecrawl.store.sql import MAX_ROW_BYTES
from tests.store.rows import count, image, notice, stored


def contests(database, records=contest_records, **filters):
    with database.reading() as connection:
        return list(records(connection, Filters(today=date(2030, 1, 1), **filters)))


def outcomes(database, *batch, **options):
    return [saved.outcome for saved in database.write(ingest, list(batch), **options)]


def test_every_field_comes_back(database):
    odd = "🏆𠮷 '\"\\ %s :name \0 \r\n "
    written = notice(
        source="https://example.edu/",
        title=odd,
        text=odd,
        html=f"<p>{odd}</p>",
        published=date(2030, 1, 2),
        deadline=date(2030, 3, 4),
        deadline_time="17:00",
        deadline_evidence=odd,
        schedule=[Milestone("registration", date(2030, 3, 4), odd, start=date(2030, 2, 1))],
        organizers=[odd],
        category="arts",
        images=[Picture("https://example.edu/a.png", "0" * 64)],
        attachments=[Attachment(odd, "https://example.edu/a.zip")],
    )
    written.page = Page(written.url, odd)
    database.write(ingest, [written])
    assert stored(database) == [written]
    assert database.read(load_origin, notice_key(written.url)).page == written.page


def test_a_batch_written_twice_changes_nothing(database):
    assert outcomes(database, *map(notice, range(450))) == ["new"] * 450
    before = contests(database)
    assert [each["title"] for each in before] == [f"大赛 {n}" for n in range(450)]
    assert outcomes(database, *map(notice, range(450))) == ["unchanged"] * 450
    assert contests(database) == before


def test_a_change_is_a_revision_of_the_same_contest(database):
    database.write(ingest, [notice(deadline=date(2030, 1, 1))], publish=True)
    extended = notice(text="延期", deadline=date(2030, 2, 1))
    assert outcomes(database, extended, notice(2), publish=True) == ["changed", "new"]
    [contest] = contests(database, due_from=date(2030, 2, 1))
    assert [contest[name] for name in ("id", "status", "revision", "deadline")] == [1, "published", 2, "2030-02-01"]


def test_only_a_call_for_entries_is_a_contest(database):
    database.write(ingest, [notice(kind, kind=kind) for kind in ("result", "contest", "other")])
    assert [(each["title"], each["status"]) for each in contests(database)] == [("大赛 contest", "new")]
    assert len(contests(database, notice_records)) == 3


def test_two_urls_of_one_article_in_a_batch_are_one_notice(database):
    twin = notice(url="http://example.edu/info/1.htm?utm_source=feed")
    assert outcomes(database, notice(), twin) == ["new", "unchanged"]
    assert count(database, tables.notices) == count(database, tables.race) == 1


def test_long_urls_differ_by_their_last_letter_or_its_case(database):
    urls = [f"https://example.edu/{'x' * 5000}{end}" for end in "aAb"]
    database.write(ingest, [notice(url=url) for url in urls])
    assert [each.url for each in stored(database)] == urls


def test_long_texts_are_whole(database):
    batch = [notice(n, title="题" * 30_000, text="赛" * 1_000_000, html="'" * 3_000_000) for n in range(3)]
    database.write(ingest, batch)
    assert stored(database) == batch


def test_a_notice_past_the_limit_is_refused_by_name(database):
    with pytest.raises(StoreError, match=r"info/1\.htm.*7 MiB") as caught:
        database.write(ingest, [notice(text="赛" * 3_000_000)])
    assert not caught.value.outage


def test_a_page_too_large_to_keep_does_not_cost_its_notice(database):
    written = notice()
    written.page = Page(written.url, random.Random(0).randbytes(MAX_ROW_BYTES + 1).hex())
    assert outcomes(database, written) == ["new"]
    assert count(database, tables.pages) == 0


def test_crawls_at_the_same_time_make_one_revision_and_one_contest(database):
    database.write(ingest, [notice(n, kind="other", text="") for n in range(50)])
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: outcomes(database, *map(notice, range(100))), range(4)))
    assert sum(each.count("changed") for each in results) == sum(each.count("new") for each in results) == 50
    assert count(database, tables.race) == 100


@pytest.mark.parametrize("records", [contest_records, notice_records])
def test_filters(database, records):
    ai, sale = notice(title="AI 竞赛🏆", category="technology"), notice(2, title="100% 🎨", deadline=date(2030, 1, 1))
    database.write(ingest, [ai, sale])
    for filters, expected in [
        ({"query": "ai"}, [ai]),
        ({"query": "竞赛"}, [ai]),
        ({"query": "🎨"}, [sale]),
        ({"query": "%"}, [sale]),
        ({"query": "_"}, []),
        ({"category": "technology"}, [ai]),
        ({"due_from": date(2030, 1, 1)}, [sale]),
        ({"due_from": date(2030, 1, 2)}, []),
    ]:
        assert [each["url"] for each in contests(database, records, **filters)] == [each.url for each in expected]


def test_purging_a_source_keeps_what_others_have(database):
    fetched = [("https://a.example/1", image(b"own")), *((f"https://{h}.example/2", image(b"shared")) for h in "ab")]
    database.write(save_images, fetched)
    pictures = [Picture(url, each.sha256) for url, each in fetched]
    kept = notice(1, source="https://b.example/", images=pictures[2:])
    database.write(ingest, [kept, notice(2, source="https://a.example/", images=pictures[:2])])
    assert [database.write(purge_source, "https://a.example/") for _ in range(2)] == [1, 0]
    assert stored(database) == [kept]
    assert count(database, tables.race) == count(database, tables.images) == 1
    assert database.write(ingest, [notice(3)])[0].race_id == 3  # not the removed contest's id


def test_sources_are_remembered_once_for_each_spider(database):
    assert not database.read(sources.any_source)
    seeds = [("race", Seed("http://a.example/")), ("news", Seed("http://b.example/"))]
    for _ in range(2):
        database.write(sources.remember_sources, seeds * 2)
        database.write(sources.remember_directives, [("race", "-http://a.example/old/")])
    assert database.read(sources.saved_directives, "race") == ["-http://a.example/old/"]
    assert [row.url for row in database.read(sources.active_sources, "race", 0)] == ["http://a.example/"]
    assert database.read(sources.any_source)
