"""Texts as they come from a group chat."""

from datetime import date

import pytest

from racecrawl.catalog.intake import read_notice
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.extract.pasted import link_in, notice_from_message, read_message

NAME = "第五届校园机器人大赛"
BODY = "面向全校本科生，请于3月20日17:00前完成报名。"


def read(pasted, today=date(2031, 3, 1)):
    message = read_message(pasted)
    blank = notice_from_message(message.text, message.url, load_lexicon())
    return read_notice(blank, message.sent or today, load_lexicon()).notice


@pytest.mark.parametrize(
    ("pasted", "title"),
    [
        (f"{NAME}\n{BODY}", NAME),
        (f"@所有人\u2005\r\n📢[太阳]{NAME}！！\r\n\r\n{BODY}\r\n[图片]", NAME),
        (f"@全体成员 各位同学：\n学校将举办{NAME}，{BODY}", NAME),
        (f"“动手，动脑”{NAME}\n{BODY}", f"“动手，动脑”{NAME}"),
        (f"【{NAME}】{BODY}", NAME),
        (f"教务处老师 2031/3/2 10:22:11\n各位同学好\n关于举办{NAME}的通知\n{BODY}", f"关于举办{NAME}的通知"),
        (f"教务处老师: 03-02 10:22:11\n{NAME}开始啦，{BODY}", NAME),
    ],
)
def test_a_message_gives_its_title_and_a_deadline_whose_year_is_in_doubt(pasted, title):
    notice = read(pasted)
    assert (notice.title, notice.deadline, notice.deadline_time) == (title, date(2031, 3, 20), "17:00")
    assert "year" in notice.doubts and notice.published is None
    assert BODY in notice.text and not any(each in notice.text for each in ("@", "[图片]", "教务处老师"))


def test_the_year_is_that_of_the_text_or_else_of_the_sending():
    stated = read(f"{NAME}\n报名截止时间：2029年3月20日。")
    assert stated.deadline == date(2029, 3, 20) and "year" not in stated.doubts
    assert read(f"2025年{NAME}\n{BODY}").deadline == date(2025, 3, 20)
    assert read(f"老师 2028-03-02 9:01:02\n{NAME}\n{BODY}").deadline == date(2028, 3, 20)
    assert read(f"{NAME}\n报名截止时间：1月10日。", date(2031, 12, 20)).deadline == date(2032, 1, 10)


def test_a_first_line_that_gives_a_deadline_is_no_sender():
    assert read(f"报名截止 2031/3/20 17:00\n{NAME}欢迎参加。").deadline == date(2031, 3, 20)


def test_a_link_is_fetched_only_where_it_comes_with_no_notice():
    url = "https://example.edu/info/1.htm"
    assert {link_in(each) for each in (url, f" {url}\n", f"【{NAME}】{url}", f"{NAME}\n{url}。")} == {url}
    assert link_in("example.edu/info/1.htm") == "http://example.edu/info/1.htm"
    assert {link_in(each) for each in (NAME, f"{url}\n{BODY}", f"{url} {url}x", "Node.js")} == {None}
    assert read(f"{url}\n{NAME}\n{BODY}").url == url
