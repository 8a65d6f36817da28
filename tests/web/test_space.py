"""Freeing pictures at the desk, and the crawls that follow."""

from datetime import date

import pytest

from racecrawl.catalog.ingest import ingest
from racecrawl.items import Picture
from racecrawl.store.images import load_image, save_images
from racecrawl.store.notices import iter_rows
from racecrawl.store.tables import requests
from tests.store.rows import image, notice
from tests.support.pages import article, board, contest_title, picture
from tests.web.accounts import log_in
from tests.web.desk_forms import texts
from tests.web.series_calls import fix_day


def test_the_page_says_first_what_it_would_free(app, database, client):
    fix_day(app, date(2031, 1, 10))
    photo, url = image(bytes(3 << 20)), "https://example.edu/a.png"
    database.write(save_images, [(url, photo)])
    database.write(ingest, [notice(kind="other", published=date(2030, 9, 1), images=[Picture(url, photo.sha256)])])
    editor = log_in(client)
    assert 'href="/admin/space"' in editor.get("/admin/settings").text
    assert 'href="/admin/settings"' in editor.get("/admin/space").text
    assert texts(editor.get("/admin/space?months=x"), "main button") == []
    assert texts(editor.get("/admin/space?months=3"), "main button") == ["Free 3.0 MB"]
    page = editor.post("/admin/space", data={"months": 3}, follow_redirects=True)
    assert texts(page, ".notice.good")[0] == "Pictures freed: 1."
    assert database.read(load_image, photo.sha256) is None
    assert "/admin/pictures/" not in editor.get("/admin/notices/1").text
    assert "清理了图片" in editor.get("/admin/activity?lang=zh").text


@pytest.mark.slow
def test_a_freed_picture_is_fetched_again_only_for_a_contest(app, database, client, racecrawl, site):
    def crawl():
        """With every page due, and read whole."""
        database.write(lambda connection: connection.execute(requests.update().values(due_at=None, validators=None)))
        site.hits.clear()
        racecrawl.crawl(url)
        return sorted(path for path in site.log if path.endswith(".png"))

    rows = []
    for name, title in (("red", "关于寒假值班安排的通知"), ("blue", "关于图书馆闭馆的通知")):
        site.add(f"/{name}.png", picture(name), content_type="image/png")
        body = f'<div class=v_news_content><p>{title}如下，请各位老师相互转告。</p><img src="/{name}.png"></div>'
        rows.append((site.add(f"/{name}.htm", f"<h1>{title}</h1>{body}"), title))
    url = site.add("/list.htm", board(rows))
    assert crawl() == ["/blue.png", "/red.png"]
    fix_day(app, date(2200, 1, 1))
    editor = log_in(client)
    assert "Pictures freed: 2." in editor.post("/admin/space", follow_redirects=True).text
    assert (crawl(), "/red.htm" in site.log) == ([], True)
    racecrawl.ok("reextract")
    assert [each["images"][0]["sha256"] for each in racecrawl.notices().values()] == [None, None]

    red = next(row.id for row in database.read(lambda connection: list(iter_rows(connection))) if "red" in row.url)
    assert editor.post(f"/admin/notices/{red}/rescue", follow_redirects=True).status_code == 200
    racecrawl.crawl(url)
    assert site.log.count("/red.png") == 1
    rows.append((site.add("/new.htm", article(contest_title(1), extra='<img src="/blue.png">')), contest_title(1)))
    site.add("/list.htm", board(rows))
    assert crawl() == ["/blue.png"]
    shown = [editor.get(f"/admin/pictures/{each['images'][0]['sha256']}") for each in racecrawl.contests()]
    assert [each.status_code for each in shown] == [200, 200]
    assert {each["revision"] for each in racecrawl.notices().values()} == {1}
