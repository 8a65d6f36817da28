"""The titles of pages and files, and a file's date."""

from datetime import date

import pytest

from racecrawl.extract import read
from racecrawl.extract.files import headline_of, signature_date
from racecrawl.extract.lexicon import load_lexicon
from tests.extract.test_page import PROSE, TITLE


@pytest.mark.parametrize(
    "heading",
    [
        f"{TITLE}<span>2031-04-02</span>",
        f"{TITLE} <small>发布时间：2031年4月2日 浏览：31</small>",
        f"[2031-04-02] {TITLE}",
        f"2031/04/02 {TITLE}",
        f"通知公告 | {TITLE}",
        f"首页 &gt; 学科竞赛 &gt; {TITLE}",
        f"{TITLE}-通知公告-青河学院",
    ],
)
def test_a_pages_title_loses_what_shares_its_line(heading):
    assert read(f"<title>{TITLE}-青河学院</title><h1>{heading}</h1><div>{PROSE}</div>").title == TITLE


@pytest.mark.parametrize(
    "title",
    [
        "纸桥大赛报名延长至2031-05-20",
        "2031年5月9日纸桥大赛决赛安排",
        "Paper Bridge Contest - Round 2",
        "纸桥大赛 | 等你来战",
    ],
)
def test_a_pages_title_keeps_its_own_dates_and_parts(title):
    assert read(f"<title>{title}</title><h1>{title}</h1><div>{PROSE}</div>").title == title


@pytest.mark.parametrize(
    ("head", "title"),
    [
        (f"<title>青河市青年科技协会</title><h1>青河市青年科技协会</h1><h3>{TITLE}</h3>", TITLE),
        (
            "<title>Maple Arts | Spring Poetry Prize</title><h1>Maple Arts</h1><h2>Spring Poetry Prize</h2>",
            "Spring Poetry Prize",
        ),
        ("<title>Maple Arts | Spring Poetry Prize</title>", "Spring Poetry Prize"),
    ],
)
def test_a_sites_name_is_no_title(head, title):
    assert read(f"{head}<div>{PROSE}</div><footer>© 2031 Maple Arts</footer>").title == title


@pytest.mark.parametrize(
    ("head", "title"),
    [
        (
            "青河市教育局文件\n青教〔2024〕3号\n关于举办纸桥大赛的\n通知（第一轮）\n各学校：",
            "关于举办纸桥大赛的通知（第一轮）",
        ),
        ("青河大学\n青大〔2024〕3 号 签发人：林青\n关于举办纸桥大赛的通知\n（1号）", "关于举办纸桥大赛的通知（1号）"),
        ("青河大学\n青大[2024]3号\n第三届纸桥大赛", "第三届纸桥大赛"),
        ("附件1\n第三届青河市纸桥大赛\n实施方案\n一、时间安排", "第三届青河市纸桥大赛实施方案"),
        ("纸桥大赛报名表 单位（盖章）：", "纸桥大赛报名表"),
        ("第三届全国大学生\n纸桥大赛\n一、赛程安排", "第三届全国大学生纸桥大赛"),
        ("Fern University\nThe Third Annual\nPaper Bridge Contest", "The Third Annual Paper Bridge Contest"),
        ("纸桥大赛\n地点：礼堂\n评分细则", "纸桥大赛"),
        ("任务：根据记录，预测销量", None),
    ],
)
def test_a_files_title(head, title):
    assert headline_of(f"{head}\n欢迎报名。", load_lexicon()) == title


@pytest.mark.parametrize(
    ("end", "day"),
    [
        ("教务处\n2031年4月1日\n附件1\n报名表\n填表日期\n2031年5月1日", date(2031, 4, 1)),
        ("青河大学教务处（盖章） 二〇三一年四月一日\n抄送：各学院", date(2031, 4, 1)),
        ("决赛时间：\n2031年5月1日", None),
        ("地点：体育中心\n2031年5月1日\n上午报到", None),
    ],
)
def test_a_files_date_is_its_signatures(end, day):
    assert signature_date(f"欢迎报名。\n{end}") == day
