from datetime import date
from itertools import permutations

import pytest

from racecrawl.catalog.compose import compose
from racecrawl.extract.facts.entering import read_how_to_enter
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Attachment, Contest, Round, from_record
from tests.store.test_merging import NAME, post

RULES = Attachment("竞赛章程.pdf", "https://bridge.org/rules.pdf")
FORM = Attachment("校赛报名表.docx", "https://qinghe.edu.cn/form.docx")


def national(due=30, **fields):
    text = "一、参赛对象\n在校本科生。\n二、报名方式\n登录大赛官网报名。\n三、奖项\n设一等奖。"
    usual = {"level": "national", "registration_url": "https://bridge.org/enter", "attachments": [RULES], "text": text}
    return post(f"关于举办{NAME}的通知", due=due, **usual | fields)


def campus(due=10, **fields):
    usual = {"text": "请将报名表发送至教务处。逾期不候。", "contact": "电话：12345678", "attachments": [FORM]}
    return post(f"关于举办{NAME}校内选拔赛的通知", "qinghe.edu.cn", day=5, due=due, **usual | fields)


def composed(*notices):
    return from_record(Contest, compose(dict(enumerate(notices, 1)), 1))


def test_each_round_has_its_deadline_its_way_to_enter_and_its_files():
    sheet = Attachment("汇总表.xlsx", "https://qinghe.edu.cn/sheet.xlsx")
    extension = post(f"关于{NAME}报名时间延长的通知", "qinghe.edu.cn", day=9, due=12, attachments=[sheet])
    own = Round("campus", date(2031, 5, 12), contact="电话：12345678", attachments=[FORM, sheet], url=campus().url)
    wider = Round("national", date(2031, 5, 30), attachments=[RULES], url=national().url)
    own.how_to_enter, wider.how_to_enter = "请将报名表发送至教务处。", "登录大赛官网报名。"
    wider.registration_url = "https://bridge.org/enter"
    for order in permutations([national(), campus(), extension]):
        contest = composed(*order)
        assert contest.rounds == [own, wider]
        assert sorted(each.url for each in contest.attachments) == [RULES.url, FORM.url, sheet.url]


@pytest.mark.parametrize(("own", "wider"), [(30, 30), (None, 30), (10, None), (None, None)])
def test_a_campus_round_is_one_whatever_its_date(own, wider):
    contest = composed(national(wider), campus(own))
    assert [(each.level, each.deadline and each.deadline.day) for each in contest.rounds] == [
        ("campus", own),
        ("national", wider),
    ]


def test_a_repost_is_no_round_and_repeats_no_file():
    copy = Attachment(RULES.name, "https://qinghe.edu.cn/1.pdf")
    contest = composed(national(), post(f"转发：{NAME}", "qinghe.edu.cn", due=30, attachments=[copy, FORM]))
    assert (contest.rounds, contest.attachments) == ([], [RULES, FORM])
    assert not composed(national(), post(f"关于组织参加{NAME}的通知", "qinghe.edu.cn", due=30)).rounds


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("（二）报名办法\n1.填写报名表。\n2.交至学院。\n（三）评审\n专家评审。", "1.填写报名表。\n2.交至学院。"),
        ("参赛方式：三人一队\n報名方式：請至官網報名\n联系人：办公室", "請至官網報名"),
        ("How to enter\nSend three photos by email.\nPrizes\nA camera.", "Send three photos by email."),
        ("欢迎参加。请扫描二维码报名。名额有限。", "请扫描二维码报名。"),
        ("三、安排 1 、报名方式：加群填表 2 、评审时间：另定", "加群填表"),
        ("欢迎参加。二、报名方式：请在群内报名（详见附件）。三、奖项设置：若干。", "请在群内报名（详见附件）。"),
        ("一、对象 在校生 二、报名方式 发送至 a@b.test 三、奖项设置 若干", "发送至 a@b.test"),
        ("报名方式：一、二年级到学院报名。", "一、二年级到学院报名。"),
        ("报名方式另行通知。", None),
        ("报名方式：" + "请按要求报名。" * 100, "请按要求报名。" * 57 + "…"),
    ],
)
def test_how_to_enter_is_quoted(text, words):
    assert read_how_to_enter(text, load_lexicon()) == words
