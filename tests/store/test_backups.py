import shutil
import sqlite3
from contextlib import closing
from datetime import date
from types import SimpleNamespace

import pytest

from racecrawl.items import InputError
from racecrawl.store.backups import backups_of
from racecrawl.store.database import Database
from racecrawl.store.values import get_value, set_value

DAY = date(2031, 5, 8)


@pytest.fixture
def database(new_database, tmp_path):
    with new_database(f"sqlite:///{tmp_path}/竞赛 data's/racecrawl.db") as database:
        yield database


def test_a_backup_is_restored_as_the_settings_page_says(database, tmp_path):
    database.write(set_value, "word", "备份前")
    backups = backups_of(database, {})
    with closing(sqlite3.connect(backups.original)) as crawl:
        crawl.execute("UPDATE keepsakes SET value = '\"uncommitted\"'")
        backup = backups.make(DAY)
    database.write(set_value, "word", "备份后")
    database.close()
    backups.original.write_bytes(b"a broken disk")

    for path in backups.original.parent.glob("racecrawl.db*"):
        if path.is_file():
            shutil.move(path, tmp_path)
    shutil.copy(backup, backups.original)
    with Database(database.url) as restored:
        assert restored.read(get_value, "word") == "备份前"
        restored.write(set_value, "word", "恢复后")
        assert restored.read(lambda connection: connection.exec_driver_sql("PRAGMA integrity_check").scalar()) == "ok"


def test_one_is_kept_for_each_of_the_last_days_and_other_files_stay(database, tmp_path):
    backups = backups_of(database, {"RACECRAWL_BACKUPS": "2", "RACECRAWL_BACKUP_DIR": tmp_path / "usb"})
    backups.folder.mkdir()
    for name in ("racecrawl-2020-01-01 (mine).db", "other-2020-01-01.db", "racecrawl.unfinished"):
        (backups.folder / name).write_text("x")
    for day in (1, 2, 3, 3):
        backups.make(DAY.replace(day=day))
    assert {path.name for path in backups.folder.iterdir()} == {
        "racecrawl-2020-01-01 (mine).db",
        "other-2020-01-01.db",
        "racecrawl-2031-05-02.db",
        "racecrawl-2031-05-03.db",
    }
    assert backups.make(DAY.replace(year=2030)).exists()  # the clock was set back


def test_a_backup_that_fails_says_why_and_costs_no_older_one(database, tmp_path, monkeypatch):
    backups = backups_of(database, {"RACECRAWL_BACKUPS": 1})
    first = backups.make(DAY)
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(InputError, match="too full"):
        backups.make(DAY.replace(day=9))
    assert list(backups.folder.iterdir()) == [first]
    with pytest.raises(InputError, match="No backup could be made in"):
        backups_of(database, {"RACECRAWL_BACKUP_DIR": first / "folder"}).make(DAY)
    with pytest.raises(InputError, match="RACECRAWL_BACKUPS=-1"):
        backups_of(database, {"RACECRAWL_BACKUPS": "-1"})
    assert backups_of(database, {"RACECRAWL_BACKUPS": "0"}) is None
