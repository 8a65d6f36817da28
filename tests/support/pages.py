"""Made-up boards, notices and pictures."""

from datetime import datetime
from io import BytesIO
from uuid import uuid4

from PIL import Image

_FRAME = """<!DOCTYPE html><html><head><meta charset="{charset}"><title>{title}-青禾大学教务处</title></head><body>
<div class="header"><img src="/static/logo.png" alt="logo"><ul class="nav"><li><a href="/about.htm">部门简介</a></li>
<li><a href="/contact.htm">联系我们</a></li></ul></div>{main}
<div class="footer">版权所有 青禾大学</div></body></html>"""


def article(title="关于举办第三届程序设计大赛的通知", deadline="2031年5月20日", extra="", after="", charset="utf-8"):
    """`extra` goes inside the notice's text, and `after` beside it."""
    main = f"""<div class="main"><h1>{title}</h1>
    <div class="info">发布时间：2031-04-01</div>
    <div class="v_news_content"><p>各学院：</p>
    <p>为提高同学们的实践能力，学校决定举办本次比赛，现将有关事项通知如下。</p>
    <p>主办单位：青禾大学教务处</p><p>参赛对象：全体在校本科生。</p><p>报名截止时间：{deadline}。</p>{extra}</div></div>{after}"""
    return _FRAME.format(title=title, main=main, charset=charset)


def board(rows, next_page=None, extra="", charset="utf-8"):
    """Each row is (href, title) or (href, title, date)."""
    dated = [(*row, "2031-04-01")[:3] for row in rows]
    items = "".join(f'<li><a href="{href}">{title}</a><span>{day}</span></li>' for href, title, day in dated)
    pager = f'<div class="pages"><a href="{next_page}">下一页</a></div>' if next_page else ""
    return _FRAME.format(title="通知公告", main=f'<ul class="list">{items}</ul>{pager}{extra}', charset=charset)


def contest_title(number):
    return f"关于举办第{number}届程序设计大赛的通知"


def add_board(site, count, per_page=10, first=1, **options):
    """A paged board at /notices/ whose articles lie at /info/N.htm, newest first. Returns its URL."""
    rows = [(f"/info/{number}.htm", contest_title(number)) for number in reversed(range(first, first + count))]
    for path, title in rows:
        site.add(path, article(title), **options)
    for page, start in enumerate(range(0, count, per_page), 1):
        following = f"/notices/list{page + 1}.htm" if start + per_page < count else None
        site.add(f"/notices/list{page}.htm" if start else "/notices/", board(rows[start : start + per_page], following))
    return site.url("/notices/")


def picture(colour="red", size=(400, 300), kind="PNG"):
    data = BytesIO()
    Image.new("RGB", size, colour).save(data, kind)
    return data.getvalue()


SUBJECTS = ["程序设计大赛", "英语演讲比赛", "数学建模竞赛", "校园摄影大赛", "创业计划大赛", "机器人挑战赛"]


def subject_title(number):
    return f"关于举办{SUBJECTS[number]}的通知"


def call_for(number, **options):
    """Six articles that share little but their deadline."""
    words = "".join(chr(0x5B50 + 100 * number + n) for n in range(100))
    return article(subject_title(number), extra=f"<p>{words}。</p>", **options)


def _trace(asked):
    return f"<p>请求地址：{asked} 编号：{uuid4().hex} 时间：{datetime.now():%H:%M:%S.%f}</p>"


def firewall(asked=""):
    return f"<title>网站防火墙</title><h1>网站防火墙</h1><p>您的请求已被拦截。</p>{_trace(asked)}"


def redesign(asked=""):
    text = "<p>本站正在改版，各栏目暂停使用。需要保留旧版内容的单位，请于2032年1月7日前提交申请。</p>"
    main = (
        f'<h1>网站改版公告</h1><div>发布时间：2031-12-28</div><div class="v_news_content">{text}{_trace(asked)}</div>'
    )
    return _FRAME.format(title="网站改版公告", main=main, charset="utf-8")
