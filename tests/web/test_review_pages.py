"""The desk's pages about contests, without JavaScript, on both databases."""

import hashlib
from io import BytesIO

import pytest

from racecrawl.catalog.editing import review
from racecrawl.catalog.publishing.certainty import CONTEST_DOUBTS
from racecrawl.catalog.removal import purge_source
from racecrawl.catalog.suggestions import REASONS
from racecrawl.extract.flags import EXPLANATIONS
from racecrawl.extract.pictures import read_image
from racecrawl.items import Picture
from racecrawl.store.images import load_image, save_images
from racecrawl.web.desk import labels, uploads
from racecrawl.web.languages import chinese
from tests.web.accounts import log_in
from tests.web.desk_forms import contest, crawl, in_days, opened, png, texts, undo, values_of


@pytest.fixture
def database(new_database, database_url):
    with new_database(database_url) as database:
        yield database


@pytest.fixture
def editor(client):
    return log_in(client)


def listed(editor, path="/admin"):
    return texts(editor.get(path), ".entry .name")


def rows_form(editor, path="/admin"):
    return opened(editor, path, ".rows", "/admin/decide")


def test_the_queue_is_worked_through_in_order_of_urgency(database, editor):
    days = {"摄影比赛": 30, "<b>机器人大赛": 2, "歌手大赛": -3}
    late, soon, _ = (crawl(database, title, left).race_id for title, left in days.items())
    assert (
        listed(editor) == listed(editor, "/admin/") == listed(editor, "/admin?page=9") == ["<b>机器人大赛", "摄影比赛"]
    )
    assert listed(editor, "/admin?queue=expired") == ["歌手大赛"]
    assert texts(editor.get(f"/admin/contests/{soon}"), "#deadline-sentence") == [f"报名截止：{in_days(2)}"]

    following = opened(editor, f"/admin/contests/{soon}?queue=open")(do="publish", place="体育馆")
    assert following.request.path == f"/admin/contests/{late}"
    assert (contest(database, soon).status, contest(database, soon).edited) == ("published", ["place"])
    emptied = opened(editor, f"/admin/contests/{late}?queue=open")(do="reject")
    assert "Nothing is waiting" not in emptied.text
    assert texts(emptied, ".empty a[href*=expired]") == ["1 contest waits under Expired."]
    assert undo(editor, emptied).request.path == f"/admin/contests/{late}"
    assert listed(editor) == ["摄影比赛"]


def test_rows_are_decided_in_bulk_or_singly_and_found_again(database, editor):
    one, two, three = (crawl(database, title).race_id for title in ("机器人大赛", "摄影比赛", "歌手大赛"))
    done = rows_form(editor)(do="publish", chosen=[one, two])
    assert listed(editor) == ["歌手大赛"]
    assert texts(editor.get("/admin/activity"), ".log summary") == ["and 1 other contest"]
    undo(editor, done)
    assert len(listed(editor)) == 3
    assert "Choose some contests first" in rows_form(editor)(do="publish").text

    rows_form(editor)(do=f"delete {three}", chosen=[one])
    assert listed(editor, "/admin/contests?q=机器人比赛") == ["机器人大赛"]
    assert listed(editor, "/admin/contests?status=deleted") == ["歌手大赛"]
    rows_form(editor, "/admin/contests?status=deleted")(do=f"requeue {three}")
    assert contest(database, three).status == "new"
    for elsewhere in ("https://example.com/admin", "//example.com", "/admin/../\\example.com", "/admin?a\r\nb"):
        assert editor.post("/admin/undo", data={"back": elsewhere}).location == "/admin"


def test_only_what_was_changed_becomes_an_edit_though_a_crawl_came_between(database, editor):
    odd = {"place": "东区\n礼堂\u3000A", "organizers": ["甲、乙", "丙"], "text": "\n第一行\u2028第二行\x0b \n"}
    race_id = crawl(database, "机器人大赛", **odd).race_id
    send = opened(editor, f"/admin/contests/{race_id}")
    assert "Nothing was changed" in send(do="save").text
    crawl(database, "机器人大赛", 20)
    answer = send(do="publish", fee="免费")
    now = contest(database, race_id)
    assert (now.edited, now.deadline, now.status) == (["fee"], in_days(20), "new")
    assert "changed while you had it open" in answer.text


def test_a_change_that_was_not_shown_is_not_accepted(database, editor):
    race_id, other = crawl(database, "机器人大赛").race_id, crawl(database, "摄影比赛").race_id
    database.write(review.set_status, "li", "publish", [race_id])
    crawl(database, "机器人大赛", 20)
    page = editor.get(f"/admin/contests/{race_id}")
    assert texts(page, ".changes p del, .changes p ins") == [str(in_days(10)), str(in_days(20))]
    on_page, in_list = opened(editor, f"/admin/contests/{race_id}"), rows_form(editor)
    crawl(database, "机器人大赛", 30)
    on_page(do="publish")
    assert "1 contest changed after this page" in in_list(do="publish", chosen=[race_id, other]).text
    assert listed(editor) == ["机器人大赛"]
    rows_form(editor)(do=f"publish {race_id}")
    assert listed(editor) == []


def test_two_editors_do_not_overwrite_each_other_unseen(app, database, editor):
    race_id = crawl(database, "机器人大赛").race_id
    path = f"/admin/contests/{race_id}"
    mine, theirs = opened(editor, path), opened(log_in(app.test_client(), "wang"), path)
    theirs(place="礼堂", prize="一万元", contact="林老师")
    refused = mine(place="体育馆", fee="免费")
    assert (refused.status_code, texts(refused, ".problem q")) == (409, ["礼堂"])
    assert contest(database, race_id).fee is None
    editor.post(path, data=values_of(refused))
    now = contest(database, race_id)
    assert (now.place, now.fee, now.prize, now.contact) == ("体育馆", "免费", "一万元", "林老师")


def test_a_refused_form_keeps_what_was_typed_and_a_field_can_follow_the_source_again(database, editor):
    race_id = crawl(database, "机器人大赛", deadline_time="17:00").race_id
    path = f"/admin/contests/{race_id}"
    refused = opened(editor, path)(do="publish", deadline=str(in_days(40)), registration_url="javascript:1", title=" ")
    assert texts(refused, ".problem") == ["A contest needs a title.", "It is not a web address."]
    assert (refused.status_code, contest(database, race_id).status) == (400, "new")
    editor.post(path, data=values_of(refused) | {"registration_url": "", "title": "机器人大赛"})
    now = contest(database, race_id)
    assert (now.deadline, now.deadline_time) == (in_days(40), "17:00")
    assert texts(editor.get(path), ".edited q") == [str(in_days(10))]
    opened(editor, path)(reset="deadline")
    assert (contest(database, race_id).deadline, contest(database, race_id).edited) == (in_days(10), [])


def test_a_contest_is_added_by_hand_with_pictures(database, editor):
    red, blue = (hashlib.sha256(png(colour)).hexdigest() for colour in ("red", "blue"))
    files = {
        "red.png": png("red"),
        "a.png": b"<svg onload='alert(1)'/>",
        "big.png": bytes(uploads.MAX_PICTURE_BYTES + 1),
    }
    refused = opened(editor, "/admin/contests/new")(
        title="书法大赛", pictures=[(BytesIO(v), k) for k, v in files.items()]
    )
    assert "a.png is not a JPEG" in refused.text
    assert "big.png is too large" in refused.text
    assert listed(editor, "/admin/contests") == []

    path = editor.post("/admin/contests/new", data=values_of(refused) | {"do": "publish"}).location
    race_id = int(path.rpartition("/")[2])
    assert (contest(database, race_id).status, contest(database, race_id).edited) == ("published", ["images", "title"])
    for change, expected in [
        ({"pictures": (BytesIO(png("blue")), "blue.png")}, [red, blue]),
        ({"poster": blue}, [blue, red]),
        ({"remove": blue}, [red]),
    ]:
        opened(editor, path)(**change)
        assert [each.sha256 for each in contest(database, race_id).images] == expected
    assert editor.get(f"/admin/pictures/{red}").data == png("red")
    too_much = opened(editor, path)(pictures=(BytesIO(bytes(33 << 20)), "huge.png"))
    assert "Nothing was saved" in too_much.text


def test_purging_a_source_spares_a_picture_that_an_editor_also_uploaded(database, editor):
    image, source = read_image(png("red")), "https://example.edu/"
    database.write(save_images, [(f"{source}a.png", image)])
    crawl(database, "机器人大赛", source=source, images=[Picture(f"{source}a.png", image.sha256)])
    opened(editor, "/admin/contests/new")(title="书法大赛", pictures=(BytesIO(image.data), "a.png"))
    assert database.write(purge_source, source) == 1
    assert database.read(load_image, image.sha256) == image


def test_a_notice_is_rescued_merged_and_split_off(database, editor):
    race_id, aside = crawl(database, "机器人大赛").race_id, crawl(database, "获奖名单", kind="result")
    crawl(database, "停水通知", kind="other")
    assert listed(editor, "/admin/notices?q=获奖") == listed(editor, "/admin/notices?kind=result") == ["获奖名单"]
    assert "获奖名单现已开始报名" in editor.get(f"/admin/notices/{aside.id}").text
    rescued = editor.post(f"/admin/notices/{aside.id}/rescue").location
    assert listed(editor, "/admin/notices") == ["停水通知"]

    for wrong in ("9999", "one", "9" * 30):
        answer = editor.post(f"{rescued}/merge", data={"other": wrong}, follow_redirects=True)
        assert "No contest has that number" in answer.text
    assert editor.post(f"{rescued}/merge", data={"other": f"＃{race_id}"}).location == f"/admin/contests/{race_id}"
    assert [each.title for each in contest(database, race_id).results] == ["获奖名单"]
    assert "Now part of" in editor.get(rescued).text
    editor.post(f"/admin/contests/{race_id}/split", data={"notice": aside.id})
    assert contest(database, race_id).results == []
    assert len(texts(editor.get(f"/admin/activity?contest={race_id}"), ".log > li > time")) == 2


def test_a_bulk_merge_keeps_the_published_contest(database, editor):
    one, two = crawl(database, "机器人大赛").race_id, crawl(database, "摄影比赛").race_id
    database.write(review.set_status, "li", "publish", [two])
    rows_form(editor, "/admin/contests")(do="merge", chosen=[one, two])
    assert (contest(database, one).merged_into, contest(database, two).is_changed) == (two, True)


def test_a_suggestion_is_shown_until_it_is_dismissed(database, editor):
    one = crawl(database, "第三届青松杯机器人大赛").race_id
    two = crawl(database, "第三届青松杯机器人大赛（视觉赛道）", 25, text="视觉赛道另行组队。").race_id
    assert "Possible duplicate" in editor.get("/admin").text
    assert "Keep apart" in editor.get(f"/admin/contests/{two}").text
    editor.post(f"/admin/contests/{two}/dismiss", data={"other": one})
    assert "Possible duplicate" not in editor.get("/admin").text


def test_every_flag_and_reason_has_its_words():
    assert labels.WORDS["flags"].keys() == EXPLANATIONS.keys()
    sentences = (*REASONS, *EXPLANATIONS.values(), *CONTEST_DOUBTS.values())
    assert [each for each in sentences if chinese().gettext(each) == each] == []
