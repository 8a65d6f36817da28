"""Large rows, and years of runs."""

from datetime import timedelta

from racecrawl.catalog.ingest import ingest
from racecrawl.store import tables
from racecrawl.store.actions import batch_rows, recent_actions, record_action
from racecrawl.store.exchange import members_before
from racecrawl.store.revisions import load_revisions
from racecrawl.store.runs import recent_runs, save_summary
from racecrawl.store.skips import Skip, find_skip, save_skips
from racecrawl.store.sql import utc_now
from tests.store.rows import count, notice

LARGE = "获奖名单" * 100_000


def test_large_revisions_can_be_sorted(database):
    for day in (1, 2, 3):
        (saved,) = database.write(ingest, [notice(text=f"{day}号", html=LARGE)])
    database.write(lambda connection: connection.execute(tables.notices.update().values(created_at=days_ago(2))))
    assert database.read(members_before, [saved.race_id], days_ago(1))[saved.race_id][saved.id].text == "1号"
    assert [each.text for each in database.read(load_revisions, saved.id)] == ["1号", "2号"]


def test_large_actions_can_be_sorted(database):
    database.write(record_action, "editor", "edit", *[{"subject": "other"}] * 500)
    if database.engine.name == "mysql":  # which reads a table that it takes for small in order, and sorts nothing
        database.write(lambda connection: connection.exec_driver_sql("ANALYZE TABLE actions").all())
    entries = [{"subject": str(number), "race_id": 1, "before": {"text": LARGE}} for number in range(3)]
    batches = [database.write(record_action, "editor", "edit", entry) for entry in entries]
    assert [row.subject for row in database.read(batch_rows, *batches)] == ["0", "1", "2"]
    assert [row.subject for row in database.read(recent_actions, race_id=1)] == ["2", "1", "0"]


def days_ago(days):
    return utc_now() - timedelta(days=days)


def add_run(connection, age, *skipped):
    run = {"spider": "race", "command_key": "", "process": "", "is_paused": False}
    run |= {"started_at": days_ago(age), "heartbeat_at": days_ago(age)}
    run_id = connection.execute(tables.runs.insert(), run).lastrowid
    save_skips(connection, [Skip(url, "suffix", ".zip", None) for url in skipped], run_id)
    return run_id


def test_runs_and_their_skips_are_kept_for_a_year(database):
    once, again = "http://example.edu/1.zip", "http://example.edu/2.zip"
    database.write(add_run, 366, once, again)
    kept, latest = database.write(add_run, 364, again), database.write(add_run, 0)
    database.write(save_summary, [(latest, {})])
    assert [row.id for row in database.read(recent_runs, 9)] == [latest, kept]
    assert (count(database, tables.skips), database.read(find_skip, again).run_id) == (1, kept)
