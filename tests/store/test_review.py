"""An editor's work outlasts every crawl."""

from datetime import date

import pytest

from racecrawl.catalog.contests import load_contests, refresh
from racecrawl.catalog.editing import review
from racecrawl.catalog.editing.bulk import add_rows
from racecrawl.catalog.editing.changes import changes_of
from racecrawl.catalog.editing.fields import FieldError, clean_fields
from racecrawl.catalog.ingest import ingest
from racecrawl.catalog.series.listing import histories
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Notice
from racecrawl.store.actions import recent_actions
from racecrawl.store.browse import Filters, find_contests
from racecrawl.store.contests import contest_rows

TODAY = date(2031, 5, 1)


def crawl(database, name, deadline=date(2031, 5, 20), kind="contest"):
    text = f"{name}现已开始报名。\n报名截止：{deadline}"
    notice = Notice(f"https://example.edu/{name}", kind=kind, title=name, text=text, deadline=deadline)
    return database.write(ingest, [notice])[0]


def contest(database, race_id):
    return database.read(load_contests, [race_id], with_text=True)[0]


def found(database, **filters):
    return database.read(find_contests, Filters(TODAY, **filters))


def test_an_edit_survives_a_change_which_returns_the_contest_to_the_queue(database):
    race_id = crawl(database, "机器人大赛").race_id
    database.write(review.edit, "li", race_id, {"title": "校园机器人大赛"})
    database.write(review.set_status, "li", "publish", [race_id])
    crawl(database, "机器人大赛")
    assert found(database, to_review=True) == []

    crawl(database, "机器人大赛", date(2031, 6, 1))
    now = contest(database, race_id)
    assert (now.title, now.deadline, now.status) == ("校园机器人大赛", date(2031, 5, 20), "published")
    assert found(database, to_review=True) == [race_id]
    changes = database.read(changes_of, race_id)
    assert [(each.name, each.before, each.after) for each in changes.fields] == [
        ("deadline", "2031-05-20", "2031-06-01")
    ]
    assert changes.passages[0].added == ["报名截止：2031-06-01"]
    database.write(review.set_status, "wang", "publish", [race_id])
    assert (found(database, to_review=True), contest(database, race_id).deadline) == ([], date(2031, 6, 1))
    log = [(each.user, each.verb) for each in database.read(recent_actions, race_id=race_id)]
    assert log == [("wang", "publish"), ("li", "publish"), ("li", "edit")]


def test_a_deleted_contest_stays_deleted(database):
    race_id = crawl(database, "机器人大赛").race_id
    database.write(review.set_status, "li", "delete", [race_id])
    crawl(database, "机器人大赛", date(2031, 6, 1))
    assert found(database) == []


def test_next_years_edition_at_the_same_address_is_a_new_contest(database):
    def announce(title, deadline):
        return database.write(ingest, [Notice("https://a.test/", kind="contest", title=title, deadline=deadline)])[0]

    last = announce("第三届桥梁大赛", date(2031, 5, 20)).race_id
    database.write(review.set_status, "li", "reject", [last])
    assert announce("第四届桥梁大赛", date(2031, 5, 21)).race_id == last  # a correction
    assert found(database, to_review=True) == []
    following = announce("第五届桥梁大赛", date(2032, 5, 20)).race_id
    assert found(database, to_review=True) == [following]
    assert (contest(database, last).title, contest(database, last).status) == ("第四届桥梁大赛", "rejected")


def test_a_withdrawal_that_is_undone_shows_what_changed_meanwhile(database):
    race_id = crawl(database, "机器人大赛").race_id
    database.write(review.set_status, "li", "publish", [race_id])
    withdrawn = database.write(review.set_status, "li", "reject", [race_id])
    crawl(database, "机器人大赛", date(2031, 6, 1))
    database.write(review.undo, "li", withdrawn.batch)
    assert found(database, to_review=True, statuses=("published",)) == [race_id]


def test_word_for_word_copies_add_only_their_links(database):
    def post(host, published=TODAY):
        text = "欢迎同学们报名参加，作品须为原创。" * 20
        notice = Notice(f"https://{host}/1", kind="contest", title="桥梁大赛", text=text, published=published)
        return database.write(ingest, [notice])[0].race_id

    race_id = post("a.test")
    assert [post("b.test"), post("c.test")] == [race_id] * 2
    quickly = contest(database, race_id)
    database.write(refresh, [race_id])
    assert contest(database, race_id) == quickly
    assert (len(quickly.urls), quickly.is_changed) == (3, False)
    database.write(review.set_status, "li", "publish", [race_id])
    assert post("e.test") == race_id
    assert (len(contest(database, race_id).urls), contest(database, race_id).is_changed) == (3, True)
    assert post("d.test", date(2033, 5, 1)) != race_id


def test_steps_are_undone_in_turn(database):
    one, other = crawl(database, "机器人大赛"), crawl(database, "摄影比赛")
    ids = [one.race_id, other.race_id]
    published = database.write(review.set_status, "li", "publish", ids)
    merged = database.write(review.merge, "li", one.race_id, ids)
    assert [each.url for each in database.read(changes_of, one.race_id).new_links] == [other.notice.url]
    split = database.write(review.split, "li", one.race_id, [other.id])
    assert found(database) == [split.added, one.race_id]
    with pytest.raises(review.ReviewError, match="later step"):
        database.write(review.undo, "li", published.batch)
    for step in (split, merged, published):
        database.write(review.undo, "li", step.batch)
    assert found(database, statuses=("new",)) == found(database) == ids[::-1]
    assert [contest(database, each).urls for each in ids] == [[one.notice.url], [other.notice.url]]


def test_a_rescued_notice_stays_a_contest(database):
    saved = crawl(database, "读书月", kind="other")
    race_id = database.write(review.rescue, "li", saved.id).added
    crawl(database, "读书月", date(2031, 6, 1), kind="other")
    assert contest(database, race_id).deadline == date(2031, 6, 1)


def test_the_most_urgent_come_first_and_search_finds_two_characters(database):
    days = {"迟的AI赛": date(2031, 7, 1), "过期的比赛": date(2031, 4, 1), "無期的攝影賽": None, "急的比赛": TODAY}
    late, over, undated, soon = (crawl(database, name, day).race_id for name, day in days.items())
    assert found(database) == [soon, late, over, undated]
    assert found(database, state="closing") == [soon]
    assert found(database, query="摄影") == [undated]
    assert found(database, query="ａi 报名") == [late]
    assert found(database, query="%") == []


def test_typed_fields_are_cleaned_or_named():
    typed = {"deadline": "２０３１年5月2日", "organizers": "甲；乙", "category": "体育竞技", "fee": " ", "status": "x"}
    cleaned = {"deadline": date(2031, 5, 2), "organizers": ["甲", "乙"], "category": "sports", "fee": None}
    assert clean_fields(typed, load_lexicon()) == cleaned
    wrong = {
        "url": "javascript:alert(1)",
        "registration_url": "待定",
        "deadline": "2031-02-30",
        "deadline_time": "24:30",
    }
    for name, value in wrong.items():
        with pytest.raises(FieldError, match=name):
            clean_fields({name: value}, load_lexicon())


def test_rows_added_together_are_as_those_added_by_hand(database):
    values = {"title": "第三届桥梁设计赛", "text": "报名", "deadline": date(2026, 5, 1), "fee": None}
    alone = database.write(review.add_by_hand, "li", values, "published", "a").added
    added = [each.id for each in database.write(add_rows, "li", dict.fromkeys("abc", (values, "published")))]
    assert len(added) == 2

    def stored(row):
        own = ("id", "import_key", "race_id", "batch")
        return {
            name: bool(value) if name in own or name.endswith("_at") else value for name, value in row._asdict().items()
        }

    rows = database.read(contest_rows, [alone, *added])
    steps = [database.read(recent_actions, race_id=each)[0] for each in rows]
    assert [stored(rows[each]) for each in added] == [stored(rows[alone])] * 2
    assert list(map(stored, steps)) == [stored(steps[0])] * 3
    assert database.write(review.undo, "li", steps[1].batch) == [steps[1].race_id]


def test_the_list_of_series_sees_each_change_to_an_edition(database):
    def entries():
        first = database.read(histories, ("published",))[0]
        return [(each.id, each.deadline) for edition in first.editions for each in edition.contests]

    name = "2026年中国国际大学生创新大赛"
    race_id = database.write(review.add_by_hand, "li", {"title": name}, "published").added
    assert entries() == [(race_id, None)]
    database.write(review.edit, "li", race_id, {"deadline": date(2026, 5, 1)})
    assert entries() == [(race_id, date(2026, 5, 1))]
    database.write(review.set_status, "li", "reject", [race_id])
    assert entries() == []
