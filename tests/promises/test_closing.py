"""A released database learns the minute at which each contest closes."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from sqlalchemy import select

from racecrawl.catalog.closing import closing_columns
from racecrawl.catalog.contests import to_contest
from racecrawl.store.address import parse_url
from racecrawl.store.browse import Filters, find_contests
from racecrawl.store.database import Database
from racecrawl.store.tables import race
from tests.promises.test_data import _copy_to_mysql, _restore

NINE = {"deadline": "2031-05-20", "deadline_time": "09:00"}
LEVELS = [
    {"level": "campus", "date": "2031-05-10", "time": None},
    {"level": "national", "date": "2031-05-20", "time": "17:00"},
]
# By id: the title, what was crawled, what the editor set, and the closing day that 0.1.0 stored.
CONTESTS = {
    101: ("围棋赛", NINE, {}, "2031-05-20"),
    102: ("象棋赛", NINE, {"deadline_time": "18:00"}, "2031-05-20"),
    103: ("桥牌赛", NINE | {"deadline": "2031-05-19"}, {"deadline": "2031-05-20"}, "2031-05-20"),
    104: ("桥梁设计大赛", {"deadline": "2031-05-10", "deadlines": LEVELS}, {}, "2031-05-20"),
    105: ("2017“唱响电大”校园歌手大赛", {}, {}, "2031-06-30"),
    106: ("校园歌手大赛", {}, {}, "2031-06-30"),
}


def test_released_contests_close_at_their_minute(database_url):
    url = parse_url(database_url)
    if is_sqlite := url.drivername == "sqlite":
        Path(url.database).parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(url.database if is_sqlite else ":memory:")) as old:
        _restore(old)
        for race_id, (title, crawled, edits, closes_on) in CONTESTS.items():
            old.execute(
                "INSERT INTO race (id, status, is_changed, is_curated, title, deadline, closes_on, crawled, edits,"
                " created_at, updated_at) VALUES (?, 'published', 0, 1, ?, ?, ?, ?, ?, ?, ?)",
                [race_id, title, (crawled | edits).get("deadline"), closes_on]
                + [json.dumps(each) for each in (crawled | {"title": title}, edits)]
                + ["2031-05-01 00:00:00.000000"] * 2,
            )
        old.commit()
        if not is_sqlite:
            _copy_to_mysql(old, url)

    with Database(database_url) as database:
        for hour, expected in [(9, [101, 102, 103, 104, 106]), (10, [102, 103, 104, 106]), (19, [103, 106])]:
            filters = Filters.at(datetime(2031, 5, 20, hour, tzinfo=ZoneInfo("Asia/Shanghai")), state="open")
            assert [each for each in database.read(find_contests, filters, "id") if each in CONTESTS] == expected
        for row in database.read(lambda connection: connection.execute(select(race)).all()):
            if row.status != "merged":
                columns = closing_columns(to_contest(row))
                assert {name: getattr(row, name) for name in columns} == columns, row.title
