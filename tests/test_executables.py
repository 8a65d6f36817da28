"""The installed programs. Other tests fork their commands, with all modules imported and with one hash seed."""

import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.support.cli import IMPATIENT
from tests.support.pages import add_board, article, contest_title
from tests.support.processes import ROOT, python


@pytest.fixture
def run(racecrawl):
    def run(program, *arguments):
        command = [Path(sysconfig.get_path("scripts"), program), *arguments]
        result = subprocess.run(command, cwd=racecrawl.folder, env=racecrawl.env, capture_output=True, encoding="utf-8")
        assert result.returncode == 0 and "Traceback" not in result.stderr, result.stderr

    return run


def test_racecrawl_and_scrapy_read_a_site_alike(racecrawl, run, site):
    run("racecrawl", "crawl", "race", "-a", f"seeds={add_board(site, 2)}", *IMPATIENT)
    shutil.copy(ROOT / "scrapy.cfg", racecrawl.folder)
    run("scrapy", "crawl", "race", "-a", "revisit=all", *IMPATIENT)
    assert site.log.count("/info/1.htm") == 2
    assert [each["revision"] for each in racecrawl.notices().values()] == [1, 1]


@pytest.mark.slow
def test_each_command_imports_what_it_needs(racecrawl, run, site):
    seed = add_board(site, 2)
    racecrawl.crawl(seed)
    (racecrawl.folder / "page.html").write_text(article(contest_title(1)), encoding="utf-8")
    url = site.url("/info/1.htm")
    exchanging = ["export -o contests.xlsx", "import contests.xlsx", "digest", "copy sqlite:///copy.db"]
    reading = [
        "extract page.html",
        "reextract",
        "evaluate",
        "train --drop",
        "sources list",
        "users list",
        "status",
        "report",
    ]
    for command in [*exchanging, *reading, f"why {url}", f"history {url}"]:
        run("racecrawl", *command.split())


def test_a_command_runs_the_checkout_that_is_first_on_its_path(racecrawl, tmp_path):
    (tmp_path / "other/racecrawl").mkdir(parents=True)
    (tmp_path / "other/racecrawl/__init__.py").touch()
    for checkout in (ROOT, tmp_path / "other"):
        env = racecrawl.env | {"PYTHONPATH": str(checkout)}
        process = python(
            "-c", "import racecrawl; print(racecrawl.__file__)", env=env, stdout=subprocess.PIPE, cwd=tmp_path
        )
        assert process.communicate()[0].decode().strip() == str(checkout / "racecrawl/__init__.py")


def test_the_site_loads_no_scrapy(run):
    """The import contracts do not see what a package's __init__ brings with it."""
    run("python", "-c", "import sys, racecrawl.web.server; assert 'scrapy' not in sys.modules")
