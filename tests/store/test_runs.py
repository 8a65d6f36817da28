import threading
from concurrent.futures import ThreadPoolExecutor

from racecrawl.store.database import Database
from racecrawl.store.runs import begin_locked_run, live_runs
from racecrawl.store.values import get_value, set_value


def test_crawls_that_begin_at_the_same_moment_are_runs_of_their_own(database):
    together = threading.Barrier(4)

    def begin(_):
        together.wait()
        return database.write(begin_locked_run, "command", spider="race", is_paused=False)

    with ThreadPoolExecutor(4) as threads:
        runs, locks = zip(*threads.map(begin, range(4)), strict=True)
    assert len({run.round_id for run in runs}) == 4
    assert len(database.read(live_runs)) == 4
    for lock in locks:
        lock.discard()


def test_a_write_that_waited_too_long_for_a_row_is_tried_again(mysql_url):
    tries = []

    def impatient(connection):
        tries.append(connection)
        if len(tries) == 2:
            other.commit()
        connection.exec_driver_sql("SET SESSION innodb_lock_wait_timeout = 1")
        set_value(connection, "name", "second")

    with Database(mysql_url) as database, database.engine.connect() as other:
        set_value(other, "name", "first")
        database.write(impatient)
        assert (len(tries), database.read(get_value, "name")) == (2, "second")
