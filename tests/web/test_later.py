"""The desk asks which contest a later notice means."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from racecrawl.catalog.editing import review
from tests.later import pairs
from tests.later.test_arrivals import APRIL_10, APRIL_20, EXTENDED, arrive
from tests.web.accounts import log_in
from tests.web.desk_forms import contest, opened, texts, undo
from tests.web.test_review_keys import enter

BASKETBALL, DEBATE = (f"关于举办2031年“新生杯”{each}的通知" for each in ("篮球赛", "辩论赛"))


@pytest.fixture
def asked(database):
    """The ids of the basketball contest and of the notice."""
    later = replace(pairs.page("“新生杯”报名延期通知", EXTENDED), contest_probability=0.5)
    first, *_, saved = arrive(database, *map(pairs.call, (BASKETBALL, DEBATE, "关于举办校园歌手大赛的通知")), later)
    return first.race_id, saved.id


def answer(editor, action, **values):
    return opened(editor, "/admin/later", ".question form", action)(**values)


def test_the_candidates_are_offered_and_an_answer_can_be_undone(database, client, asked):
    editor, (race_id, notice_id) = log_in(client), asked
    assert "1 later notice" in texts(editor.get("/admin"), ".later")[0]
    assert not texts(editor.get("/admin?queue=maybe"), ".entry")
    assert texts(editor.get("/admin/later"), ".candidates a") == [DEBATE, BASKETBALL]
    done = answer(editor, f"/admin/later/{notice_id}", contest=race_id)
    assert (contest(database, race_id).deadline, texts(done, ".question")) == (APRIL_20, [])
    assert len(texts(undo(editor, done), ".question")) == 1
    assert contest(database, race_id).deadline == APRIL_10


def test_any_contest_can_be_searched_for_and_a_stale_answer_is_refused(database, client, asked):
    editor, (race_id, notice_id) = log_in(client), asked
    path = f"/admin/later/{notice_id}"
    assert texts(editor.get(path, query_string={"q": "歌手"}), ".candidates a") == ["关于举办校园歌手大赛的通知"]
    assert answer(editor, path, contest="x").status_code == 400
    assert "deleted or merged" in answer(editor, path, contest=999).text
    send = opened(editor, path, ".question form[method=post]")
    database.write(review.attach, "li", notice_id, race_id)
    assert "already belongs to a contest" in send(contest=race_id + 1).text


def test_a_dismissed_notice_stays_under_set_aside(client, asked):
    editor = log_in(client)
    assert not texts(answer(editor, f"/admin/notices/{asked[1]}/dismiss"), ".question")
    assert texts(editor.get("/admin/notices"), ".entry .name") == ["“新生杯”报名延期通知"]


def test_one_that_is_split_off_begins_no_contest_and_does_not_return(database, client):
    later = pairs.page("“新生杯”报名延期通知", EXTENDED)
    editor, (first, saved) = log_in(client), arrive(database, pairs.call(BASKETBALL), later)
    path = f"/admin/contests/{first.race_id}/split"
    assert "leave it at least one" in editor.post(path, data={"notice": first.id}, follow_redirects=True).text
    done = editor.post(path, data={"notice": saved.id}, follow_redirects=True)
    assert texts(done, ".question h2") == ["Which contest does it concern?"]
    assert (arrive(database, later)[0].race_id, contest(database, first.race_id).deadline) == (None, APRIL_10)
    assert "Find its contest" in editor.get(f"/admin/notices/{saved.id}").text
    undo(editor, done)
    assert contest(database, first.race_id).deadline == APRIL_20


@pytest.mark.slow
def test_from_the_queue_to_the_public_page(database, serve, page, asked):
    race_id = asked[0]
    database.write(review.set_status, "li", "publish", [race_id])
    enter(page, database, serve)
    page.get_by_role("link", name="Say which").click()
    page.locator(".candidates li", has_text="篮球赛").get_by_role("button", name="This one").click()
    expect(page.locator(".changes")).to_be_visible()
    assert contest(database, race_id).deadline == APRIL_10
    page.get_by_role("button", name="Accept").click()
    expect(page.locator(".offer")).to_contain_text("Published")
    assert contest(database, race_id).deadline == APRIL_20
