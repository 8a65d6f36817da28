"""Makes database.json.xz: a database, the pages that it came from, and what the commands printed of it.

Run it with a checkout of the release first on the path, so that only the release's code writes:

    PYTHONPATH=RELEASE python tests/promises/make_database.py

The made-up hosts are served by a proxy on loopback, so no stored URL holds a port.
"""

import json
import lzma
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.editing import review
from racecrawl.catalog.editing.users import add_user, hash_password
from racecrawl.store.database import Database
from racecrawl.store.sql import utc_now
from tests.support.cli import IMPATIENT, Racecrawl
from tests.support.pages import article, board, picture
from tests.support.sites import Reply, Site
from tests.support.waiting import wait_for

HOME, BROKEN = "http://qinghe.test", "http://broken.test"
TOPICS = ["机器人", "数学建模", "英语演讲", "书法", "摄影", "创业计划", "合唱", "程序设计", "围棋", "微电影"]
TITLES = {f"{HOME}/info/{number}.htm": f"关于举办{topic}大赛的通知" for number, topic in enumerate(TOPICS, 1)}
URLS = list(TITLES)


def add_notice(site, url, year, day=20, extra=""):
    page = article(TITLES[url], f"{year}年5月{day}日", extra).replace("2031-04-01", f"{year}-04-01")
    site.add(url, page)


def add_board(site, count):
    rows = [(url, TITLES[url], "2031-04-01" if url == URLS[0] else "2020-04-01") for url in reversed(URLS[:count])]
    skipped = [("/files/form.zip", "关于下载大赛报名表的通知"), ("/private/1.htm", "关于大赛评委安排的通知")]
    site.add(f"{HOME}/notices/", board(rows + skipped))


def edit(connection):
    ids = {each.url: each.id for each in load_contests(connection, range(1, 20))}
    add_user(connection, "editor", hash_password("plum rain in june"), "(command line)")
    review.edit(connection, "editor", ids[URLS[0]], {"title": "校园机器人大赛 🤖", "place": "体育馆"})
    review.set_status(connection, "editor", "publish", [ids[URLS[0]], ids[URLS[1]]])
    review.set_status(connection, "editor", "delete", [ids[URLS[2]]])
    review.set_status(connection, "editor", "reject", [ids[URLS[3]]])
    review.add_by_hand(connection, "editor", {"title": "手工灯笼大赛"})


def make(site, racecrawl):
    racecrawl.env["http_proxy"] = site.origin
    poster = '<p><img src="/upload/poster.png"></p>'
    site.add(f"{HOME}/robots.txt", "User-agent: *\nDisallow: /private/\n", content_type="text/plain")
    site.add(f"{HOME}/upload/poster.png", picture(), content_type="image/png")
    add_notice(site, URLS[0], 2031, extra=poster)
    for url in URLS[1:]:
        add_notice(site, url, 2020)
    add_board(site, 5)
    for url in (f"{HOME}/notices/", f"{BROKEN}/notices/"):
        racecrawl("sources", "add", url, *IMPATIENT)
    racecrawl("crawl", "race", *IMPATIENT)
    with Database(racecrawl.database_url) as database:
        database.write(edit)
    add_notice(site, URLS[0], 2031, day=30, extra=poster)
    racecrawl("crawl", "race", *IMPATIENT)

    # The third crawl finds five more notices, and is killed while it waits for the third of them.
    add_board(site, 10)
    pages, asked = dict(site.replies), []

    def stall(hit):
        asked.append(hit.path)
        return pages[hit.path] if len(asked) < 3 else Reply(delay=60)

    site.replies |= dict.fromkeys(URLS[5:], stall)
    crawl = racecrawl.start("crawl", "race", *IMPATIENT)
    with closing(sqlite3.connect(racecrawl.folder / "data/racecrawl.db")) as connection:
        pending = "SELECT url FROM requests WHERE state = 'pending'"
        wait_for(lambda: len(asked) == 3 and len(connection.execute(pending).fetchall()) == 3)
        crawl.kill()
        crawl.wait()
        return {
            "made_at": utc_now().isoformat(),
            "dump": "\n".join(connection.iterdump()),
            "pending": [url for (url,) in connection.execute(pending)],
            "pages": {
                url: [each.content_type, (each.body.encode() if isinstance(each.body, str) else each.body).hex()]
                for url, each in pages.items()
            },
            "notices": racecrawl.notices(),
            "contests": racecrawl.contests(),
            "status": json.loads(racecrawl.ok("status", "--json").stdout),
        }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, closing(Site()) as site:
        made = make(site, Racecrawl(Path(folder)))
    Path(__file__).with_name("database.json.xz").write_bytes(lzma.compress(json.dumps(made).encode()))
