"""The first run, and runs that cannot work."""

import contextlib
import os
import pty

import pytest

from racecrawl import sample
from tests.support.cli import IMPATIENT
from tests.support.pages import add_board


def test_the_sample_runs_until_there_are_real_sources(racecrawl, site):
    assert "sample site" in racecrawl.crawl().stderr
    contests = racecrawl.contests()
    assert len(contests) > 5
    assert all(each["deadline"] or each["flags"] == ["poster"] for each in contests)
    racecrawl.crawl()
    assert racecrawl.contests() == contests

    racecrawl.crawl(add_board(site, 2))
    assert not [url for url in racecrawl.notices() if sample.HOST in url]
    assert len(racecrawl.contests()) == 2


def test_a_configured_database_never_gets_the_sample(racecrawl):
    racecrawl.use_database("sqlite:///mine.db")
    assert "No source is given or remembered" in racecrawl.refused("crawl", "race")


def test_a_terminal_shows_a_summary_and_the_new_contests(racecrawl, site):
    reader, terminal = pty.openpty()
    arguments = ["crawl", "race", "-a", f"seeds={add_board(site, 2)}", *IMPATIENT]
    process = racecrawl.start(*arguments, stderr=terminal, env={"TERM": "xterm", "COLUMNS": "120"})
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError), os.fdopen(reader, "rb", buffering=0) as screen:
        while chunk := screen.read(4096):
            shown += chunk
    assert process.wait() == 0
    assert "2031-05-20" in shown.decode()
    assert "第2届程序设计大赛" in shown.decode()
    assert b"INFO" not in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "There is no spider named 'nothing'"),
        (["race", "-a", "seeds=missing.txt"], "There is no seed file missing.txt"),
        (["race", "-a", "seeds=ftp://example.org/"], "None of the seeds"),
        (["race", "-a", "follow=("], "is not a regular expression"),
        (["race", "-s", "RACECRAWL_DATABASE_URL=postgresql://host/name"], "must name SQLite, MySQL or MariaDB"),
    ],
)
def test_mistakes_get_a_message(racecrawl, arguments, message):
    assert message in racecrawl.refused("crawl", *arguments)


def test_one_broken_source_does_not_fail_the_run_but_all_do(racecrawl, site):
    broken = site.url("/gone/")
    assert "HTTP 404" in racecrawl.refused("crawl", "race", "-a", f"seeds={broken}", *IMPATIENT)
    assert f"Source {broken} failed" in racecrawl.crawl(f"{broken},{add_board(site, 2)}").stderr


def test_a_feed_that_nothing_will_write_is_warned_of(racecrawl, site):
    off = 'EXTENSIONS_BASE={"scrapy.extensions.corestats.CoreStats": 0}'
    result = racecrawl.ok("crawl", "race", "-a", f"seeds={add_board(site, 2)}", "-o", "a.json", "-s", off, *IMPATIENT)
    assert "The FeedExporter extension is not enabled" in result.stderr
