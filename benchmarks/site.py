"""Times the site and the queue over HTTP, on a large invented catalogue, on SQLite and on a throwaway MariaDB.

python benchmarks/site.py [--notices 100000] [--contests 20000] [--requests 60] [sqlite] [mysql]
"""

import argparse
import os
import random
import re
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from racecrawl.catalog.contests import refresh
from racecrawl.catalog.editing.fields import LEVEL_LABELS
from racecrawl.catalog.matching.series import shipped_series
from racecrawl.catalog.series.editing import edit_series
from racecrawl.extract.facts.category import category_labels
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.operations.users import add_user, hash_password
from racecrawl.store.database import Database
from racecrawl.store.sql import key_of, utc_now
from racecrawl.store.tables import notices, race

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.support.mysql import MysqlServer, find_server

TARGET_MS = 200
BATCH = 500
MEDIAN_LETTERS = 1300  # of a notice; lengths are log-normal, and one in twenty is over 4,000
COMMON, SOME, RARE, ABSENT = "报名", "赛艇", "围棋", "冰壶"
GRADE, YEARS = "A类", 3
SUBJECTS = ["程序设计", "数学建模", "机器人", "摄影", "英语演讲", "创业", "广告", "微电影", "书法", "Coding"]
# Name, path, parameters, and whether it should list anything.
CASES = [
    ("list", "/", {}, True),
    ("list, filtered", "/", {"category": "arts", "state": "open"}, True),
    ("list, page 200", "/", {"page": 200}, True),
    ("search, common word", "/", {"q": COMMON}, True),
    ("search, word in 1 of 20", "/", {"q": SOME}, True),
    ("search, rare word", "/", {"q": RARE}, True),
    ("search, absent word", "/", {"q": ABSENT}, False),
    ("search, two words", "/", {"q": f"{COMMON} {SOME}"}, True),
    ("search, phrase", "/", {"q": "有哪些编程比赛"}, True),
    ("search, English", "/", {"q": "programming contests"}, True),
    ("search, short name", "/", {"q": "电赛"}, True),
    ("search, category", "/", {"q": "科技创新"}, True),
    ("search, suggestions", "/", {"q": f"{ABSENT}编程比赛"}, False),
    ("list, by grade", "/", {"grade": GRADE}, True),
    ("list, by series", "/", {"series": 1}, True),
    ("all series", "/series", {}, True),
    ("expected series", "/series", {"expected": 1}, True),
    ("one series", "/series/1", {}, True),
    ("calendar", "/calendar", {}, True),
    ("API", "/api/contests", {}, True),
    ("queue", "/admin", {}, True),
    ("queue, search", "/admin", {"q": COMMON}, True),
    ("desk, series", "/admin/series", {}, True),
]
LISTED = re.compile(r'href="(?:/admin)?/(?:contests|series)/\d|"page_url"')


class Inventor:
    """Text of Chinese characters in a skewed distribution, so that a search meets near misses as in real text."""

    def __init__(self) -> None:
        self.random = random.Random(1)
        letters = [chr(code) for code in self.random.sample(range(0x4E00, 0x9FA5), 2500)]
        letters = [*"的，赛。参学", *(each for each in letters if each not in SOME + RARE + ABSENT)]
        weights = list(accumulate(1 / (rank + 10) for rank in range(len(letters))))
        self.prose = "".join(self.random.choices(letters, cum_weights=weights, k=1_000_000))
        self.categories = list(category_labels(load_lexicon()))
        self.listed = [each.name for each in shipped_series().series.values()]
        self.names: dict[int, str] = {}

    def text(self, length: int) -> str:
        start = self.random.randrange(len(self.prose) - length)
        return self.prose[start : start + length]

    def name(self, slot: int) -> str:
        """Of the contest at that place in its year. One in ten is of a series that ships, and four more recur."""
        if slot % 10 == 0:
            return self.listed[slot // 10 % len(self.listed)]
        fresh = f"全国{self.text(8).replace('，', '').replace('。', '')}{self.random.choice(SUBJECTS)}大赛"
        return self.names.setdefault(slot, fresh) if slot % 10 < 5 else fresh

    def notice(self, number: int, race_id: int | None, age: int, slot: int) -> dict[str, object]:
        length = min(int(MEDIAN_LETTERS * self.random.lognormvariate(0, 0.7)), 20_000)
        lines = [self.text(100) for _ in range(length // 100 + 1)]
        lines[min(2, len(lines) - 1)] += COMMON + SOME * (number % 20 == 1) + RARE * (number % 4000 == 1)
        published = date.today() - timedelta(days=age)
        url = f"https://site{number % 200}.example.edu/info/{number}.htm"
        details = {
            "organizers": [self.text(12), self.text(9)],
            "level": self.random.choice([None, *LEVEL_LABELS]),
            "deadline_evidence": lines[-1][:40],
            "eligibility": self.text(40),
            "attachments": [{"name": self.text(12), "url": f"{url}.docx"}],
        }
        return {
            "id": number,
            "url_key": key_of(url),
            "url": url,
            "race_id": race_id,
            "details": details,
            "kind": "contest" if race_id else "other",
            "title": f"关于举办{published.year}年{self.name(slot)}的通知",
            "text": "\n".join(lines),
            "html": "".join(f"<p>{line}</p>" for line in lines),
            "published": published,
            "deadline": published + timedelta(days=self.random.randint(5, 90)) if number % 7 else None,
            "category": self.random.choice(self.categories),
            "digest": key_of(url),
            "revision": 1,
            **dict.fromkeys(("created_at", "updated_at"), utc_now()),
        }


def fill(database: Database, notice_count: int, contest_count: int) -> None:
    """Three years of contests, nine in ten of them published and a quarter with a second notice."""
    inventor, now = Inventor(), utc_now()
    blank = {"crawled": {}, "edits": {}, "created_at": now, "updated_at": now, "closes_on": now.date()}
    for first in range(1, notice_count + 1, BATCH):
        rows = []
        for number in range(first, min(first + BATCH, notice_count + 1)):
            place = (number - 1) % contest_count
            race_id = place + 1 if number <= contest_count * 1.25 else None
            age = 365 * YEARS * (contest_count - place) // contest_count
            rows.append(inventor.notice(number, race_id, age, slot=place % (contest_count // YEARS)))
        database.write(lambda connection, rows=rows: connection.execute(notices.insert(), rows))
    for series_id in range(1, 41):
        database.write(edit_series, "benchmark", series_id, {"grade": GRADE if series_id <= 20 else "B类"})
    for first in range(1, contest_count + 1, BATCH):
        ids = range(first, min(first + BATCH, contest_count + 1))
        rows = [{**blank, "id": each, "anchor_id": each, "status": "published", "published_at": now} for each in ids]
        for row in inventor.random.sample(rows, len(rows) // 10):
            row |= {"status": "new", "published_at": None}
        database.write(lambda connection, rows=rows: connection.execute(race.insert(), rows))
        database.write(refresh, list(ids))


@contextmanager
def serving(database_url: str):
    command = [sys.executable, "-m", "racecrawl", "serve", "--port", "0"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RACECRAWL_")}
    environment["RACECRAWL_DATABASE_URL"] = database_url
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


def measure(database: Database, database_url: str, requests: int) -> bool:
    name, password = secrets.token_hex(8), secrets.token_hex(16)
    database.write(add_user, name, hash_password(password), "benchmark")
    browser, times = build_opener(ProxyHandler({}), HTTPCookieProcessor()), defaultdict(list)

    def fetch(url: str, form: bytes | None = None) -> str:
        with browser.open(url, form) as response:
            return response.read().decode()

    with serving(database_url) as site:
        token = re.search(r'name="csrf_token" value="([^"]+)"', fetch(f"{site}/admin/login"))[1]
        form = {"name": name, "password": password, "csrf_token": token}
        fetch(f"{site}/admin/login", urlencode(form).encode())
        # The pages take turns, so that a busy moment of the machine falls on all of them.
        for case, path, parameters, lists_some in CASES * requests:
            start = time.perf_counter()
            page = fetch(f"{site}{path}?{urlencode(parameters)}")
            times[case].append(1000 * (time.perf_counter() - start))
            if bool(LISTED.search(page)) != lists_some:
                sys.exit(f"{case}: the page does not list what it should")
    slow = {case: statistics.quantiles(each, n=20, method="inclusive")[-1] for case, each in times.items()}
    for case, each in times.items():
        print(f"  {case:24} median {statistics.median(each):4.0f} ms  95th percentile {slow[case]:4.0f} ms")
    if hasattr(os, "getloadavg"):
        print(f"  load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores", flush=True)
    return max(slow.values()) <= TARGET_MS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("databases", nargs="*", default=["sqlite", "mysql"], help="sqlite, mysql or both")
    parser.add_argument("--notices", type=int, default=100_000)
    parser.add_argument("--contests", type=int, default=20_000)
    parser.add_argument("--requests", type=int, default=60, help="for each page")
    options, results = parser.parse_args(), []
    if not set(options.databases) <= {"sqlite", "mysql"}:
        parser.error("a database is sqlite or mysql")
    for kind in options.databases:
        with ExitStack() as stack:
            if kind == "sqlite":
                url = f"sqlite:///{stack.enter_context(tempfile.TemporaryDirectory())}/site.db"
            else:
                url = stack.enter_context(MysqlServer(find_server() or sys.exit("Install MariaDB first."))).new_url()
            database = stack.enter_context(Database(url))
            print(f"{kind}: {options.notices} notices, {options.contests} contests", flush=True)
            fill(database, options.notices, options.contests)
            results.append(measure(database, url, options.requests))
    if not all(results):
        sys.exit(f"A page took more than {TARGET_MS} ms at the 95th percentile.")


if __name__ == "__main__":
    main()
