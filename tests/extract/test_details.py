import random

import pytest

from racecrawl.extract.facts import read_facts
from racecrawl.extract.facts.details import Details, read_details
from racecrawl.extract.lexicon import load_lexicon


def details(text="", title=None, links=(), organizers=()):
    return read_details(title, text, list(links), list(organizers), load_lexicon())


@pytest.mark.parametrize(
    ("field", "text", "value"),
    [
        ("eligibility", "二、参赛对象\n全日制本科生。每队三人。", "全日制本科生"),
        ("eligibility", "參賽資格：年滿18歲之民眾", "年滿18歲之民眾"),
        ("eligibility", "现面向全市中小学生征集作品。", "全市中小学生"),
        ("eligibility", "面向国家重大需求，开展研究。", None),
        (
            "eligibility",
            "The prize is open to UK residents aged 16 or over. Enter now.",
            "UK residents aged 16 or over",
        ),
        ("eligibility", "Who can enter?\nStudents in grades 9-12.", "Students in grades 9-12"),
        ("eligibility", "We are open to suggestions.", None),
        ("fee", "报名费：每队200元，一等奖5000元。", "每队200元"),
        ("fee", "報名費新臺幣１，２００元／人", "１，２００元／人"),
        ("fee", "本次比赛不收取报名费，冠军奖金500元。", "不收取报名费"),
        ("fee", "报名费由学校承担，一等奖奖金500元。", None),
        ("fee", "The entry fee is £7.50 per poem.", "£7.50 per poem"),
        ("fee", "There is no entry fee and the winner gets $100.", "no entry fee"),
        ("fee", "提供免费午餐。", None),
        ("prize", "一等奖2名，奖金3000元；特等奖1名，奖金5000元", "特等奖1名，奖金5000元"),
        ("prize", "總獎金30萬元，首獎十萬元。", "首獎十萬元"),
        ("prize", "一等奖颁发证书，二等奖500元。", None),
        ("prize", "大赛总奖金30万元。", "总奖金30万元"),
        ("prize", "获奖者可得1000元奖金。", "1000元奖金"),
        ("prize", "二等奖奖金500元。报名费50元。", None),
        ("prize", "学校为获奖者颁发证书和奖品。", "颁发证书和奖品"),
        ("prize", "Compete for $10,000 in prizes.", "$10,000 in prizes"),
        ("prize", "There is a prize pool of €5,000.", "prize pool of €5,000"),
        ("prize", "Prizes include books and mugs. The fee is $5.", "Prizes include books and mugs"),
        ("contact", "联系人：林老师 电话：010-55501234 地点：主楼", "联系人：林老师；电话：010-55501234"),
        ("contact", "联 系 人：林青、周白\n邮箱：Lin@a.example", "联 系 人：林青、周白；邮箱：Lin@a.example"),
        pytest.param(
            "contact",
            f"请加QQ群（55501234）。{'作品须原创。' * 3000}联系人：林青",
            "联系人：林青；QQ群（55501234）",
            id="long",
        ),
        ("contact", "詳情請洽(06)555-0123分機12。", "洽(06)555-0123分機12"),
        (
            "contact",
            "Questions? Write to ada@a.example or phone +44 20 5550 1234.",
            "ada@a.example; phone +44 20 5550 1234",
        ),
        ("contact", "Contact: Ada Moss, ada@a.example", "Contact: Ada Moss; ada@a.example"),
        ("contact", "作品发送至邮箱：in@a.example。", None),
        ("contact", "新聞聯絡人：林青 電話：5550123", None),
        ("contact", "联系人：____ 电话：____ 日期：2031-04-01", None),
        ("prize", "First prize: £1,000. Second prize: £200.", "First prize: £1,000"),
        ("prize", "There is a $500 grand prize and a $100 second prize.", "$500 grand prize"),
        ("prize", "1st Place ($300)", "1st Place $300"),
        ("prize", "Grand prize: a weekend in Lisbon.", "Grand prize: a weekend in Lisbon"),
        ("place", "报名地点：办公楼101\n比赛地点：东区体育馆", "东区体育馆"),
        ("place", "请提交纸质报名表。\n地点：办公楼101", None),
        ("place", "比赛地点：另行通知", None),
        ("place", "決賽將於6月1日在市立圖書館舉行。", "市立圖書館"),
        ("place", "Venue | Town Hall, Otley", "Town Hall, Otley"),
        ("place", "The final will be held at Oak Hall on 3 May.", "Oak Hall"),
        ("place", "It will be held in two rounds. The final takes place in March.", None),
        (
            "registration_url",
            "官网：http://a.example/\n报名网址：https://a.example/Go?id=1。",
            "https://a.example/Go?id=1",
        ),
        ("registration_url", "请登录www.a.example报名。", "http://www.a.example"),
        ("registration_url", "报名表下载：http://a.example/form.docx", None),
        ("registration_url", "Last year's photos are at https://a.example/photos.", None),
    ],
)
def test_values_are_in_the_notices_own_words(field, text, value):
    assert getattr(details(text), field) == value


@pytest.mark.parametrize(
    ("title", "text", "level"),
    [
        ("全国大学生化学竞赛校内选拔赛通知", "", "campus"),
        ("全国大学生化学竞赛通知", "现决定举办该竞赛校内选拔赛。", "campus"),
        ("全国大学生化学竞赛（湖北赛区）通知", "", "provincial"),
        ("关于组织参加全国大学生化学竞赛的通知", "参赛对象：全校学生", "national"),
        ("中国海洋大学摄影比赛", "", "campus"),
        ("江城大学国际象棋比赛", "", "campus"),
        ("“我看世界”成都市征文比赛", "", "city"),
        ("花蓮路跑開放報名 歡迎全國跑友", "", None),
        ("International Piano Competition", "", "international"),
        ("Haiku Contest", "It is open to poets from around the world.", "international"),
        ("Haiku Contest", "", None),
    ],
)
def test_level_is_that_of_the_round_called_for(title, text, level):
    assert details(text, title).level == level


def test_the_registration_link_is_a_web_page_named_as_such():
    links = [
        ("Register", "javascript:alert(1)"),
        ("Register", "http://[broken"),
        ("Entry form", "https://a.example/form.pdf"),
        ("Sign up for our newsletter", "https://a.example/news"),
        ("here", "https://a.example/join"),
    ]
    assert details("You can register here.", links=links).registration_url == "https://a.example/join"
    assert details("", links=links[:-1]).registration_url is None


def test_nothing_stated_gives_nothing():
    assert details("欢迎参加。") == Details()


def test_a_long_value_is_cut():
    value = details("参赛对象：" + "在校学生、" * 200).eligibility
    assert len(value) <= 81
    assert value.endswith("在校学生…")


def test_no_text_raises():
    pieces = [
        *("由", "主办", "单位", "：", "(", ")", "、", "和", "举办", "赛", "地点", "报名费", "一等奖", "元", "9"),
        *("面向", "将在", "举行", "学会", "http://", "www.", "[", "İ", "\ud800"),
        *("\n", " ", "the ", "Organizers", "hosted by ", "Oak", " presents", "be held at ", "open to ", "$", "."),
    ]
    chance = random.Random(7)
    for _ in range(1500):
        title, text = ("".join(chance.choices(pieces, k=chance.randrange(size))) for size in (6, 25))
        hosts = read_facts(title, text, None, load_lexicon()).organizers
        found = details(text, title, organizers=hosts)
        assert all(name and name in f"{' '.join(title.split())}\n{text}" for name in hosts)
        assert "" not in vars(found).values()
