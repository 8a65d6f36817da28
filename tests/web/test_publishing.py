"""Merges, splits and a source's changes at the desk, and what the public sees meanwhile."""

import pytest
from playwright.sync_api import expect

from racecrawl.catalog.editing import review
from racecrawl.catalog.ingest import ingest
from racecrawl.extract.pictures import read_image
from racecrawl.items import Attachment, Picture
from racecrawl.operations.sources import add_source
from racecrawl.scope.seeds import Seed
from racecrawl.store.images import save_images
from tests.later.pairs import call
from tests.later.pairs import page as page_of
from tests.web.accounts import log_in
from tests.web.desk_forms import contest, crawl, in_days, opened, png, texts
from tests.web.test_review_keys import enter

FRAUD = "报名费请转账至个人账户"
SOURCE = "https://example.edu/"


class Tab:
    """The editor's, in Chromium."""

    def __init__(self, page):
        self.page, self.site = page, page.url.partition("/admin")[0]

    def open(self, race_id):
        self.page.goto(f"{self.site}/admin/contests/{race_id}")

    def press(self, name, within="main"):
        with self.page.expect_navigation():
            self.page.locator(within).get_by_role("button", name=name).first.click()

    def edit(self, race_id, **fields):
        self.open(race_id)
        for name, value in fields.items():
            self.page.fill(f"#field-{name}", str(value))
        self.press("Save")

    def ask_to_merge(self, race_id, other):
        self.open(race_id)
        self.page.fill("#other", str(other))
        self.press("Merge", "form:has(#other)")

    def split(self, race_id, saved):
        self.open(race_id)
        notice = self.page.locator(f"details:has([name=notice][value='{saved.id}'])")
        if notice.get_attribute("open") is None:
            notice.locator("summary").click()
        self.press("Split off", f"form:has([name=notice][value='{saved.id}'])")

    def public(self, race_id):
        answer = self.page.request.get(f"{self.site}/contests/{race_id}")
        return answer.text() if answer.ok else None


@pytest.fixture
def tab(page, database, serve):
    enter(page, database, serve)
    return Tab(page)


@pytest.fixture
def editor(client):
    return log_in(client)


def publish(database, *ids):
    return database.write(review.set_status, "li", "publish", ids)


@pytest.mark.slow
def test_a_merge_and_a_split_leave_each_contest_as_it_was(tab, page, database):
    a, b = crawl(database, "机器人大赛"), crawl(database, "摄影比赛")
    tab.open(a.race_id)
    tab.press("Publish")
    before = tab.public(a.race_id)
    tab.edit(b.race_id, title="校园摄影节", deadline=in_days(33))
    tab.ask_to_merge(b.race_id, a.race_id)
    expect(page.locator(".outcome")).to_contain_text("校园摄影节")
    assert contest(database, b.race_id).status == "new"
    tab.press("Merge")
    expect(page.locator(".changes ins").first).to_have_text("校园摄影节")
    assert tab.public(a.race_id) == before

    tab.split(a.race_id, b)
    assert (tab.public(a.race_id), tab.public(b.race_id)) == (before, None)
    expect(page.locator("#field-title")).to_have_value("机器人大赛")
    expect(page.locator(".changes")).to_have_count(0)
    tab.open(b.race_id)
    expect(page.locator("#field-deadline")).to_have_value(str(in_days(33)))
    tab.press("Publish")
    assert "校园摄影节" in tab.public(b.race_id)


@pytest.mark.slow
def test_a_merge_asks_where_edits_clash(tab, page, database):
    a, b = (crawl(database, title).race_id for title in ("机器人大赛", "摄影比赛"))
    tab.edit(a, place="体育馆")
    tab.edit(b, place="大礼堂")
    page.goto(f"{tab.site}/admin")
    page.check("#choose-all")
    tab.press("Merge")
    page.locator("#merge button").click()
    expect(page.locator("[name=keep-place]:invalid")).to_have_count(2)
    page.get_by_label("大礼堂").check()
    tab.press("Merge")
    expect(page.locator(".entry")).to_have_count(1)
    assert (contest(database, a).place, contest(database, b).merged_into) == ("大礼堂", a)


@pytest.mark.slow
def test_the_public_page_waits_after_a_draft_is_merged_in_or_the_first_notice_split_off(tab, database):
    first = crawl(database, "第三届“天工杯”全国机器人大赛")
    second = crawl(database, "第三届“天工杯”全国机器人大赛", url="https://other.edu/1", place="大礼堂")
    draft = crawl(database, "摄影比赛", 3, fee="一百元")
    assert second.race_id == first.race_id
    publish(database, race_id := first.race_id)
    before = tab.public(race_id)
    tab.split(race_id, first)
    assert tab.public(race_id) == before
    tab.ask_to_merge(race_id, draft.race_id)
    tab.press("Merge")
    assert tab.public(race_id) == before
    tab.press("Accept")
    assert ("一百元" in tab.public(race_id), first.notice.url in tab.public(race_id)) == (True, False)


def test_what_a_source_adds_waits_for_accept(tab, page, database):
    publish(database, race_id := (saved := crawl(database, "机器人大赛")).race_id)
    crawl(database, "机器人大赛", text=f"{saved.notice.text}\n{FRAUD}")
    page.reload()
    expect(page.locator(".entry ins")).to_have_text(FRAUD)
    tab.press("Decline")
    expect(page.locator(".entry")).to_have_count(0)
    assert FRAUD not in tab.public(race_id)
    tab.open(race_id)
    expect(page.locator(".changes ins")).to_have_text(FRAUD)
    tab.press("Accept")
    assert FRAUD in tab.public(race_id)


def test_no_public_view_shows_a_change_that_waits(client, database):
    image, url = read_image(png("red")), "https://example.edu/pay.png"
    database.write(save_images, [(url, image)])
    publish(database, race_id := crawl(database, "机器人大赛").race_id)
    paths = ["/", f"/contests/{race_id}", "/feed.atom", "/calendar.ics", "/api/contests", f"/api/contests/{race_id}"]
    paths += [f"/calendar?month={in_days(20):%Y-%m}", "/api/contests?q=转账"]

    def showing():
        pages = [path for path in paths if "转账" in client.get(path).text.replace("\r\n ", "")]
        return pages, client.get(f"/contests/{race_id}/pictures/{image.sha256}").status_code

    files = {"images": [Picture(url, image.sha256)], "attachments": [Attachment(FRAUD, f"{SOURCE}pay.doc")]}
    crawl(database, "机器人大赛（转账）", 20, url=f"{SOURCE}机器人大赛", fee=FRAUD, **files)
    assert showing() == ([], 404)
    publish(database, race_id)
    assert showing() == (paths, 200)


def test_the_queue_shows_an_extension_that_is_public_already_apart_from_what_waits(database, editor):
    publish(database, database.write(ingest, [call("2031年冬季校园摄影大赛通知")])[0].race_id)
    later = page_of("关于延长2031年冬季校园摄影大赛报名时间的通知", "各学院：报名截止时间延长至2031年4月20日。")
    database.write(ingest, [later])
    queue = editor.get("/admin/contests")
    assert texts(queue, ".changes .badge") == ["Already on the site", "Waiting for Accept"]
    assert (texts(queue, ".changes del")[0], texts(queue, ".changes ins")[0]) == ("2031-04-10", "2031-04-20")


def test_a_source_is_trusted_at_the_desk(database, editor):
    path = f"/admin/sources/{database.write(add_source, Seed(SOURCE))[0].id}"
    assert texts(editor.post(f"{path}/trust", follow_redirects=True), "#trust button") == ["Stop trusting"]
    race_id = crawl(database, "机器人大赛", source=SOURCE).race_id
    crawl(database, "机器人大赛", 20, source=SOURCE)
    assert str(in_days(20)) in editor.get(f"/api/contests/{race_id}").text
    assert texts(editor.get("/admin"), ".changes .badge") == ["Already on the site"]
    editor.post(f"{path}/distrust")
    assert contest(database, crawl(database, "摄影比赛", source=SOURCE).race_id).status == "new"


def test_a_merge_is_made_only_as_it_was_shown(database, editor):
    a, b = (crawl(database, title).race_id for title in ("机器人大赛", "摄影比赛"))
    for race_id in (a, b):
        database.write(review.edit, "li", race_id, {"place": f"{race_id}号楼"})
    path = editor.post(f"/admin/contests/{a}/merge", data={"other": b}).location
    send = opened(editor, path, "#merge")
    assert send().status_code == 400
    database.write(review.edit, "wang", b, {"fee": "一百元"})
    answer = send(**{"keep-place": b})
    assert (answer.status_code, contest(database, b).status) == (409, "new")
    assert "一百元" in texts(answer, ".outcome")[0]
    assert "No contest has that number" in editor.get("/admin/merge?contest=x", follow_redirects=True).text


def test_activity_shows_old_and_new_values_and_names_what_bars_an_undo(database, editor):
    a, b = (crawl(database, title, place="体育馆").race_id for title in ("机器人大赛", "摄影比赛"))
    batch = publish(database, a, b).batch
    opened(editor, f"/admin/contests/{b}")(place="大礼堂", category="arts")
    answer = editor.post("/admin/undo", data={"batch": batch, "back": "/admin/activity"}, follow_redirects=True)
    assert texts(answer, ".notice.bad")[0].endswith(f"first. #{b} 摄影比赛")
    assert texts(answer, ".values")[-1] == "Place 体育馆 → 大礼堂"
    crawl(database, "机器人大赛", 20, place="体育馆")
    publish(database, a)
    assert f"Deadline {in_days(10)} → {in_days(20)}" in texts(editor.get("/admin/activity"), ".values")


def test_an_undone_rescue_leaves_no_row(database, editor):
    step = database.write(review.rescue, "li", crawl(database, "读书月", kind="other").id)
    database.write(review.undo, "li", step.batch)
    for path in ("", "/contests", "/contests?status=deleted", "/activity"):
        assert "(no title)" not in editor.get(f"/admin{path}").text, path


def test_the_queue_tells_a_merge_from_a_change_at_the_source(database, client):
    ids = [crawl(database, title).race_id for title in ("摄影比赛", "歌手大赛")]
    database.write(review.set_status, "editor", "publish", ids[:1])
    database.write(review.merge, "editor", ids[0], ids[1:])
    assert texts(log_in(client).get("/admin"), ".entry .badge.warn") == ["Merged or split"]
