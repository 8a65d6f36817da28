"""Which answers of the second reader count, and what they change."""

import json
from dataclasses import replace
from datetime import date

import pytest

from racecrawl.extract.question import MAX_SENT, question_about, read_reply
from racecrawl.extract.second import asks_the_same, is_unsure, keep_answer, with_answer
from racecrawl.items import Notice, SecondReading

TEXT = """请于１１月５日 17:00 前把材料交到办公室。
培训时间：5月2日至5月9日。
原定~~6月1日~~收齐。上届于2030年6月3日结束。
Forms are due on June 20, 2031.
教务处
2031年4月1日"""
SENTENCE = "请于１１月５日 17:00 前把材料交到办公室。"
DAY, OTHER = date(2031, 11, 5), date(2031, 5, 9)
ANSWER = json.dumps({"quote": "a {b}", "deadline": "2031-11-05"})


def call(**fields):
    return Notice(**{"kind": "contest", "title": "书法大赛", "text": TEXT, "published": date(2031, 4, 1), **fields})


def test_only_likely_contests_that_are_not_sure_are_unsure():
    likely, unlikely = (call(kind="other", contest_probability=each) for each in (0.1, 0.09))
    notices = [call(), likely, call(is_sure=True), unlikely, call(kind="other")]
    assert [is_unsure(each) for each in notices] == [True, True, False, False, False]


@pytest.mark.parametrize("quote", [SENTENCE, "请于11月5日17:00前把材料交到办公室。"])
def test_a_found_deadline_has_the_notices_own_words_and_is_never_sure(quote):
    notice = call(doubts=["no_deadline"])
    read = with_answer(notice, "m", DAY, quote)
    assert (read.deadline, read.deadline_time, read.deadline_evidence) == (DAY, "17:00", SENTENCE)
    assert (read.doubts, read.is_sure, [each.date for each in read.schedule]) == (["second_reader"], False, [DAY])
    assert read.second_reading == SecondReading("m", "found", DAY, SENTENCE)
    assert notice == call(doubts=["no_deadline"])


@pytest.mark.parametrize(
    ("day", "quote"),
    [
        (DAY, "报名截止到11月5日。"),  # not in the notice
        (DAY, None),
        (DAY, "11月5日"),  # no sentence
        (DAY, "把材料交到办公室。"),
        (date(2032, 11, 5), SENTENCE),
        (date(2031, 1, 5), "1月5日 17:00 前把材料交到办公室。"),
        (OTHER, SENTENCE),  # a date of another sentence
        (date(2031, 5, 2), "培训时间：5月2日至5月9日。"),
        (date(2031, 6, 1), "原定~~6月1日~~收齐。"),
        (date(2030, 6, 3), "上届于2030年6月3日结束。"),
        (date(2031, 4, 1), "教务处 2031年4月1日"),
    ],
)
def test_an_answer_that_the_notice_does_not_bear_out_changes_nothing(day, quote):
    notice = call(deadline=OTHER, doubts=["weak_deadline"])
    assert with_answer(notice, "m", day, quote) == replace(notice, second_reading=SecondReading("m", "unfounded"))


def test_a_found_deadline_has_its_own_zone_and_doubt_about_the_year():
    sentence = "The box goes on June 20, 23:59 UTC."
    read = with_answer(call(title="Poetry Prize 2031", text=sentence, published=None), "m", date(2031, 6, 20), sentence)
    assert (read.deadline_time, read.deadline_zone, read.doubts) == ("23:59", "UTC", ["second_reader", "year"])


def test_a_whole_notice_is_no_quote():
    notice = call(text="欢迎参加。" * 70 + TEXT)
    assert with_answer(notice, "m", DAY, notice.text).deadline is None


def test_another_date_replaces_ours_and_says_so():
    notice = call(deadline=OTHER, deadline_time="09:00", deadline_zone="UTC", doubts=["weak_deadline"])
    read = with_answer(notice, "m", date(2031, 6, 20), "forms are due on June 20, 2031")
    assert (read.deadline, read.deadline_time, read.deadline_zone) == (date(2031, 6, 20), None, None)
    assert (set(read.doubts), read.second_reading.first_deadline) == ({"second_reader", "rival_deadline"}, OTHER)


@pytest.mark.parametrize(
    ("kind", "doubts", "left", "is_sure"),
    [
        ("contest", ["weak_deadline", "rival_deadline"], [], True),
        ("contest", ["kind", "weak_deadline"], ["kind"], False),
        ("contest", ["picture"], ["picture"], False),
        ("contest", [], [], False),
        ("other", ["weak_deadline"], [], False),
    ],
)
def test_agreement_lifts_only_doubts_about_the_choice_of_date(kind, doubts, left, is_sure):
    read = with_answer(call(kind=kind, deadline=DAY, deadline_evidence="ours", doubts=doubts), "m", DAY, SENTENCE)
    assert (read.kind, read.doubts, read.is_sure, read.deadline_evidence) == (kind, left, is_sure, "ours")


def test_a_spiders_deadline_stands_even_against_an_earlier_answer():
    given = call(deadline=OTHER)
    given.given = {"deadline": "2031-05-09"}
    assert keep_answer(with_answer(call(), "m", DAY, SENTENCE), given) == given


def test_an_answer_outlasts_an_edit_unless_its_sentence_or_the_dates_change():
    old, edited = with_answer(call(), "m", DAY, SENTENCE), call(text=f"欢迎参加。\n{TEXT}")
    assert asks_the_same(old, edited)
    assert keep_answer(old, edited).deadline == DAY
    assert not asks_the_same(old, call(text=f"现延长至11月20日。\n{TEXT}"))
    reworded = call(text=TEXT.replace("把材料交到办公室", "到场观赛"))
    assert keep_answer(old, reworded) == reworded


def test_a_long_notice_is_sent_as_its_opening_and_the_passages_around_its_dates():
    question = question_about(call(text="欢迎参加。" * 5000 + TEXT))
    assert len(question) < MAX_SENT
    assert SENTENCE in question
    assert "书法大赛" in question
    assert question_about(call(text="时间另行通知。")) is None


@pytest.mark.parametrize(
    "reply",
    [
        ANSWER,
        f"Sure! {{Here}} it is:\n```json\n{ANSWER}\n```\nAnything else?",
        f'<think>{{"deadline": "2031-01-01"}}</think>{ANSWER}',
        f'The form is {{"deadline": "YYYY-MM-DD"}}, so: {{"answer": {ANSWER}}}',
        ANSWER.replace("2031-11-05", "2031/11/5 17:00"),
    ],
)
def test_fenced_and_chatty_replies_are_read(reply):
    assert read_reply(reply) == (DAY, "a {b}")


@pytest.mark.parametrize(
    "reply",
    ["", "No.", ANSWER[:-5], '{"deadline": null}', '{"deadline": "2031-13-45"}', '{"deadline": [1], "quote": 2}'],
)
def test_other_replies_give_no_date(reply):
    assert read_reply(reply) == (None, None)
