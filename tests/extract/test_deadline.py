import random
from datetime import date

import pytest

from racecrawl.extract.facts.deadline import MAX_DATES, read_deadline
from racecrawl.extract.lexicon import fold, load_lexicon
from racecrawl.training.deadline import deadline_choices, made_up_sentences
from racecrawl.training.examples import Example
from racecrawl.training.fitting import Choices

SENTENCES, MONDAY = made_up_sentences()


def read(body, title="通知", published=MONDAY):
    text = f"{title}\n{body}"
    return read_deadline(text, fold(text), published, load_lexicon())


def answer(body, **given):
    winner = read(body, **given).winner
    return winner and f"{winner.milestone.date} {winner.milestone.time or ''}".strip()


@pytest.mark.parametrize(("body", "expected"), SENTENCES.items())
def test_the_shipped_weights_hold_what_they_were_taught(body, expected):
    assert answer(body) == (expected or None)


@pytest.mark.parametrize(
    ("title", "body", "published", "expected"),
    [
        ("通知", "请于1月10日前报名。", date(2024, 12, 15), "2025-01-10"),
        ("通知", "征稿：12月20日至次年1月10日", date(2024, 12, 1), "2025-01-10"),
        ("2026新年长跑", "报名截止12月28日。", date(2025, 12, 1), "2025-12-28"),
        ("2026新年长跑", "报名截止12月28日。比赛时间：2026年1月1日", None, "2025-12-28"),
        ("2025年书法比赛", "报名截止4月8日。", None, "2025-04-08"),
        ("书法比赛", "报名截止4月8日。\n校团委\n2023年3月20日", None, "2023-04-08"),
        ("114年度書法比賽", "報名至4月8日止。", None, "2025-04-08"),
        ("Photo prize", "The contest runs March 10-28, 2025.", None, "2025-03-28"),
        ("Chess cup", "The contest runs March 10-28, 2025.", None, None),
        ("Code Cup 2025", "Register by Friday, December 6.", None, "2024-12-06"),
        ("书法比赛", "报名截止4月8日。", None, None),
        ("书法比赛", "本周五前报名。", None, None),
    ],
)
def test_the_year_comes_from_the_notice_or_there_is_no_deadline(title, body, published, expected):
    assert answer(body, title=title, published=published) == expected


@pytest.mark.parametrize(
    ("body", "evidence"),
    [
        ("欢迎参加。請於３月２０日前報名。名额有限。", "請於３月２０日前報名。"),
        ("二、报名时间\n3月5日至20日\n三、奖项", "二、报名时间\n3月5日至20日"),
        ("All welcome. Enter by Mar. 21 at 5 p.m. online. Good luck!", "Enter by Mar. 21 at 5 p.m. online."),
        ("March 10\nRegistration opens\nApril 4\nRegistration closes", "April 4\nRegistration closes"),
    ],
)
def test_evidence_is_the_sentence_as_written(body, evidence):
    assert read(body).winner.milestone.evidence == evidence


def test_schedule_holds_the_other_dates_with_their_roles():
    body = "发布日期：2025年3月3日\n报名：3月5日至20日\n4月10日前提交作品。\n"
    body += "决赛：5月1日\n颁奖：5月9日\n大赛组委会\n2025年3月3日"
    assert [(each.role, each.start, each.date) for each in read(body).schedule] == [
        ("registration", date(2025, 3, 5), date(2025, 3, 20)),
        ("submission", None, date(2025, 4, 10)),
        ("event", None, date(2025, 5, 1)),
        ("other", None, date(2025, 5, 9)),
    ]


def test_a_replaced_date_is_not_the_start_of_a_period():
    [milestone] = read("Deadline: ~~April 1~~ April 15").schedule
    assert (milestone.start, milestone.date) == (None, date(2025, 4, 15))


def test_a_deadline_is_found_after_a_long_table_of_dates():
    reading = read("第一轮比赛 3月8日\n" * (3 * MAX_DATES) + "报名截止：3月6日")
    assert reading.winner.milestone.date == date(2025, 3, 6)
    assert len(reading.candidates) <= MAX_DATES


def test_no_text_raises_and_evidence_always_stands_in_it():
    rng = random.Random(3)
    bodies = list(SENTENCES)
    for _ in range(1500):
        cuts = ((body, rng.randrange(len(body))) for body in rng.choices(bodies, k=8))
        body = "".join(body[start : start + rng.randrange(1, 16)] for body, start in cuts)
        reading = read(body, published=rng.choice([None, MONDAY, date.min, date.max]))
        for each in reading.candidates:
            assert each.milestone.evidence in f"通知\n{body}"
            assert each.verdict


APRIL = date(2025, 4, 1)


@pytest.mark.parametrize(
    ("body", "steps"),
    [
        ("系统开放时间为4月5日，我校报名截止日期为6月16日。", ["opening 04-05", "registration 06-16"]),
        ("Registration opens on April 5 and closes on June 16.", ["opening 04-05", "registration 06-16"]),
        ("4月5日起接受投稿。截稿日期：6月16日", ["opening 04-05", "submission 06-16"]),
        ("报名截止时间：5月10日。作品提交截止时间延长至5月30日。", ["registration 05-10", "submission 05-30"]),
        ("报名截止日期由5月20日提前至5月10日。", ["registration 05-10"]),
        ("The entry deadline has moved from May 20 to May 10.", ["registration 05-10"]),
        ("The race has a 2.6-Mile course.", []),
        ("The race is a 6.2 mi loop, or a 3.1-kilometre one.", []),
    ],
)
def test_schedule_tells_opening_from_closing_and_drops_what_no_longer_holds(body, steps):
    assert [f"{each.role} {each.date:%m-%d}" for each in read(body, published=APRIL).schedule] == steps


@pytest.mark.parametrize(
    ("body", "zone"),
    [
        ("Deadline: May 2, 11:59 P.M. Anywhere on Earth", "-12:00"),
        ("Entries are due May 2 (23:59 AoE).", "-12:00"),
        ("Deadline (AoE): May 2", "-12:00"),
        ("Deadline: May 2\nAll deadlines are at 11:59 PM UTC.", "UTC"),
        ("Submit by 17:00 UTC on 2 May.", "UTC"),
        ("Deadline: 2025-05-02T17:00:00Z", "UTC"),
        ("Deadline: May 2, Pacific Time", "America/Los_Angeles"),
        ("Deadline: May 2 at 5 p.m. Pacific.", "America/Los_Angeles"),
        ("Enter by 5:00 pm Eastern Daylight Time on May 2.", "America/New_York"),
        ("Entries close on 2 May, 23:59 (UK time).", "Europe/London"),
        ("Deadline: May 2, 5pm CST", "America/Chicago"),
        ("报名截止：5月2日17:00 CST", "Asia/Shanghai"),
        ("报名截止：北京时间5月2日17:00", "Asia/Shanghai"),
        ("请于5月2日前（北京时间）报名。", "Asia/Shanghai"),
        ("報名截止：5月2日17:00（臺灣時間）", "Asia/Taipei"),
        ("报名截止：美国东部时间5月2日下午3点", "America/New_York"),
        ("报名截止：5月2日 23:59 (GMT+8)", "+08:00"),
        ("Deadline: May 2, 18:00 UTC+5:30", "+05:30"),
        ("Deadline: May 2, 18:00 local time", None),
        ("Deadline: May 2. The final starts on June 1 at 09:00 UTC.", None),
        ("报名截止：5月2日17:00", None),
    ],
)
def test_the_zone_is_kept(body, zone):
    winner = read(body, title="").winner
    assert (winner.milestone.date, winner.zone) == (date(2025, 5, 2), zone)


@pytest.mark.parametrize(
    ("title", "body", "published", "expected", "is_guessed"),
    [
        ("大赛", "选手须为1990年1月1日以后出生。报名截止5月8日。决赛：2025年6月1日", None, "2025-05-08", True),
        ("大赛", "本会成立于2003年。报名截止5月8日。", None, None, None),
        ("Prize", "Founded in 2009, the prize is back. Enter by May 8.", None, None, None),
        ("2025年大赛", "报名截止5月8日（周四）。", None, "2025-05-08", False),
        ("大赛", "报名截止5月8日。", APRIL, "2025-05-08", False),
        ("2025年大赛", "报名截止2024年5月8日。", APRIL, "2025-05-08", True),
        ("2024年大赛", "报名截止2024年5月8日。", APRIL, "2024-05-08", False),
        ("2028年大赛", "报名截止2028年5月8日。", APRIL, "2028-05-08", False),
    ],
)
def test_a_year_is_not_taken_from_a_limit_and_a_guess_says_so(title, body, published, expected, is_guessed):
    winner = read(body, title, published).winner
    assert (winner and str(winner.milestone.date), winner and winner.is_year_guessed) == (expected, is_guessed)


def test_the_days_and_none_share_one_probability():
    reading = read("3月20日前报名。报名截止：3月20日。4月10日前提交作品。决赛：5月1日")
    days = {each.milestone.date: each.probability for each in reading.candidates}
    assert sum(days.values()) + reading.none_probability == pytest.approx(1)
    assert reading.winner.probability > 0.9
    assert reading.rival.milestone.date == date(2025, 4, 10)


def test_training_learns_a_word_that_institutions_share_and_keeps_no_word_of_one_alone():
    lessons = [(name, f"封箱：4月{day}日前", f"2025-04-0{day}") for name in "abc" for day in range(1, 9)]
    lessons += [(name, f"晒谷：4月{day}日前", "") for name in "abc" for day in range(1, 9)]
    lessons += [("a", "找欧阳锋：4月3日前", "2025-04-03")]
    examples = [Example({"deadline": [day]}, name, "通知", body, MONDAY) for name, body, day in lessons]
    lexicon = load_lexicon()
    model = Choices([(each.institution, one) for each in examples for one in deadline_choices(each, lexicon)]).fit(0.1)
    text = "通知\n晒谷：4月2日前。封箱：4月20日前"
    assert read_deadline(text, text, MONDAY, lexicon).winner is None
    assert read_deadline(text, text, MONDAY, lexicon.with_models({"deadline": model})).winner.milestone.date.day == 20
    assert "欧阳" not in model.dumps()
