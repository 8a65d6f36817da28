import asyncio
import os
import pickle
import re
import threading
from contextlib import contextmanager
from functools import partial

import psutil
import pytest

from racecrawl.catalog.ingest import ingest
from racecrawl.crawl.workers.writing import WritingChild
from racecrawl.extract.lexicon import Lexicon, load_lexicon
from racecrawl.items import Notice
from racecrawl.store import sources, tables
from racecrawl.store.database import Database, StoreError
from racecrawl.store.images import save_images
from racecrawl.store.runs import begin_run, find_run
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


async def writing_process(writer):
    """The id of the process that writes a batch now, which a run records."""
    begun = await writer.call(partial(begin_run, spider="race", is_paused=False), "command")
    return int(re.search(r"\d+$", (await writer.call(find_run, begun.id)).process)[0])


class OwnNotice(Notice):
    def __reduce__(self):
        return int, ("this pickles, but does not load",)


def test_a_helper_writes_what_it_can_and_this_process_the_rest_in_order(database):
    seen = []

    def look(connection, values):
        seen.append(len(sources.saved_directives(connection, "race")))

    async def scenario(writer):
        writer.helper = WritingChild()
        helper = await writing_process(writer)
        for host in "ab":
            await writer.submit(sources.remember_directives, ("race", f"http://{host}.example/"))
            await writer.submit(look, None)
        assert await writer.call(lambda _: os.getpid()) == os.getpid() != helper
        await writer.submit(ingest, OwnNotice("https://a.example/own", kind="other", title="own"))
        with one_batch(writer):
            futures = [writer.submit(ingest, each) for each in (notice(1), notice(2, kind=None), notice(3))]
        first, refused, _ = await asyncio.gather(*futures, return_exceptions=True)
        assert (first.outcome, first.notice.revision, type(refused)) == ("new", 1, StoreError)
        assert await writing_process(writer) == helper
        return helper

    helper, errors = run(database, scenario)
    assert (seen, len(errors)) == ([1, 2], 1)
    assert [each.title for each in stored(database)] == ["own", "大赛 1", "大赛 3"]
    assert not psutil.pid_exists(helper)


def test_an_outage_that_the_helper_meets_stops_the_writer(own_mysql_server):
    async def scenario(writer):
        writer.helper = WritingChild()
        assert await writing_process(writer) != os.getpid()
        own_mysql_server.stop()
        with pytest.raises(StoreError, match="Cannot write to the database mysql"):
            await writer.submit(ingest, notice())
        assert writer.is_down

    with Database(own_mysql_server.new_url()) as database:
        run(database, scenario)


def test_a_loaded_lexicon_crosses_to_the_helper_by_reference(tmp_path):
    lexicon = load_lexicon(str(tmp_path))
    assert pickle.loads(pickle.dumps(lexicon)) is lexicon
    assert pickle.loads(pickle.dumps(Lexicon({"own": {"words": ["a"]}}))).section("own") == {"words": ["a"]}
