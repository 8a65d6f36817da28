"""The sentences that 0.1.0 stored become codes, and read as they did."""

# ruff: noqa: F811

import json

from sqlalchemy import select, text

from racecrawl.reasons import Reason, in_words
from racecrawl.store import tables
from racecrawl.store.database import Database
from racecrawl.store.skips import Skip, save_skips
from tests.promises.test_data import database  # noqa: F401

# Written out, so that a new wording in reasons.toml cannot lose one unnoticed.
STORED = """\
it is not an HTTP link
it redirects to a non-HTTP link
its file type is in RACECRAWL_DROPPED_SUFFIXES
robots.txt is not a page
it lies outside its source's scope and patterns
the seed line -a.test/old/ rejects it
no source names a.test, and RACECRAWL_OFFSITE is 0
the server says that it is video/mp4, which is no page
a.test is a private address that no source names
robots.txt forbids it
its source had reached the cap of 10 pages, so it waits for a later run
its row is older than 2030-01-01
it redirects to the site's home page
it redirects to a list
it is on http://a.test/, which is the same as the page that led there
it is 21 links from its source, and RACECRAWL_MAX_HOPS is 20
it turns a calendar to the year 2099
it turns a calendar whose last 3 dates listed nothing new
it differs from an earlier link only in its session id
its path is 21 levels deep, and the limit is 20
its path keeps repeating /a/
the 3 pages before it all list the same rows
its query has grown with each of the last 4 links
robots.txt answered HTTP 503, which closes the site for this run
the server asked for a pause of 900 s, which is more than RACECRAWL_MAX_DELAY
5 pages in a row failed: the server did not answer in time
5 files in a row failed: the server refused the connection
the crawl was stopped before its turn came
the page's scripts kept the browser busy for 1.5 s
the browser failed on it: 1
it led to a login page or a dead end
some or all of the notice could not be read
its callback or a pipeline raised KeyError
Failed http://a.test/: reading it took longer than RACECRAWL_PAGE_TIMEOUT
Failed http://a.test/: reading it killed two workers
Failed http://a.test/: reading it raised KeyError('a')
it was left for the shard that has its host
the server answered HTTP 599
the host name does not resolve
the server's answer was cut short
the connection failed, or was closed before an answer came
the download failed (OSError)
the TLS certificate could not be verified, or the handshake failed
it is larger than the size limit
it redirects without end
it has moved to http://a.test/{b}
it has moved to http://a.test/ (that page is crawled already)
it has moved to http://a.test/ (no source covers it)
it redirects to a login page, http://a.test/login
it asks for a login: the server answered HTTP 401 (Unauthorized)
the page asks for a login, or opens only on campus
the site shows a challenge page, which keeps crawlers out
the page is empty until its scripts have run, so it needs rendering
its list has no rows
its list has no rows any more; it last had 20
it is empty, or is neither a page nor a feed
it is JSON in which no rows were found; json_fields can say where they are
its JSON is nested more than 100 deep
its JSON is broken: 1
only the first 20,000 of its 30,000 items were read
its JSON has no items at 'a'
its JSON has no list of items with a URL and a title. Map `items`, `url` and `title` (see json_fields)
Every source failed. http://a.test/: it has moved to http://b.test/ (no item gives a URL. \
Map `url` to one of: 'a' (see json_fields))
The crawl was interrupted. Run the same command to carry on.
The spider failed while reading its sources. The log says why.
None of the seeds is a URL that can be crawled.
rendering needs a browser, and none could be started (1). Install Chromium (apt install chromium, or: \
playwright install chromium), or set RACECRAWL_BROWSER to the path of a Chromium or Chrome executable""".splitlines()
UNKNOWN = ["a spider's own: words (and more) 🤖", '{"code": 500}', ""]


def is_coded(reason):
    inner = [each for name, each in getattr(reason, "arguments", {}).items() if name in ("why", "move", "last")]
    return isinstance(reason, Reason) and all(map(is_coded, inner))


def values(database, column):
    with database.reading() as connection:
        return [each for each in connection.scalars(select(column)) if each is not None]


def test_a_released_database_holds_codes_afterwards(database):
    summaries = values(database, tables.runs.c.summary)
    for reasons in (
        values(database, tables.sources.c.reason),
        values(database, tables.requests.c.reason),
        values(database, tables.skips.c.detail),
        [seed["reason"] for summary in summaries for seed in summary["seeds"] if seed["reason"]],
    ):
        assert reasons
        assert all(map(is_coded, reasons)), reasons


def test_every_sentence_is_converted_and_the_rest_stay_text(database, database_url):
    sentences = (STORED + UNKNOWN) * 20  # several batches

    def store_as_released(connection):
        connection.execute(tables.skips.delete())
        rows = [{"key": f"{number:05}", "detail": each} for number, each in enumerate(sentences)]
        connection.execute(text("INSERT INTO skips VALUES (:key, 'url', 'rule', :detail, NULL, 1)"), rows)
        health = {"rows": 20, "problem": ["empty", "its list has no rows"]}
        connection.execute(text("UPDATE sources SET health = :json"), {"json": json.dumps(health)})
        connection.execute(
            text("UPDATE runs SET summary = :json"), {"json": json.dumps({"seeds": [], "failures": STORED})}
        )
        connection.execute(text("UPDATE alembic_version SET version_num = '0001'"))

    database.write(store_as_released)
    Database(database_url).close()
    details = values(database, tables.skips.c.detail)
    assert sorted(details) == sorted(sentences)
    assert {each for each in details if not is_coded(each)} == set(UNKNOWN)
    assert values(database, tables.sources.c.health)[0]["problem"][1].code == "empty/list"
    failures = values(database, tables.runs.c.summary)[0]["failures"]
    assert in_words(failures[-5], "zh") == (
        "所有来源都失败了。http://a.test/：已迁移到 http://b.test/"
        "（条目中没有网址，请在“JSON 字段”中把 url 指定为其中之一：'a'）"
    )


def test_text_that_looks_like_a_code_stays_text(database):
    lookalike = '{"$reason": "robots"}'
    skips = [Skip("http://a.test/1", "own", lookalike, None), Skip("http://a.test/2", "own", "\ud800" * 70_000, None)]
    database.write(save_skips, skips, 1)
    assert {lookalike, "?" * 4096} <= set(values(database, tables.skips.c.detail))
