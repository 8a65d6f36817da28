"""The benchmark's pages: made-up ones of realistic size, or saved ones with their addresses made local."""

import random
import re
from pathlib import Path

from racecrawl.discover import survey
from racecrawl.exchange.notice_files import page_from_bytes
from racecrawl.extract import complete
from racecrawl.items import Notice

ROWS = 20
_SUBJECTS = ["程序设计", "数学建模", "英语演讲", "机器人", "摄影", "书法", "创业计划", "辩论", "羽毛球", "合唱"]
_SENTENCES = [
    "为丰富校园文化生活，提高同学们的实践能力与合作精神，学校决定开展本次活动。",
    "各学院应高度重视，认真组织，广泛动员，并指定一名老师负责联系。",
    "作品须为原创，未在其他场合发表，内容积极向上，格式见附表。",
    "评审分为初评和终评两个阶段，由校内外教师组成的小组负责。",
    "每队不超过四人，可以跨专业组队，每人只能加入一支队伍。",
    "请按要求填写信息，材料不全或者逾期提交的，一律不予受理。",
    "现场设有休息区和饮水点，请听从工作人员的安排，注意安全。",
    "本次活动设一、二、三等奖若干名，并向优秀指导教师颁发证书。",
]
_MENU = "".join(
    f'<li class="menu-item"><a href="/dept{top}/index.htm">栏目{top}</a><ul class="sub-menu">'
    + "".join(f'<li class="sub"><a href="/dept{top}/{n}.htm" title="子栏目{n}">子栏目{n}</a></li>' for n in range(11))
    + "</ul></li>"
    for top in range(12)
)
_HEAD = "<style>" + "".join(f".box{n}{{margin:{n}px;color:#333;font-size:14px}}" for n in range(120)) + "</style>"
_HEAD += "<script>" + "".join(f"function f{n}(i){{return document.getElementById(i)}}" for n in range(80)) + "</script>"
_ADDRESS = re.compile(rb"""(?i)(?:https?:|(?<=["'=(]))(?:\\?/){2}[\w.-]+\.\w+(?::\d+)?""")


def _frame(title: str, main: str) -> bytes:
    return f"""<!DOCTYPE html><html><head><meta charset="utf-8"><title>{title}-示例大学</title>{_HEAD}</head><body>
<div class="header"><ul class="nav">{_MENU}</ul></div><div class="main">{main}</div>
<div class="footer">版权所有 示例大学 地址：示例路1号</div></body></html>""".encode()


def title_of(number: int) -> str:
    """A third are calls for entries."""
    subject = _SUBJECTS[number // 3 % len(_SUBJECTS)]
    name = "".join(chr(0x5B50 + code) for code in random.Random(number).sample(range(600), 3))
    return [
        f"关于举办“{name}杯”{subject}大赛的通知",
        f"关于做好{name}楼{subject}教室维修工作的通知",
        f"关于{name}班{subject}课程考试安排的通知",
    ][number % 3]


def made_up_article(number: int) -> bytes:
    chance, title = random.Random(number), title_of(number)
    lines = ["".join(chance.sample(_SENTENCES, 2)) for _ in range(chance.randint(10, 30))]
    lines.insert(4, f"报名截止时间：2025年{chance.randint(4, 9)}月{chance.randint(1, 28)}日17:00。")
    lines.insert(2, "主办单位：示例大学教务处")
    body = "".join(f'<p style="text-indent:2em"><span style="font-size:16px">{line}</span></p>' for line in lines)
    return _frame(title, f'<h1>{title}</h1><div class="info">发布时间：2025-03-01</div><div class="text">{body}</div>')


def list_page(page: int, first: int, count: int) -> bytes:
    """Page `page`, from 1, of a board of `count` articles that are numbered from `first`."""
    numbers = range(first, first + count)[(page - 1) * ROWS : page * ROWS]
    rows = "".join(f'<li><a href="/article/{n}.htm">{title_of(n)}</a><span>2025-03-01</span></li>' for n in numbers)
    pager = f'<div class="pages"><a href="/board/{page + 1}.htm">下一页</a></div>' if page * ROWS < count else ""
    return _frame("通知公告", f'<ul class="list">{rows}</ul>{pager}')


def saved_articles(folder: Path) -> list[bytes]:
    """Lists are left out, since racecrawl follows them and stores nothing."""
    articles = []
    for path in sorted(folder.rglob("*.htm*")):
        body = _ADDRESS.sub(b"/elsewhere", path.read_bytes())
        notice = Notice()
        page = notice.page = page_from_bytes(body, "http://127.0.0.1/article/1.htm")
        complete(notice)
        found = survey(page.html, str(page.url), page.encoding)
        if notice.kind != "list" and not found.is_list and not found.redirect and not found.first_part:
            articles.append(body)
    return articles
