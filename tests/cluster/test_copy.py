import os

import pytest
from sqlalchemy import select

from racecrawl.store.copying import copy_database
from racecrawl.store.database import Database
from racecrawl.store.sql import MAX_ROW_BYTES
from racecrawl.store.tables import images, metadata, pages, sources
from tests.support.pages import add_board
from tests.support.waiting import wait_for


def contents(url):
    with Database(url) as database, database.reading() as connection:
        return {
            table.name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in metadata.sorted_tables
        }


def test_a_database_goes_to_mysql_and_back_unchanged(racecrawl, site, mysql_url, tmp_path):
    racecrawl.crawl(add_board(site, 12))
    racecrawl.ok("sources", "add", site.url("/removed/"))
    racecrawl.ok("sources", "remove", site.url("/removed/"))
    with Database(racecrawl.database_url) as database, database.engine.begin() as connection:
        # MySQL's escaping doubles these bytes.
        picture = {"sha256": "a" * 64, "media_type": "image/png", "width": 1, "height": 1, "data": b"'" * (15 << 20)}
        connection.execute(images.insert(), picture)
        large = [bytes(MAX_ROW_BYTES), os.urandom(900_000), bytes(MAX_ROW_BYTES)]
        connection.execute(pages.insert(), [{"url_key": str(n), "content": each} for n, each in enumerate(large)])
        connection.execute(sources.update().values(name="教务处 🏆"))
    before = contents(racecrawl.database_url)
    assert "notices: 12" in racecrawl.ok("copy", mysql_url).stderr
    assert "is not empty" in racecrawl.refused("copy", mysql_url)
    assert contents(mysql_url) == before
    racecrawl.use_database(mysql_url)
    racecrawl.ok("copy", back := f"sqlite:///{tmp_path}/back.db")
    assert contents(back) == before
    for url in (mysql_url, back):
        racecrawl.use_database(url)
        racecrawl.ok("sources", "add", site.url("/next/"))
        assert [row.id for row in contents(url)["sources"]] == [1, 3]


def test_a_copy_is_one_snapshot_and_can_be_run_again(racecrawl, site, database_url, mysql_server):
    racecrawl.use_database(database_url)
    racecrawl.crawl(add_board(site, 3))
    before, target_url = contents(database_url), mysql_server.new_url()

    def interrupt(name, rows):
        if name == "requests":
            raise KeyboardInterrupt

    with Database(database_url) as source, Database(target_url) as target:
        with pytest.raises(KeyboardInterrupt):
            copy_database(source, target, interrupt)
        assert not any(contents(target_url).values())
        copy_database(source, target, lambda *_: source.write(lambda connection: connection.execute(sources.delete())))
    assert contents(target_url) == before


def test_refusals(racecrawl, site, tmp_path):
    target = f"sqlite:///{tmp_path}/copy.db"
    assert "is empty" in racecrawl.refused("copy", target)
    crawl = racecrawl.start("crawl", "race", "-a", f"seeds={add_board(site, 200)}")
    wait_for(lambda: site.hits)
    assert "A crawl (run 1) is writing" in racecrawl.refused("copy", target)
    crawl.kill()
    crawl.wait()
    message = racecrawl.refused("copy", "postgres://me:secret@127.0.0.1/x")
    assert "The target must name SQLite" in message
    assert "secret" not in message
    assert not (tmp_path / "copy.db").exists()
