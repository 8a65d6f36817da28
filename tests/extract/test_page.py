"""From a page to its article: body, headline, date, lists, struck text and embedded files."""

from datetime import date

import pytest

from racecrawl.extract import complete
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.extract.page import read_page
from racecrawl.items import Notice, Page

URL = "http://site.test/a/notice.html"
TITLE = "关于举办第三届纸桥承重大赛的通知"
OPENING = "为锻炼同学们的动手能力，土木系将举办纸桥承重大赛，欢迎组队参加。"
CLOSING = "每队不超过三人，材料由系里统一发放，作品不得使用金属。"
PROSE = f"<p>{OPENING}</p><p>{CLOSING}</p>"
BYLINE = "<div>发布时间：2025-04-02 浏览次数：31</div>"
MENU = "<ul>" + "".join(f'<li><a href="/{n}/">栏目{n}</a></li>' for n in range(8)) + "</ul>"
FOOTER = "<div><p>版权所有 青河学院</p><p>地址：青河路9号 邮编：100000</p></div>"
SMALL_PRINT = "<p>青河学院坐落在青河之畔，校园四季常青，历来重视实践教学，毕业生遍布各地。</p>" * 12


def html_of(body=PROSE, byline=BYLINE, before="", after=""):
    article = f"<div><h1>{TITLE}</h1>{byline}<div>{body}</div></div>"
    return f"<html><title>{TITLE}-青河学院</title><body>{MENU}{before}{article}{after}{FOOTER}</body></html>"


def read(html, url=URL):
    return read_page(Page(url, html), load_lexicon())


def deadline_of(html):
    notice = Notice()
    notice.page = Page(URL, html)
    complete(notice)
    return notice.deadline


@pytest.mark.parametrize(
    "html",
    [
        html_of(),
        html_of(before="</div></span></table></p>"),
        html_of(after='<div id="zoom"></div>'),
        html_of(before="</body></html>"),
        html_of(PROSE.replace("动手", "动\x00\x08手\x1b")),
        html_of(before='<form name="news">', after="</form>"),
        html_of(before="<font><b>" * 200),
        html_of(before="<iframe></div></div><p>No frames</iframe>"),
        html_of(before="<table>" + "<tr><td><font> </td></tr>" * 2000 + "</table>"),
        html_of(before='<div class="menu-right">', after=f"</div><aside>{SMALL_PRINT}</aside>"),
        html_of(before=f"<div>{SMALL_PRINT}</div>"),
        html_of(after=f'<div class="sidebar">{SMALL_PRINT}</div>'),
        html_of(after=f"<footer>{SMALL_PRINT}</footer>"),
        html_of(after=f"<p>免责声明：本站所载文字{'仅供参考，转载须注明出处，' * 30}。</p>"),
        html_of(
            after='<div><h3><a href="/9">另一条很长的校园新闻标题</a></h3><p>食堂开了新窗口，很热闹…</p></div>' * 9
        ),
    ],
    ids=range(15),
)
def test_neither_bad_markup_nor_long_boilerplate_changes_the_article(html):
    article = read(html)
    assert (article.title, article.text) == (TITLE, f"{OPENING}\n{CLOSING}")
    assert (article.published, article.is_list) == (date(2025, 4, 2), False)


def test_a_malformed_link_does_not_cost_the_good_ones():
    links = '<p>附件：<a href="1.doc">报名表</a><a href="http://[bad/2.doc">坏的</a><a href="/3.pdf">规则</a></p>'
    urls = [each.url for each in read(html_of(PROSE + links)).attachments]
    assert urls == ["http://site.test/a/1.doc", "http://site.test/3.pdf"]


@pytest.mark.parametrize(
    ("markup", "line"),
    [
        ("<table><tr><td><p>报名截止</p></td><td>4月18日</td></tr></table>", "报名截止 | 4月18日"),
        ("<div><b>截止：4月18日</b></div>", "截止：4月18日"),
        ("<p>" + "".join(f"<span lang=EN>{each}</span>" for each in "截止4月18日") + "<o:p></o:p></p>", "截止4月18日"),
    ],
)
def test_short_values_are_kept(markup, line):
    html = html_of(f"<p>{OPENING}</p>{markup}<p>{CLOSING}</p>")
    assert line in read(html).text.split("\n")
    assert deadline_of(html) == date(2025, 4, 18)


@pytest.mark.parametrize(
    "last",
    [
        "<table><tr><td>报名截止</td><td>2025-04-18</td></tr></table>",
        "<p>作品上传时间：2025年4月18日前</p>",
        "<p>打印报名表，于2025年4月18日前提交</p>",
    ],
)
@pytest.mark.parametrize("byline", [BYLINE, ""])
def test_a_last_line_is_not_taken_for_the_sites_own(last, byline):
    html = html_of(PROSE + last, byline)
    assert deadline_of(html) == date(2025, 4, 18)
    assert read(html).published == (date(2025, 4, 2) if byline else None)


@pytest.mark.parametrize(
    "byline",
    [
        "<div>发布时间：2025年4月2日</div>",
        "<div>２０２５年４月２日</div>",
        "<div>發佈日期：114-04-02</div>",
        "<div>发布日期：二〇二五年四月二日</div>",
        "<table><tr><td>成文日期</td><td>2025-03-20 </td><td>发布日期</td><td>2025-04-02</td></tr></table>",
        "<p>Posted on April 2, 2025</p>",
    ],
)
def test_publication_dates(byline):
    assert read(html_of(byline=byline)).published == date(2025, 4, 2)


@pytest.mark.parametrize(
    "html",
    [
        html_of(byline=""),
        html_of(byline="<div>发布时间：2025年</div>"),
        html_of(byline="<div>比赛时间：2025年5月9日</div>"),
        html_of(byline="", before="<div>今天是2025年6月1日</div>"),
        html_of(byline="", after="<p>Copyright 2019-2025</p>"),
        html_of(byline="<ul>" + "".join(f"<li>2025-03-0{n} 更新</li>" for n in (1, 2, 3)) + "</ul>"),
        html_of("<h4>一、比赛日期</h4><p>2025年5月9日</p>" + PROSE, byline=""),
    ],
    ids=range(7),
)
def test_an_undated_page_gets_no_date(html):
    assert read(html, "http://site.test/events/final-20250509/").published is None


@pytest.mark.parametrize(
    "old",
    [
        "<p><del>{}</del></p>",
        "<p><s>{}</s></p>",
        "<p><STRIKE>{}</STRIKE></p>",
        "<del><p>原定：</p><p>{}</p></del>",
        "<p><s>原定：<br>{}<br>过期不候</s></p>",
        '<p><s><span style="text-decoration:line-through">{}</span></s></p>',
        '<ul><li style="TEXT-DECORATION: LINE-THROUGH">{}</li></ul>',
        '<style>p{{margin:0}} .c7{{text-decoration:line-through}}</style><p><span class="c7">{}</span></p>',
    ],
)
def test_a_struck_date_is_not_the_deadline(old):
    html = html_of(PROSE + old.format("报名截止：<b>4月10日</b>") + "<p>报名截止：4月25日</p>")
    article = read(html)
    assert "~~报名截止：4月10日~~" in article.text
    assert "<s>4月10日</s>" in article.html
    assert deadline_of(html) == date(2025, 4, 25)


@pytest.mark.parametrize(
    ("player", "path"),
    [
        ('<iframe src="/f/rules.PDF#page=1"></iframe>', "/f/rules.PDF"),
        ("<embed src=rules.pdf>", "/a/rules.pdf"),
        ('<object type="application/pdf" data="/get?id=3&amp;copy=1"></object>', "/get?id=3&copy=1"),
        ('<object><param name="src" value="/f/r.pdf"></object>', "/f/r.pdf"),
        ('<iframe src="/pdfjs/viewer.html?file=%2Ff%2Fr.pdf"></iframe>', "/f/r.pdf"),
        ('<div class="wp_pdf_player" pdfsrc="/_upload/r.pdf"></div>', "/_upload/r.pdf"),
        ('<script>showVsbpdfIframe("/__local/r.pdf","100%")</script>', "/__local/r.pdf"),
        (
            "<script>showVsbpdfIframe('/virtual_attach_file.vsb?a=1&e=.pdf')</script>",
            "/virtual_attach_file.vsb?a=1&e=.pdf",
        ),
    ],
)
def test_an_embedded_pdf_is_an_attachment(player, path):
    article = read(html_of(player + '<iframe src="/map.html"></iframe>'))
    assert [each.url for each in article.attachments] == [f"http://site.test{path}"]
    assert (article.title, article.text, article.is_list) == (TITLE, "", False)


LINK = '<a href="/1.htm">关于开展春季植树活动的通知</a>'


@pytest.mark.parametrize(
    "rows",
    [
        f"<ul>{f'<li>{LINK}<span>2025-04-02</span></li>' * 6}</ul>",
        f"<div><div>{LINK}</div><div>2025-04-02</div></div>" * 6,
        f"<div><p>2025-04-02</p><h3>{LINK}</h3><p>{OPENING * 3}</p></div>" * 6,
        f"<div><h3>{LINK}</h3><p>{OPENING}</p><p>发布时间：2025-04-02</p></div>" * 6,
        f"<ul><li>{LINK}</li></ul><p>共1条 1/1</p>",
        '<h1>Posts tagged robots</h1><p><a href="/1">Robot day</a></p>',
    ],
    ids=range(6),
)
def test_lists(rows):
    assert read(f"<title>青河学院</title>{MENU}<div><h2>通知公告</h2>{rows}</div>{FOOTER}").is_list


@pytest.mark.parametrize("byline", [BYLINE, ""])
def test_a_poster_beside_a_list_is_no_list(byline):
    article = read(html_of('<img src="/poster.jpg">', byline, after=f"<ul>{f'<li>{LINK} 2025-01-05</li>' * 8}</ul>"))
    assert (article.is_list, [each.url for each in article.pictures]) == (False, ["http://site.test/poster.jpg"])


def test_an_event_site_keeps_all_its_sections():
    about = "<p>Teams spend a weekend building tools for river keepers, with mentors at every table.</p>" * 25
    sponsors = '<p><a href="http://sponsor.test">A generous sponsor of the weekend</a></p>' * 12
    article = read(
        "<title>River Hack 2025</title><header><h1>River Hack 2025</h1><p>Register by May 3, 2025</p></header>"
        f'<section class="content"><h2>About</h2>{about}</section><section>{sponsors}</section>'
        "<section><h2>Who we are</h2><p>River Hack is organised by the Mill Town Canoe Club.</p></section>"
    )
    assert (article.title, article.published) == ("River Hack 2025", None)
    assert article.text.startswith("Register by May 3, 2025")
    assert article.text.endswith("Canoe Club.")
