"""Saved sources: editing, health, and the way out to a file and back."""

import io

import pytest
from sqlalchemy import select

from racecrawl.catalog.ingest import ingest
from racecrawl.exchange.source_files import export_csv, export_seed_file, import_sources
from racecrawl.items import InputError, Notice
from racecrawl.operations import sources as catalog
from racecrawl.operations.status import status_records
from racecrawl.scope.seeds import Seed, described, parse_line, read_seed_file
from racecrawl.store import sources
from racecrawl.store.health import Check, Reading, record_checks
from racecrawl.store.sql import key_of
from racecrawl.store.tables import requests

A, B = "http://a.example/news/", "https://b.example/list?ids=1,2"
EVERY_RULE = {
    "name": '=1+1 "教务处"; # 一',
    "paused": "yes",
    "follow": "list_\\d{1,3}\n-old",
    "notices": "'=x\n/info/",
    "strip": "@\\w+ # racecrawl: ",
    "rows_css": "#list, .more",
    "body_css": "div > p",
    "title_css": "h1",
    "date_css": "[name='date']",
    "delay": "0",
    "render": "1",
    "insecure": "1",
    "json_fields": "items=,url=/c/{id}?a=1,title=name",
}


def test_a_source_is_saved_once_for_each_spider_under_its_first_spelling(database):
    for _ in range(2):
        batch = [("race", Seed(B)), ("race", Seed(A)), ("news", Seed(A)), ("race", Seed(A.replace("http", "https")))]
        database.write(sources.remember_sources, batch)
    assert [each["source"] for each in database.read(catalog.source_records, "race")] == [B, A]
    with pytest.raises(InputError, match="several sources"):
        database.read(catalog.find_source, A)
    assert database.read(catalog.find_source, "https://a.example/news/", "news").url == A


def test_an_edit_changes_only_what_it_names(database):
    database.write(catalog.add_source, described(A, {"name": "甲", "delay": "3", "render": "1", "body_css": "p"}))
    row = database.write(catalog.edit_source, "甲", described("", {"render": False, "body_css": "", "strip": "x"}))
    assert (row.name, row.rules) == ("甲", {"delay": 3, "strip": ["x"]})


def test_notices_follow_a_new_address_and_outlive_their_source(database):
    database.write(sources.save_sources, "race", [Seed(A), Seed("http://c.example/")])
    database.write(ingest, [Notice("http://a.example/1.htm", A, "other", title="通知")])
    with pytest.raises(InputError, match="is source 2 already"):
        database.write(catalog.edit_source, A, Seed("https://c.example/"))
    database.write(catalog.edit_source, A, Seed(B))
    assert [(each["source"], each["notices"]) for each in database.read(status_records)] == [
        (B, 1),
        ("http://c.example/", 0),
    ]

    needed = {each.name: 0 for each in requests.c if not each.nullable}
    visits = [needed | {"spider": spider, "source_key": key_of(B)} for spider in ("race", "news")]
    database.write(lambda connection: connection.execute(requests.insert(), visits))
    database.write(catalog.remove_source, B)
    assert database.read(lambda connection: connection.scalars(select(requests.c.spider)).all()) == ["news"]
    assert database.read(sources.notice_counts)[key_of(B)].total == 1


def test_what_a_page_held_stands_through_failures_and_304s(database):
    database.write(catalog.add_source, Seed(A))
    shell = Reading(0, ("render", "a shell"))
    steps = [
        ({"reading": Reading(0, None)}, "ok"),
        ({"reading": shell}, "render"),
        ({"failure": ("unreachable", "down")}, "unreachable"),
        ({}, "render"),
        ({"reading": Reading(20, None)}, "ok"),
        ({"failure": ("error", "HTTP 500")}, "error"),
        ({}, "ok"),
        ({"move": ("moved", "there")}, "moved"),
        ({"reading": Reading(0, None)}, "empty"),
        ({}, "empty"),
    ]
    for seen, state in steps:
        database.write(record_checks, [Check("race", A, **seen), Check("race", B, **seen)])
        assert [each["state"] for each in database.read(status_records)] == [state], seen
    database.write(catalog.set_paused, A, True)
    assert database.read(status_records)[0]["reason"].startswith("it is paused; at its last crawl, its list has no")


@pytest.mark.parametrize(("export", "name"), [(export_csv, "out.csv"), (export_seed_file, "out.txt")])
def test_an_export_imports_to_the_same_sources(database, tmp_path, export, name):
    lines = ["+http://(cn,edu,", "-a.example/bbs/"]
    import_sources(database, [described(B, EVERY_RULE), Seed(A), *map(parse_line, lines)], "race")
    text = io.StringIO(newline="")
    database.read(export, text, "race")
    (tmp_path / name).write_bytes(text.getvalue().encode())

    counts, bad = import_sources(database, read_seed_file(tmp_path / name), "news")
    assert (counts, bad) == ({"added": 2, "directives": 2}, [])
    before, after = (
        [{**each, "id": 0, "spider": ""} for each in database.read(catalog.source_records, spider)]
        for spider in ("race", "news")
    )
    assert after == before
    assert len(after[0]["rules"]) == 11
    assert database.read(sources.saved_directives, "news") == lines
    assert import_sources(database, read_seed_file(tmp_path / name), "news")[0] == {"unchanged": 2, "directives": 2}
