"""Runs a crawl in a folder of its own, and watches all its processes."""

import os
import re
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

IMPOLITE = ["-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=False"]
RACECRAWL = ["racecrawl", "crawl", "race"]
_NOT_INHERITED = re.compile(r"^RACECRAWL_|^SCRAPY|_proxy$|DONTWRITEBYTECODE", re.IGNORECASE)


@dataclass
class Measure:
    began: float  # as time.time()
    seconds: float
    cpu_seconds: float
    peak_megabytes: float  # the resident sets of all its processes together
    stored: int


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _megabytes(process: psutil.Process) -> float:
    with suppress(psutil.Error):
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]) / 1e6
    return 0


def measure(command: list[str], seeds: Iterable[str], stop: Callable[[], bool] = lambda: False) -> Measure:
    """`command` begins with the module to run. The crawl is killed once `stop` is true."""
    environment = {name: value for name, value in os.environ.items() if not _NOT_INHERITED.search(name)}
    environment |= {"RACECRAWL_OFFSITE": "0", "TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS": ""}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "seeds.txt").write_text("\n".join(seeds))
        command = [sys.executable, "-m", *command, "-a", "seeds=seeds.txt", "-L", "INFO", "--logfile", "log"]
        began, cpu_before, peak = time.time(), _cpu_of_children(), 0.0
        process = psutil.Popen(command, cwd=folder, env=environment)
        while process.poll() is None and not stop():
            peak = max(peak, _megabytes(process))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(0.25)
        seconds = time.time() - began
        if process.poll() is None:
            process.kill()
            process.wait()
        elif process.returncode:
            sys.exit(f"The crawl failed:\n{Path(folder, 'log').read_text()[-3000:]}")
        stored = 0
        for path in Path(folder).rglob("*.db"):
            with closing(sqlite3.connect(path)) as database:
                stored = database.execute("SELECT count(*) FROM notices WHERE url LIKE '%/article/%'").fetchone()[0]
        return Measure(began, seconds, _cpu_of_children() - cpu_before, peak, stored)
