"""Editing a contest's rounds, schedule, name and cancellation, without JavaScript."""

import pytest

from racecrawl.catalog.editing import forms, review, timing
from racecrawl.catalog.removal import purge_source
from racecrawl.items import Attachment
from racecrawl.web.desk import kept
from racecrawl.web.languages import chinese
from tests.web.accounts import log_in, try_login
from tests.web.desk_forms import contest, crawl, in_days, opened, texts, undo, values_of
from tests.web.rounds import FORM, RULES, SOURCE, dated, rows_of, two_rounds


@pytest.fixture
def editor(client):
    return log_in(client)


def form_of(editor, race_id):
    """Opens its page now. The function that it returns sends some changes."""
    send = opened(editor, f"/admin/contests/{race_id}")
    return lambda changes: send(
        **{name: value if name == "pictures" else str(value) for name, value in changes.items()}
    )


def again(editor, refused):
    return editor.post(refused.request.path, data=values_of(refused), follow_redirects=True)


def rounds_of(database, race_id):
    return [(each.level, (each.deadline - in_days(0)).days) for each in contest(database, race_id).rounds]


def test_a_contest_is_cancelled_and_called_again(database, editor):
    race_id = crawl(database, "机器人大赛").race_id
    done = form_of(editor, race_id)({"is_cancelled": "yes"})
    assert contest(database, race_id).is_cancelled
    undo(editor, done)
    assert not contest(database, race_id).is_cancelled
    form_of(editor, race_id)({"is_cancelled": "yes", "do": "publish"})
    assert "机器人大赛" not in editor.get("/?state=open").text
    assert "has been cancelled" in editor.get(f"/contests/{race_id}").text
    path = f"/admin/contests/{race_id}"
    editor.post(path, data={name: each for name, each in values_of(editor.get(path)).items() if name != "is_cancelled"})
    assert (contest(database, race_id).is_cancelled, contest(database, race_id).edited) == (False, [])


def test_a_corrected_name_outlasts_a_crawl_until_it_is_blanked(database, editor):
    race_id = crawl(database, "关于举办机器人大赛的通知").race_id
    form_of(editor, race_id)({"name": "校机器人大赛"})
    crawl(database, "关于举办机器人大赛的通知", 20)
    assert contest(database, race_id).name == "校机器人大赛"
    assert len(texts(editor.get("/admin/contests?q=校机器人"), ".entry")) == 1
    form_of(editor, race_id)({"name": ""})
    assert (contest(database, race_id).name, contest(database, race_id).edited) == ("机器人大赛", [])


def test_a_round_s_files_are_edited_and_a_round_is_removed_and_brought_back(database, editor):
    race_id, sheet = two_rounds(database), Attachment("汇总 表.xlsx", "https://example.edu/sheet.xlsx")
    assert "Nothing was changed" in form_of(editor, race_id)({}).text
    form_of(editor, race_id)({"round.campus.attachments": f"{sheet.name} {sheet.url}\r\n"})
    now = contest(database, race_id)
    assert ([each.attachments for each in now.rounds], now.attachments) == ([[sheet], [RULES]], [RULES, sheet])
    form_of(editor, race_id)({"round.campus.removed": "yes"})
    now = contest(database, race_id)
    assert (now.rounds, now.deadlines, now.deadline, now.attachments) == ([], [], in_days(30), [RULES])
    form_of(editor, race_id)({"reset": "round.campus"})
    assert (contest(database, race_id).rounds[0].attachments, contest(database, race_id).edited) == ([FORM], [])


def test_a_round_is_added_to_a_crawled_contest_and_to_a_typed_one(database, editor):
    added = {"round.new-1.level": "campus", "round.new-1.deadline": in_days(4)}
    form_of(editor, race_id := crawl(database, "机器人大赛", level="national").race_id)(added)
    form_of(editor, "new")({"title": "书法大赛", "level": "national", "deadline": in_days(10)} | added)
    assert rounds_of(database, race_id) == rounds_of(database, race_id + 1) == [("campus", 4), ("national", 10)]


def test_a_date_stays_with_its_round_though_another_editor_changed_their_order(database, editor):
    race_id = two_rounds(database)
    mine, late = form_of(editor, race_id), form_of(editor, race_id)
    form_of(editor, race_id)({"round.wider.deadline": in_days(5)})
    mine({"deadline": in_days(12)})
    assert rounds_of(database, race_id) == [("national", 5), ("campus", 12)]
    refused = late({"deadline": in_days(14)})
    assert (refused.status_code, texts(refused, ".problem q")) == (409, [str(in_days(12))])
    again(editor, refused)
    assert rounds_of(database, race_id) == [("national", 5), ("campus", 14)]


def test_a_corrected_day_of_registration_stays_while_submission_is_the_deadline(database, editor):
    race_id = dated(database)
    for days in (12, 20, 12):
        form_of(editor, race_id)({"deadline": in_days(days)})
        assert [each[:2] for each in rows_of(database, race_id)] == [
            ("registration", 12),
            ("submission", 20),
            ("event", 30),
        ]
    form_of(editor, race_id)({"reset": "deadline"})
    assert rows_of(database, race_id) == [("registration", 10, "17:00"), ("submission", 20, None), ("event", 30, None)]
    assert contest(database, race_id).edited == []


def test_a_row_that_a_crawl_moved_meanwhile_keeps_what_was_typed(database, editor):
    send = form_of(editor, race_id := dated(database))
    dated(database, event=35)
    refused = send({f"row.event-{in_days(30)}.time": "9:00"})
    assert texts(refused, ".problem") == [forms.GONE]
    again(editor, refused)
    assert rows_of(database, race_id)[2:] == [("event", 30, "09:00"), ("event", 35, None)]


@pytest.mark.parametrize("is_new", [True, False])
def test_a_form_names_all_its_faults_at_once(database, editor, is_new, tmp_path):
    (picture := tmp_path / "a.png").write_text("no picture")
    wrong = {"title": "", "deadline_time": "noon", "url": "待定", "row.new-1.role": "event"}
    wrong |= {"round.new-1.attachments": "章程", "row.new-2.start": in_days(9), "row.new-2.date": in_days(8)}
    with picture.open("rb") as file:
        refused = form_of(editor, "new" if is_new else dated(database))(wrong | {"pictures": (file, "a.png")})
    assert len(texts(refused, ".problem")) == len(texts(refused, ".faults a")) == 8
    assert values_of(refused).items() >= {name: str(value) for name, value in wrong.items()}.items()
    said = [*texts(refused, ".problem"), *forms.CONFLICTS, *timing.PROBLEMS.values()]
    assert [each for each in said if chinese().gettext(each) == each] == []


def test_edited_rounds_outlast_their_source(database, editor):
    form_of(editor, race_id := two_rounds(database))({"deadline": in_days(12)})
    rows = rows_of(database, race_id)
    database.write(purge_source, SOURCE)
    assert contest(database, race_id).lead_id is None
    assert (rounds_of(database, race_id), rows_of(database, race_id)) == ([("campus", 12), ("national", 30)], rows)


def test_a_deadline_that_an_earlier_release_edited_keeps_the_later_round(database):
    database.write(review.edit, "li", race_id := two_rounds(database), {"deadline": in_days(12)})
    assert rounds_of(database, race_id) == [("campus", 12), ("national", 30)]


def test_a_form_is_kept_only_for_the_editor_to_whom_it_was_shown(app, database, editor, monkeypatch):
    path = f"/admin/contests/{crawl(database, '机器人大赛').race_id}"
    sent, logged_out = values_of(editor.get(path)), app.test_client()
    monkeypatch.setattr(kept, "MAX_FORMS", 2)
    for place in ("一", "二", "三"):
        logged_out.post(path, data=sent | {"place": place})
    logged_out.post(path, data=sent | {"place": "四", "typist": "editor"})
    assert values_of(log_in(app.test_client(), "wang").get(path))["place"] == ""
    assert [values_of(editor.get(path))["place"] for _ in range(3)] == ["三", "二", ""]


def test_a_source_s_form_is_sent_again_after_logging_in(app, editor):
    sent, browser = values_of(editor.get("/admin/sources/new"), "form:has([name=typist])"), app.test_client()
    login = browser.post("/admin/sources/new", data=sent | {"name": "教务处"}).location
    offered = browser.get(try_login(browser, path=login).location)
    again = values_of(offered, "#kept")
    assert again.pop("csrf_token") != sent.pop("csrf_token")
    assert again == sent | {"name": "教务处"}
    assert 'action="/admin/sources/new"' in offered.text
    assert browser.get("/admin/kept").location == "/admin"


def test_a_merge_asks_whose_schedule_stays(database, editor):
    ids = [crawl(database, title).race_id for title in ("机器人大赛", "摄影比赛")]
    for race_id in ids:
        form_of(editor, race_id)({"row.new-1.role": "event", "row.new-1.date": in_days(20 + race_id)})
    asked = editor.post(f"/admin/contests/{ids[0]}/merge", data={"other": ids[1]}, follow_redirects=True)
    assert texts(asked, ".clashes legend") == ["Schedule"]
    editor.post(asked.request.full_path, data=values_of(asked, "#merge") | {"keep-schedule": ids[1]})
    assert rows_of(database, ids[0]) == [("event", 20 + ids[1], None)]
    assert str(in_days(20 + ids[1])) in editor.get("/admin/activity").text
