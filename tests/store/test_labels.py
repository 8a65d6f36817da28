"""What the editor's decisions say about notices."""

from datetime import date, timedelta

import pytest

from racecrawl.catalog.contests import refresh
from racecrawl.catalog.editing import review
from racecrawl.catalog.ingest import ingest
from racecrawl.catalog.labels import MAX_READ_AT_ONCE, editor_labels
from racecrawl.store.notices import rewrite_notice
from tests.store.rows import notice

DUE = date.today() + timedelta(20)
LATER = DUE + timedelta(9)
NAMES = ["摄影", "机器人", "合唱", "书法", "辩论", "围棋", "烹饪", "翻译", "建模", "舞蹈", "篮球"]
_SAID = ("decision", "kind", "deadline", "category", "organizers", "doubtful")


def call(name, due=DUE, **fields):
    usual = {"title": f"{name}大赛", "text": f"{name}，团委主办。报名截止：{due}", "deadline": due, "category": "arts"}
    return notice(name, **usual | {"organizers": ["团委"]} | fields)


class Desk:
    def __init__(self, database):
        self.database = database

    def crawl(self, *notices, **options):
        return self.database.write(ingest, list(notices), **options)

    def __call__(self, step, *arguments, **options):
        return self.database.write(step, "editor", *arguments, **options)

    def said(self):
        labels = self.database.read(editor_labels)
        return {each["title"][:-2]: {key: each[key] for key in _SAID if key in each} for each in labels}


@pytest.fixture
def desk(database):
    return Desk(database)


def test_each_decision_says_what_the_editor_saw_and_no_more(desk):
    calls = [call(name, doubts=["kind"] * (name == "辩论")) for name in NAMES[:7]]
    saved = desk.crawl(*calls, call("翻译", kind="other"), call("建模", kind="result"))
    listed, opened, edited, unwanted, doubted, wrong, withdrawn = (each.race_id for each in saved[:7])
    desk(review.set_status, "publish", [listed, withdrawn])
    desk(review.set_status, "publish", [opened], is_opened=True)
    desk(review.edit, edited, {"deadline": None, "category": "language", "place": "礼堂"})
    desk(review.set_status, "reject", [unwanted, doubted, withdrawn])
    desk(review.set_status, "no_contest", [wrong])
    desk(review.rescue, saved[7].id)
    desk(review.dismiss_notice, saved[8].id)
    published = {"decision": "published", "kind": "contest", "deadline": [str(DUE)]}
    assert desk.said() == {
        "摄影": published,
        "机器人": published | {"category": ["arts"], "organizers": ["团委"]},
        "合唱": {"decision": "corrected", "kind": "contest", "deadline": None, "category": ["language"]},
        "书法": {"decision": "rejected", "kind": "other", "doubtful": True},
        "辩论": {"decision": "rejected", "kind": "other"},
        "围棋": {"decision": "no contest", "kind": "other"},
        "烹饪": published,
        "翻译": {"decision": "rescued", "kind": "contest"},
        "建模": {"decision": "dismissed", "kind": "result"},
    }
    label = desk.database.read(editor_labels)[0]
    assert (label["id"], label["site"], label["text"]) == (f"notice-{saved[0].id}", "example.edu", calls[0].text)


def test_a_rescue_that_is_rejected_does_not_make_a_contest(desk):
    (saved,) = desk.crawl(call("翻译", kind="other"))
    desk(review.set_status, "reject", [desk(review.rescue, saved.id).added])
    assert desk.said() == {"翻译": {"decision": "rejected", "kind": "other", "doubtful": True}}


def test_what_was_not_read_or_was_taken_back_says_nothing(desk):
    desk.crawl(call("田径"), publish=True)
    ids = [each.race_id for each in desk.crawl(*(call(name, is_sure=True) for name in NAMES))]
    assert len(ids) > MAX_READ_AT_ONCE
    desk(review.set_status, "publish", ids)
    desk(review.set_status, "requeue", ids)
    row = desk(review.edit, ids[0], {"place": "礼堂"}).rows[ids[0]]
    assert desk(review.publish_sure, {ids[0]: review.version_of(row)}, date.today()).rows == {}
    row = desk(review.set_status, "requeue", [ids[0]]).rows[ids[0]]
    assert desk(review.publish_sure, {ids[0]: review.version_of(row)}, date.today()).rows
    desk(review.undo, desk(review.edit, ids[1], {"deadline": LATER}).batch)
    desk(review.set_status, "no_contest", [ids[2]])
    desk(review.set_status, "requeue", [ids[2]])
    desk(review.edit, ids[3], {"deadline": LATER})
    desk(review.edit, ids[3], {}, ["deadline"])
    (result,) = desk.crawl(call("获奖", kind="result"))
    desk(review.undo, desk(review.dismiss_notice, result.id).batch)
    desk(review.merge, ids[4], [desk(review.rescue, result.id).added])
    assert desk.said() == {}


def test_a_merged_contest_gives_its_deadline_only_to_notices_that_state_it(desk):
    stating = call("合唱", deadline=None)
    ids = [each.race_id for each in desk.crawl(call("摄影"), call("书法", LATER), stating)]
    desk(review.merge_all, ids)
    desk(review.set_status, "publish", ids[:1])
    assert {name: each.get("deadline") for name, each in desk.said().items()} == {
        "摄影": [str(DUE)],
        "书法": None,
        "合唱": [str(DUE)],
    }


def test_a_label_follows_neither_the_source_nor_a_new_reading(desk):
    changed, reread = desk.crawl(call("摄影"), call("书法"))
    desk(review.set_status, "publish", [changed.race_id, reread.race_id])
    before = desk.database.read(editor_labels)
    assert desk.crawl(call("摄影", LATER))[0].outcome == "changed"
    reread.notice.deadline = LATER
    desk.database.write(rewrite_notice, reread.id, reread.notice)
    desk.database.write(refresh, [reread.race_id])
    assert desk.database.read(editor_labels) == before

    desk(review.set_status, "publish", [changed.race_id])
    label = desk.database.read(editor_labels)[0]
    assert (label["deadline"], str(LATER) in label["text"]) == ([str(LATER)], True)
