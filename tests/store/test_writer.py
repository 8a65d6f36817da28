import asyncio
import threading
from contextlib import contextmanager

import pytest

from racecrawl.catalog.ingest import ingest
from racecrawl.store import sources, tables
from racecrawl.store.database import Database, StoreError
from racecrawl.store.images import save_images
from racecrawl.store.writer import Writer
from tests.store.rows import count, image, notice, stored


def run(database, scenario):
    """What `scenario(writer)` returned, and the errors that the writer reported."""
    errors = []

    async def main():
        writer = Writer(database, errors.append)
        try:
            return await scenario(writer)
        finally:
            await writer.close()

    return asyncio.run(main()), errors


@contextmanager
def one_batch(writer):
    """Keeps the writer busy, so that all work submitted meanwhile waits together."""
    busy, done = threading.Event(), threading.Event()

    def hold(connection, values):
        busy.set()
        done.wait()

    writer.send(hold, None)
    busy.wait()
    yield
    done.set()


def test_waiting_work_is_one_batch_and_each_gets_its_result(database):
    batches = []

    def double(connection, values):
        batches.append(values)
        return [2 * each for each in values]

    async def scenario(writer):
        with one_batch(writer):
            futures = [writer.submit(double, n) for n in range(3)]
        return await asyncio.gather(*futures)

    assert run(database, scenario) == ([0, 2, 4], [])
    assert batches == [[0, 1, 2]]


def test_a_call_sees_exactly_what_was_sent_before_it(database):
    async def scenario(writer):
        calls = []
        with one_batch(writer):
            for host in "ab":
                calls.append(asyncio.create_task(writer.call(sources.saved_directives, "race")))
                await asyncio.sleep(0)
                writer.send(sources.remember_directives, ("race", f"http://{host}.example/"))
        return await asyncio.gather(*calls)

    assert run(database, scenario) == ([[], ["http://a.example/"]], [])


def test_closing_commits_what_waits(database):
    async def scenario(writer):
        for n in range(1100):
            writer.send(ingest, notice(n, kind="other"))

    run(database, scenario)
    assert count(database, tables.notices) == 1100


@pytest.mark.parametrize("fault", [{"kind": None}, {"text": "\ud83c"}, {"text": "x" * 20_000_000}], ids=range(3))
def test_a_refused_notice_does_not_cost_the_others(database, fault):
    async def scenario(writer):
        with one_batch(writer):
            futures = [writer.submit(ingest, each) for each in (notice(1), notice(2, **fault), notice(3))]
        return await asyncio.gather(*futures, return_exceptions=True)

    results, errors = run(database, scenario)
    assert isinstance(results[1], StoreError)
    assert len(errors) == 1
    assert [each.title for each in stored(database)] == ["大赛 1", "大赛 3"]


def test_a_picture_too_large_for_the_server_does_not_stop_the_writer(mysql_server, mysql_url):
    [(packet,)] = mysql_server.execute("SELECT @@max_allowed_packet")

    async def scenario(writer):
        with pytest.raises(StoreError):
            await writer.submit(save_images, ("https://a.example/1", image(b"x" * (packet + 1))))
        await writer.submit(ingest, notice())

    with Database(mysql_url) as database:
        run(database, scenario)
        assert (count(database, tables.images), count(database, tables.notices)) == (0, 1)


def test_an_idle_restart_is_survived_but_nothing_commits_after_a_failed_write(own_mysql_server):
    server = own_mysql_server

    async def scenario(writer):
        await writer.submit(ingest, notice(1))
        server.stop()
        server.start()
        await writer.submit(ingest, notice(2))
        server.stop()
        with pytest.raises(StoreError, match="Cannot write to the database"):
            await writer.submit(ingest, notice(3))
        server.start()
        with pytest.raises(StoreError):
            await writer.submit(ingest, notice(4))
        assert writer.is_down

    with Database(server.new_url()) as database:
        run(database, scenario)
        assert [each.title for each in stored(database)] == ["大赛 1", "大赛 2"]
