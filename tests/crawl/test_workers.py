import os
import subprocess
import time

import psutil
import pytest

from racecrawl.crawl.workers.pool import Pool, WorkerError
from tests.support.cli import IMPATIENT
from tests.support.pages import add_board
from tests.support.waiting import wait_for

WITH_WORKERS = ["-s", "RACECRAWL_WORKERS=2"]


@pytest.fixture
def pool():
    pool = Pool(2)
    yield pool
    pool.close()


def test_a_call_that_kills_its_worker_or_raises_costs_only_itself(pool):
    calls = [pool.submit(*call) for call in [(abs, -1), (os._exit, 3), (int, "x"), (abs, -2)]]
    assert [calls[0].result(), calls[3].result()] == [1, 2]
    assert "killed" in str(calls[1].exception())
    assert "ValueError" in str(calls[2].exception())


def test_a_call_that_hangs_is_ended(pool):
    hanging = pool.submit(time.sleep, 600)
    assert pool.submit(abs, -1).result() == 1
    pool.end_overdue(0)
    with pytest.raises(WorkerError, match="longer than"):
        hanging.result()
    assert pool.submit(abs, -2).result() == 2


def test_workers_read_the_same_notices_and_a_small_crawl_starts_none(racecrawl, site, tmp_path):
    def notices():
        return {url: {**each, "updated_at": None} for url, each in racecrawl.notices().items()}

    seed = add_board(site, 12)
    assert "racecrawl/workers/calls" not in racecrawl.crawl(seed).stderr
    alone = notices()
    racecrawl.use_database(f"sqlite:///{tmp_path}/other.db")
    assert "'racecrawl/workers/calls': 14" in racecrawl.crawl(seed, *WITH_WORKERS).stderr  # one for each page
    assert notices() == alone


def start_with_workers(racecrawl, site, *options):
    seed = add_board(site, 60, delay=0.05)
    arguments = ["crawl", "race", "-a", f"seeds={seed}", "-L", "WARNING", "-s", "RACECRAWL_WORKERS=1", *IMPATIENT]
    crawl = racecrawl.start(*arguments, *options, stdout=subprocess.DEVNULL)
    wait_for(lambda: len(site.hits) > 15)
    return crawl


def child_of(crawl, module):
    def find():
        return [each for each in psutil.Process(crawl.pid).children() if f"workers.{module} " in str(each.cmdline())]

    [child] = wait_for(find)
    return child


@pytest.mark.slow
def test_a_page_that_hangs_its_worker_is_named_and_fetched_by_the_next_run(racecrawl, site):
    crawl = start_with_workers(racecrawl, site, "-s", "RACECRAWL_PAGE_TIMEOUT=15")
    child_of(crawl, "pages").suspend()  # as a page that hangs would
    log = crawl.communicate(timeout=120)[1]
    failed, partial = (line for line in log.splitlines() if "took longer than RACECRAWL_PAGE_TIMEOUT" in line)
    assert "WARNING: Failed http" in failed and "1 of its notices could not be read" in partial
    assert "Traceback" not in log
    assert 0 < len(racecrawl.notices()) < 60
    racecrawl.crawl()
    assert len(racecrawl.notices()) == 60


def test_even_stuck_children_die_with_their_parent(racecrawl, site):
    def is_dead(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    crawl = start_with_workers(racecrawl, site)
    children = [child_of(crawl, "pages"), child_of(crawl, "writing")]
    for child in children:
        child.suspend()
    crawl.kill()
    assert wait_for(lambda: all(map(is_dead, children)), 30)


def test_a_crawl_whose_writing_process_dies_fails_and_the_next_carries_on(racecrawl, site):
    crawl = start_with_workers(racecrawl, site)
    child_of(crawl, "writing").kill()
    log = crawl.communicate(timeout=120)[1]
    assert crawl.returncode == 1
    assert "the process that writes has died" in log and "Traceback" not in log
    racecrawl.crawl()
    assert len(racecrawl.notices()) == 60
