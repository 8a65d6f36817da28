"""The second reader's questions and answers in the database."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from unittest.mock import ANY

import pytest

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.editing.review import dismiss_notice, set_status
from racecrawl.catalog.ingest import ingest
from racecrawl.catalog.reextract import reextract
from racecrawl.catalog.second import next_question, save_reply
from racecrawl.extract import read_afresh
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Page
from racecrawl.store.questions import count_question, give_back, unanswered_ids
from tests.support.pages import article, contest_title

TODAY, DAY = date(2031, 4, 2), date(2031, 6, 9)
SENTENCE = "6月9日那天办公室有人值班。"
REPLY = json.dumps({"quote": SENTENCE, "deadline": "2031-06-09"})


def call(number=1, extra="", given=None, **fields):
    url = f"http://example.edu/{number}.htm"
    html = article(contest_title(number), "另行通知", f"<p>{SENTENCE}</p>{extra}")
    notice = read_afresh({"url": url, **(given or {})}, Page(url, html), load_lexicon())
    vars(notice).update(fields)
    return notice


def question(database):
    return database.read(next_question, database.read(unanswered_ids, TODAY))


def answer(database, asked):
    return database.write(save_reply, asked, "m", REPLY, load_lexicon())


def contest(database):
    return database.read(load_contests, [1])[0]


def test_an_answer_outlasts_visits_and_reextract_and_gives_way_to_a_new_date(database):
    database.write(ingest, [call()])
    assert answer(database, question(database)) == "found"
    database.write(set_status, "ann", "publish", [1])
    published = contest(database)
    assert (published.deadline, published.revision, published.second_reading.reader) == (DAY, 1, "m")
    (saved,) = database.write(ingest, [call(extra="<p>浏览次数：7</p>")])
    assert (saved.outcome, saved.notice.deadline) == ("unchanged", DAY)
    assert reextract(database, load_lexicon()).counts["differ"] == 0
    # The counter is a part of the text, and may move the probability in its last digit.
    probability = pytest.approx(published.contest_probability, 0.01)
    assert contest(database) == replace(published, contest_probability=probability, updated_at=ANY)
    database.write(ingest, [call(extra="<p>报名截止时间延长至2031年7月1日。</p>")])
    assert contest(database).is_changed
    database.write(set_status, "ann", "publish", [1])
    assert (contest(database).deadline, contest(database).second_reading) == (date(2031, 7, 1), None)


def test_only_recent_unsure_notices_that_await_review_are_asked_about(database):
    maybe = {"kind": "other", "contest_probability": 0.1}
    notices = [
        call(1),
        call(2, **maybe),
        call(3, **maybe),
        call(4, kind="other", contest_probability=0.09),
        call(5, is_sure=True),
        call(6, published=date(2030, 1, 1)),
        call(7, given={"deadline": "2031-05-05"}),
    ]
    ids = [each.id for each in database.write(ingest, notices)]
    database.write(ingest, [call(8)], publish=True)
    database.write(dismiss_notice, "ann", ids[2])
    asked = []
    while each := question(database):
        asked.append(each.notice_id)
        assert answer(database, each) == "found"
    assert asked == ids[:2]


def test_an_answer_that_comes_after_an_edit_or_a_review_is_dropped(database):
    database.write(ingest, [call()])
    asked = question(database)
    database.write(ingest, [call(extra="<p>欢迎参加。</p>")])
    assert answer(database, asked) is None
    asked = question(database)
    database.write(set_status, "ann", "publish", [1])
    assert answer(database, asked) is None
    assert contest(database).deadline is None


def test_crawls_share_the_days_cap_and_never_ask_one_question_at_once(database):
    with ThreadPoolExecutor(4) as pool:
        granted = list(pool.map(lambda name: database.write(count_question, name, TODAY, 3), "abcdefgh"))
    assert (granted.count(True), granted.count(None)) == (3, 5)
    assert [database.write(count_question, "a", DAY, 3) for _ in range(2)] == [True, False]
    database.write(give_back, "a", DAY)
    assert database.write(count_question, "a", DAY, 3)
