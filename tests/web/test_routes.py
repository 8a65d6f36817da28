"""Every route and method: nothing unpublished is readable, and nothing is writable, without a login."""

import io
from datetime import timedelta
from itertools import product

import pytest
from sqlalchemy import select

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.editing import review
from racecrawl.catalog.ingest import ingest
from racecrawl.extract.pictures import read_image
from racecrawl.items import Notice, Picture
from racecrawl.operations.sources import add_source
from racecrawl.scope.seeds import Seed
from racecrawl.store import tables
from racecrawl.store.actions import recent_actions
from racecrawl.store.contests import contest_rows
from racecrawl.store.images import save_images
from racecrawl.store.runs import begin_run
from tests.support.days import today
from tests.support.pages import picture
from tests.web.accounts import PASSWORD, csrf_token, log_in, make_user

SECRET = "hushhush"
DEADLINE = today() + timedelta(days=3)
# In the order of their ids. The last is a notice that was set aside.
TITLES = {
    "published": "公开的合唱比赛",
    "new": f"机器人大赛 {SECRET}",
    "rejected": f"书法比赛 {SECRET}",
    "deleted": f"英语演讲比赛 {SECRET}",
    "merged": f"数学建模竞赛 {SECRET}",
    "withdrawn": f"摄影大赛 {SECRET}",
    "aside": f"放假安排 {SECRET}",
}
IMAGES = [read_image(picture((30 * place, 0, 0), (400, 300 - place))) for place in range(len(TITLES))]
QUERIES = [
    {"month": f"{DEADLINE:%Y-%m}", "state": "all", "status": "new", "statuses": "new", "size": "small"},
    {"q": SECRET[:4], "status": "deleted", "order": "id"},
]


@pytest.fixture
def database(new_database, database_url, site):
    with new_database(database_url) as database:
        for (name, title), image in zip(TITLES.items(), IMAGES, strict=True):
            url = f"https://example.edu/{name}/{SECRET * (SECRET in title)}"
            database.write(save_images, [(f"{url}.png", image)])
            fields = {"title": title, "text": f"{title}，欢迎报名。", "images": [Picture(f"{url}.png", image.sha256)]}
            kind = "other" if name == "aside" else "contest"
            database.write(ingest, [Notice(url, kind=kind, deadline=DEADLINE, **fields)])
        for verb, ids in (("publish", [1, 5, 6]), ("reject", [3, 6]), ("delete", [4])):
            database.write(review.set_status, SECRET, verb, ids)
        database.write(review.merge, SECRET, 2, [5])
        database.write(review.set_status, SECRET, "requeue", [2])
        statuses = [each.status for each in database.read(load_contests, [1, 2, 3, 4, 5, 6])]
        assert statuses == ["published", "new", "rejected", "deleted", "merged", "rejected"]
        database.write(add_source, Seed(site.url(f"/{SECRET}/"), SECRET))
        database.write(begin_run, "key", spider=SECRET, is_paused=False)
        make_user(database)
        yield database


def everything(database):
    with database.reading() as connection:
        return {table.name: connection.execute(select(table)).all() for table in tables.metadata.sorted_tables}


def requests_of(app):
    """(endpoint, method, path), for every value that a rule's arguments can usefully take."""
    named = {"sha256": [each.sha256 for each in IMAGES], "token": ["guess"], "filename": ["base.css", "../context.py"]}
    paths = app.url_map.bind("localhost")
    for rule in app.url_map.iter_rules():
        choices = {
            name: named.get(name) or getattr(converter, "items", range(1, len(TITLES) + 1))
            for name, converter in rule._converters.items()
        }
        for values in product(*choices.values()):
            path = paths.build(rule.endpoint, dict(zip(choices, values, strict=True)), min(rule.methods - {"OPTIONS"}))
            yield from ((rule.endpoint, method, path) for method in sorted(rule.methods))


@pytest.fixture
def send(client, database, site):
    """With a form that every page which writes would accept."""
    form = {"do": "publish", "chosen": "2", "other": "3", "notice": "5", "title": "新的比赛", "step": "save"}
    form |= {"url": site.url("/new/"), "batch": database.read(recent_actions)[1].batch}
    form |= {"name": "intruder", "current": PASSWORD, "password": PASSWORD, "again": PASSWORD}
    form["version"] = form["version-2"] = review.version_of(database.read(contest_rows, [2])[2])

    def send(method, path, query=None, **more):
        files = {"file": (io.BytesIO(site.url("/file/").encode()), "a.txt")}
        files["pictures"] = (io.BytesIO(picture("blue")), "a.png")
        return client.open(path, method=method, query_string=query, data=form | files | more, buffered=True)

    return send


def pictures_in(answers):
    """By their place in IMAGES. A resized one is known by its address."""
    paths = [each.request.path for each in answers if each.status_code == 200 and each.mimetype.startswith("image/")]
    return {place for place, image in enumerate(IMAGES) if any(image.sha256 in path for path in paths)}


def test_a_visitor_reads_only_what_is_published_and_writes_nothing(app, client, database, send, site):
    before, token, answers = everything(database), csrf_token(client), []
    for endpoint, method, path in requests_of(app):
        for query in [None, *QUERIES] if method == "GET" else [None]:
            answers.append(answer := send(method, path, query, csrf_token=token))
            assert answer.status_code < 500, (method, path)
            assert SECRET.encode() not in answer.data.replace(b"\r\n ", b""), (method, path)
            if "pictures" not in path:
                assert not any(each.sha256.encode() in answer.data for each in IMAGES[1:]), path
            if not endpoint.startswith("desk."):
                assert "Set-Cookie" not in answer.headers, path
            elif endpoint not in ("desk.login.log_in", "desk.login.set_up", "desk.guide.show", "desk.guide.picture"):
                assert (answer.status_code, answer.location[:12]) == (303, "/admin/login"), (method, path)
    assert everything(database) == before
    assert (app.extensions["crawls"].all(), app.extensions["previews"].all(), site.log) == ([], [], [])
    assert pictures_in(answers) == {0}
    showing = {each.request.path for each in answers if TITLES["published"].encode() in each.data}
    assert showing >= {"/", "/calendar", "/contests/1", "/feed.atom", "/calendar.ics", "/api/contests"}


def test_an_editor_reads_it_all_but_writes_nothing_without_the_token(app, client, database, send):
    token = log_in(client).environ_base.pop("HTTP_X_CSRFTOKEN")
    before, answers, foreign = everything(database), [], csrf_token(app.test_client())
    for _, method, path in requests_of(app):
        if method in ("GET", "HEAD", "OPTIONS"):
            answers.append(answer := send(method, path))
            assert answer.status_code < 500, (method, path)
        else:
            assert send(method, path).status_code == send(method, path, csrf_token=foreign).status_code == 400, path
    assert everything(database) == before
    assert app.extensions["crawls"].all() == app.extensions["previews"].all() == []
    assert pictures_in(answers) == set(range(len(IMAGES)))
    assert all(any(title.encode() in each.data for each in answers) for title in TITLES.values())

    # The same requests do write with it, so the checks above can fail.
    for path in ("decide", "contests/new", "notices/7/rescue", "sources/new", "sources/import", "password"):
        send("POST", f"/admin/{path}", csrf_token=token)
        assert before != (before := everything(database)), path
