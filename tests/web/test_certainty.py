"""Publishing the sure contests in one step, the doubts of the others, and the Maybe tab."""

from dataclasses import replace
from datetime import date

import pytest
from playwright.sync_api import expect

from racecrawl.catalog.contests import load_contests, refresh
from racecrawl.catalog.editing import review
from racecrawl.extract.markup import parse
from racecrawl.items import SecondReading
from racecrawl.store.contests import contest_rows, update_contests
from racecrawl.store.notices import next_rows, rewrite_notice, to_notice
from racecrawl.store.sql import utc_now
from tests.support.waiting import wait_for
from tests.web.accounts import log_in
from tests.web.desk_forms import contest, crawl, in_days, opened, texts, undo, values_of
from tests.web.test_review_keys import enter, leave_by

SURE = {"contest_probability": 0.99, "is_sure": True}
MAYBE = "/admin?queue=maybe"


def listed(response):
    return texts(response, ".entry .name")


def aside(database, title, probability):
    return crawl(database, title, kind="other", contest_probability=probability).id


def sure_form(editor, path="/admin"):
    page = editor.get(path)
    ids = [each.attributes["value"] for each in parse(page.text).css("[name=sure]")]
    return lambda: editor.post("/admin/sure", data=values_of(page, ".sure") | {"sure": ids}, follow_redirects=True)


class TestOnBothDatabases:
    @pytest.fixture
    def database(self, new_database, database_url):
        with new_database(database_url) as database:
            yield database

    @pytest.fixture
    def editor(self, client):
        return log_in(client)

    def test_one_step_publishes_only_what_was_shown_as_it_was_shown(self, database, editor):
        names = ["摄影比赛", "机器人大赛", "歌手大赛", "书法比赛"]
        ids = [crawl(database, title, 5 + n, **SURE).race_id for n, title in enumerate(names)]
        ids.append(crawl(database, "辩论赛", 20, contest_probability=0.6, doubts=["kind", "year"]).race_id)
        ids.append(crawl(database, "围棋赛", -1, **SURE).race_id)
        page = editor.get("/admin")
        assert texts(page, ".tabs a") == ["To review 5", "Sure 4", "Maybe 0", "Expired 1"]
        assert texts(page, ".doubts") == [
            "It may be no call for entries. The deadline's year is a guess. Not a contest"
        ]
        assert listed(editor.get("/admin?queue=sure")) == names
        assert not texts(editor.get("/admin?queue=expired"), ".sure")

        send = sure_form(editor)
        crawl(database, names[2], 30, **SURE)
        crawl(database, names[3], 8, contest_probability=0.9, doubts=["rival_deadline"])
        ids.append(crawl(database, "烹饪大赛", **SURE).race_id)
        sent = send()
        assert [contest(database, each).status for each in ids] == ["published"] * 2 + ["new"] * 5
        assert "2 contests changed after this page was shown" in sent.text
        assert "published as sure" in editor.get("/admin/activity").text
        undo(editor, sent)
        assert {contest(database, each).status for each in ids} == {"new"}
        assert editor.post("/admin/sure", data={"sure": "x"}).status_code == 400
        assert "可能不是参赛通知。" in editor.get(f"/admin/contests/{ids[4]}?lang=zh").text

    def test_duplicates_and_reposts_that_disagree_are_not_sure(self, database, editor):
        title = "2031年全国大学生机器人大赛"
        first = crawl(database, title, 10, url="https://a.edu/1", contest_probability=0.7, doubts=["kind"]).race_id
        assert crawl(database, title, 10, url="https://b.edu/1", **SURE).race_id == first
        agreed = contest(database, first)
        assert (agreed.contest_probability, agreed.is_sure, agreed.doubts) == (0.99, True, [])

        other = crawl(database, title, 200, url="https://c.edu/1", **SURE).race_id
        page = editor.get("/admin")
        assert ("Possible duplicate" in page.text, texts(page, ".sure")) == (True, [])
        database.write(review.merge, "editor", first, [other])
        assert (contest(database, first).is_sure, contest(database, first).doubts) == (False, ["disagree"])
        assert texts(editor.get("/admin"), ".doubts") == ["Its notices give different deadlines."]
        database.write(review.edit, "editor", first, {"deadline": in_days(11)})
        assert (contest(database, first).is_sure, contest(database, first).doubts) == (False, [])

    def test_a_new_certainty_is_no_change_and_is_not_public(self, database, editor):
        race_id = crawl(database, "摄影比赛").race_id
        assert "Read them again" in editor.get("/admin").text
        database.write(review.set_status, "editor", "publish", [race_id])
        database.write(update_contests, {race_id: {"updated_at": utc_now().replace(year=2020, day=1)}})
        paths = ["/", f"/contests/{race_id}", f"/api/contests/{race_id}", "/api/contests", "/feed.atom"]

        def state():
            row = database.read(contest_rows, [race_id])[race_id]
            return row.is_changed, row.updated_at, review.version_of(row), [editor.get(path).text for path in paths]

        before = state()
        assert crawl(database, "摄影比赛", contest_probability=0.6, doubts=["year"]).outcome == "unchanged"
        assert (contest(database, race_id).doubts, state()) == (["year"], before)

    def test_maybe_lists_the_likeliest_first_until_each_is_decided(self, database, editor):
        chances = {"招新": 0.1, "放假": 0.09, "<i>征集": 0.45, "展览": 0.3, "旧闻": None}
        ids = {title: aside(database, title, chance) for title, chance in chances.items()}
        page = editor.get(MAYBE)
        assert listed(page) == ["<i>征集", "展览", "招新"]
        assert texts(page, ".entry .about .badge") == ["45% likely", "30% likely", "10% likely"]
        assert texts(page, ".unrated")[0].startswith("1 notice was set aside by an earlier version")
        assert listed(editor.get(f"{MAYBE}&q=展&page=7")) == ["展览"]

        def step(title, verb):
            return opened(editor, MAYBE, ".rows", f"/admin/notices/{ids[title]}/{verb}")()

        dismissed = step("展览", "dismiss")
        assert listed(dismissed) == ["<i>征集", "招新"]
        assert "展览" in listed(editor.get("/admin/notices"))
        assert listed(undo(editor, dismissed)) == ["<i>征集", "展览", "招新"]
        step("展览", "dismiss")
        aside(database, "展览", 0.4)
        aside(database, "旧闻", 0.2)
        rescued = step("<i>征集", "rescue")
        assert (listed(rescued), texts(rescued, ".unrated")) == (["旧闻", "招新"], [])
        assert listed(editor.get("/admin")) == ["<i>征集"]
        assert "already belongs to a contest" in step("<i>征集", "dismiss").text


def test_the_morning_on_a_phone(page, database, serve):
    sure = [crawl(database, title, **SURE).race_id for title in ("摄影比赛", "机器人大赛")]
    doubted = crawl(database, "辩论赛", contest_probability=0.6, doubts=["kind"]).race_id
    aside(database, "作品征集", 0.4), aside(database, "社团招新", 0.2)
    page.set_viewport_size({"width": 360, "height": 740})
    enter(page, database, serve)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="Publish the 2 sure ones").click()
    expect(page.locator(".entry .name")).to_have_text(["辩论赛"])
    page.get_by_role("button", name="Not a contest").click()
    expect(page.locator(".entry")).to_have_count(0)
    assert [contest(database, each).status for each in (*sure, doubted)] == ["published", "published", "rejected"]

    with page.expect_navigation():
        page.get_by_role("link", name="Maybe 2").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.keyboard.type("j")
    leave_by(page, "p")
    leave_by(page, "r")
    expect(page.locator(".tabs a")).to_have_text(["To review 1", "Sure 0", "Maybe 0", "Expired 0"])


def test_a_contest_names_its_second_reader_and_the_date_that_was_replaced(client, database):
    editor = log_in(client)
    answer = SecondReading("<small>", "replaced", date(2031, 6, 9), "6月9日前交表。", date(2031, 5, 2))
    race_id = crawl(database, "辩论赛", doubts=["second_reader"], second_reading=answer).race_id
    page = editor.get(f"/admin/contests/{race_id}")
    (note,) = texts(page, ".second-reading")
    assert all(each in note for each in ("<small>", "6月9日前交表。", "The first reading was"))
    assert "a language model" in texts(page, ".doubts")[0]


def test_a_fuller_reading_after_an_upgrade_waits_outside_the_queue(database):
    ids = [crawl(database, title).race_id for title in ("摄影比赛", "歌手大赛")]
    database.write(review.set_status, "editor", "publish", ids)
    for row in database.read(next_rows, 0, 2):
        notice = replace(to_notice(row), prize="奖金", **SURE)
        notice.deadline = in_days(40) if row.race_id == ids[1] else notice.deadline
        database.write(rewrite_notice, row.id, notice)
    database.write(refresh, ids)
    public = database.read(load_contests, ids)
    assert [(each.prize, each.is_changed) for each in public] == [
        (None, False),
        (None, True),
    ]


@pytest.mark.slow
def test_a_button_reads_the_stored_notices_again(app, client):
    assert "being read again" in log_in(client).post("/admin/read-again", follow_redirects=True).text
    (job,) = app.extensions["rereadings"].all()
    wait_for(lambda: job.is_done)
    assert (job.problem, "read again" in job.output) == (None, True)
