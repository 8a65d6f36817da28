from datetime import date

import pytest

from racecrawl.extract import complete
from racecrawl.extract.explain import explain
from racecrawl.items import Notice

TITLE = "关于举办第三届校园摄影大赛的通知"
CALL = "一、参赛对象：全校学生。\n二、奖项设置：一等奖2名。\n三、报名截止时间：5月10日。"


def read(text=CALL, **fields):
    notice = Notice(**{"title": TITLE, "text": text, "published": date(2031, 4, 1), **fields})
    complete(notice)
    return notice


def test_a_plain_call_is_sure():
    notice = read()
    assert (notice.is_sure, notice.doubts) == (True, [])
    assert 0.9 < notice.contest_probability <= 1


@pytest.mark.parametrize(
    ("fields", "doubt"),
    [
        ({"text": CALL.rpartition("\n")[0]}, "no_deadline"),
        ({"text": CALL.replace("5月", "2030年5月") + "\n决赛于2031年6月1日举行。"}, "year"),
        ({"flags": ["login"]}, "unread"),
        ({"contest_probability": 0.6}, "kind"),
        ({"doubts": ["picture"]}, "picture"),
    ],
)
def test_a_doubt_is_named(fields, doubt):
    notice = read(**fields)
    assert (notice.kind, notice.is_sure, notice.doubts) == ("contest", False, [doubt])


def test_what_a_spider_gave_is_certain():
    notice = read("", title="通知", kind="contest", deadline=date(2031, 5, 1))
    assert (notice.contest_probability, notice.is_sure) == (1, True)
    notice = read(kind="other")
    assert (notice.contest_probability, notice.is_sure, notice.doubts) == (0, False, [])


def test_a_notice_that_is_plainly_no_contest_is_not_worth_a_look():
    notice = read("请于5月10日前完成选课。", title="关于下学期选课的通知")
    assert notice.contest_probability < 0.1
    assert (notice.is_sure, notice.doubts) == (False, [])


def test_the_explanation_gives_the_chances_and_the_doubts():
    notice = Notice(title=TITLE)
    lines = dict(line.split(maxsplit=1) for line in explain(notice, complete(notice)).splitlines())
    assert lines["Chances"].startswith("contest 9")
    assert "title “大赛”" in lines["Weightiest"]
    assert lines["Sure"] == "no. No deadline was found."
