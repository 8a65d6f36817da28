"""What a release stored opens whole. make_database.py tells what 0.1.0 put into this database."""

import hashlib
import json
import lzma
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from operator import itemgetter
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine, text

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.editing import review
from racecrawl.catalog.editing.changes import changes_of
from racecrawl.catalog.ingest import ingest
from racecrawl.catalog.labels import editor_labels
from racecrawl.catalog.reextract import reextract
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import to_record
from racecrawl.store import migrations
from racecrawl.store.address import parse_url
from racecrawl.store.database import Database
from racecrawl.store.pages import load_origin
from racecrawl.store.sql import utc_now
from racecrawl.training.evaluation import evaluate_decisions
from racecrawl.web import create_app
from racecrawl.web.context import Site
from tests.store.rows import stored
from tests.support.cli import IMPATIENT
from tests.web.accounts import try_login

RELEASED = json.loads(lzma.decompress(Path(__file__).with_name("database.json.xz").read_bytes()))
HOME = "http://qinghe.test"
OPEN_NOTICE = f"{HOME}/info/1.htm"  # the others closed long ago


def _tables(old):
    return [
        name for (name,) in old.execute("SELECT name FROM sqlite_master WHERE type = 'table'") if "sqlite" not in name
    ]


def _restore(old):
    """As if the crawl had been killed just now."""
    old.executescript(RELEASED["dump"])
    age = f"{(utc_now() - datetime.fromisoformat(RELEASED['made_at'])).total_seconds()} seconds"
    for table in ("runs", "requests", "sources"):
        for _, name, kind, *_ in old.execute(f"PRAGMA table_info({table})").fetchall():
            if kind == "DATETIME":
                old.execute(f"UPDATE {table} SET {name} = datetime({name}, ?) || '.000000'", [age])
    old.commit()


def _copy_to_mysql(old, url):
    server = create_engine(url.set(database=""))
    with server.begin() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {url.database} CHARACTER SET utf8mb4")
        connection.exec_driver_sql(f"USE {url.database}")
        connection.dialect.default_schema_name = url.database
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(migrations.__file__).parent))
        command.upgrade(config, "0001")
        for table in set(_tables(old)) - {"alembic_version"}:
            rows = old.execute(f"SELECT * FROM {table}")
            names, marks = ", ".join(f"`{each[0]}`" for each in rows.description), ["%s"] * len(rows.description)
            for row in rows:
                connection.exec_driver_sql(f"INSERT INTO {table} ({names}) VALUES ({', '.join(marks)})", row)
    server.dispose()


@pytest.fixture
def database(database_url, racecrawl):
    url = parse_url(database_url)
    if is_sqlite := url.drivername == "sqlite":
        Path(url.database).parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(url.database if is_sqlite else ":memory:")) as old:
        _restore(old)
        if not is_sqlite:
            _copy_to_mysql(old, url)
    racecrawl.use_database(database_url)
    with Database(database_url) as database:
        yield database


def column(database, query):
    with database.reading() as connection:
        return list(connection.scalars(text(query)))


def as_released(record, released):
    """Without the keys that have been added since."""
    if isinstance(record, dict) and isinstance(released, dict):
        return {key: as_released(record[key], released[key]) for key in released.keys() & record.keys()}
    if isinstance(record, list) and isinstance(released, list) and len(record) == len(released):
        return list(map(as_released, record, released))
    return record


def test_everything_opens_whole(database, racecrawl):
    with closing(sqlite3.connect(":memory:")) as old:
        old.executescript(RELEASED["dump"])
        for table in ("notices", "revisions", "race", "actions", "images", "pages", "requests", "skips", "runs"):
            (count,) = old.execute(f"SELECT count(*) FROM {table}").fetchone()
            assert column(database, f"SELECT count(*) FROM {table}") == [count] != [0], table
    assert all(
        "</" in database.read(load_origin, key).page.html for key in column(database, "SELECT url_key FROM pages")
    )
    notices = racecrawl.notices()
    assert as_released(notices, RELEASED["notices"]) == RELEASED["notices"]
    contests = racecrawl.contests()
    assert as_released(contests, RELEASED["contests"]) == RELEASED["contests"]
    assert all(each["name"] and each["name"] in each["title"] for each in contests)

    status = json.loads(racecrawl.ok("status", "--json").stdout)
    for key in ("source", "state", "reason", "broken", "notices"):
        assert [each[key] for each in status] == [each[key] for each in RELEASED["status"]]
    assert "404" in status[0]["reason"]
    assert "robots.txt" in racecrawl.ok("why", f"{HOME}/private/1.htm").stdout


def test_the_editor_logs_in_and_finds_the_work(database):
    client = create_app(Site(database, load_lexicon())).test_client()
    contest = next(each for each in RELEASED["contests"] if each["url"] == OPEN_NOTICE)
    assert "校园机器人大赛 🤖" in client.get(f"/contests/{contest['id']}").text
    sha256 = contest["images"][0]["sha256"]
    assert hashlib.sha256(client.get(f"/contests/{contest['id']}/pictures/{sha256}").data).hexdigest() == sha256
    (deleted,) = column(database, "SELECT id FROM race WHERE status = 'deleted'")
    assert client.get(f"/contests/{deleted}").status_code in (404, 410)

    assert try_login(client, "editor", "plum rain in june").status_code == 303
    for path in (
        "",
        "?queue=maybe",
        "?queue=sure",
        "activity",
        "sources",
        "runs",
        "runs/1",
        "runs/3",
        f"contests/{contest['id']}",
    ):
        assert client.get(f"/admin/{path}").status_code == 200, path
    for path in ("sources", "runs/1"):
        assert "服务器返回 HTTP 404" in client.get(f"/admin/{path}?lang=zh").text


def test_the_earlier_decisions_are_labels_that_a_new_reading_leaves_alone(database):
    labels = sorted(database.read(editor_labels), key=itemgetter("url"))
    assert [(each["decision"], each.get("deadline"), "doubtful" in each) for each in labels] == [
        ("published", ["2031-05-20"], False),  # as it was published, and not as it has been extended since
        ("published", ["2020-05-20"], False),
        *[("rejected", None, True)] * 2,
    ]
    assert "5月20日" in labels[0]["text"]
    assert database.read(evaluate_decisions)["measures"]["deadline"] == {"score": 1, "count": 2, "of": 2}
    unrated = "SELECT count(*) FROM notices WHERE contest_probability IS NULL"
    assert column(database, unrated) == column(database, "SELECT count(*) FROM notices")
    assert not reextract(database, load_lexicon()).problems
    assert column(database, unrated) == [0]
    assert sorted(database.read(editor_labels), key=itemgetter("url")) == labels
    assert column(database, "SELECT count(*) FROM race WHERE is_changed") == [1]


def test_what_was_public_stays_as_it_was(database):
    def public():
        found = database.read(load_contests, [each["id"] for each in released], with_text=True)
        return [{name: value for name, value in to_record(each).items() if name in shown} for each in found]

    released = [each for each in RELEASED["contests"] if each["status"] == "published"]
    shown = released[0].keys() - {"is_changed", "updated_at", "closes_on", "kind_reason"}
    before = public()
    assert len(before) > 1
    assert as_released(before, released) == [{name: each[name] for name in shown} for each in released]
    assert not reextract(database, load_lexicon()).problems
    assert as_released(public(), released) == as_released(before, released)

    before = public()
    (notice,) = [each for each in stored(database) if each.url == OPEN_NOTICE]
    (saved,) = database.write(ingest, [replace(notice, text=f"{notice.text}\n报名费请转账至个人账户", html=None)])
    assert (saved.outcome, public()) == ("changed", before)
    assert database.read(changes_of, saved.race_id).passages[-1].added[-1] == "报名费请转账至个人账户"
    database.write(review.set_status, "editor", "publish", [saved.race_id])
    assert "个人账户" in str(public())


def test_the_killed_crawl_is_finished_and_later_ones_invent_nothing(database, racecrawl, site):
    racecrawl.env["http_proxy"] = site.origin
    for url, (content_type, body) in RELEASED["pages"].items():
        site.add(url, bytes.fromhex(body), content_type=content_type)
    every_notice = sorted(url for url in RELEASED["pages"] if "/info/" in url)
    decisions = "SELECT status FROM race ORDER BY id"
    decided = column(database, decisions)

    def notices_fetched(*arguments):
        site.hits.clear()
        result = racecrawl("crawl", "race", *arguments, *IMPATIENT)
        assert column(database, "SELECT count(*) FROM runs WHERE id > 3 AND ended_at IS NULL") == [0], result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        return sorted(url for url in site.log if "/info/" in url)

    assert notices_fetched() == sorted(RELEASED["pending"])
    assert column(database, "SELECT round_id FROM runs WHERE id > 2") == [3, 3]
    assert sorted(column(database, "SELECT url FROM notices")) == every_notice
    assert notices_fetched() == [OPEN_NOTICE]
    assert notices_fetched("-a", "revisit=all") == every_notice

    assert column(database, "SELECT count(*) FROM revisions") == [1]
    assert column(database, decisions) == decided + ["new"] * len(RELEASED["pending"])
    assert column(database, "SELECT title FROM race WHERE is_changed") == ["校园机器人大赛 🤖"]


def test_released_contests_are_found_as_students_type(database):
    client = create_app(Site(database, load_lexicon())).test_client()
    for query in ("校园机器人比赛", "robots"):
        assert [each["title"] for each in client.get(f"/api/contests?q={query}").json["items"]] == ["校园机器人大赛 🤖"]
