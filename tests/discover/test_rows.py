from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from racecrawl.discover import Row, survey
from tests.discover.pages import LIST, PROSE, SITE, TITLES, board, page, rows

LINK = '<a href="{href}">{title}</a>'
BACK = '<div><a href="list.htm?p=1">首页</a> <a href="list.htm?p=8">上一页</a> <span>下一页</span></div>'
DATED = {
    "list": ("ul", f"<li>{LINK}<span>2025-03-{{day}}</span></li>"),
    "date first": ("ul", f"<li>[2025/03/{{day}}] {LINK}</li>"),
    "date in the link": ("ul", '<li><a href="{href}"><span>2025-03-{day}</span>{title}</a></li>'),
    "cut title": ("ul", '<li><a href="{href}" title="{title}">{cut}...</a><i>2025年3月{day}日</i></li>'),
    "table": ("table", f"<tr><td>1</td><td>{LINK}</td><td>教务处</td><td>2025-03-{{day}}</td></tr>"),
    "section link": ("ul", f'<li><a href="/jw.htm">[教学与实践管理]</a>{LINK}<span>2025-03-{{day}}</span></li>'),
    "line breaks": ("div", f"{LINK} 2025-03-{{day}}<br>"),
    "day, then month": ("ul", f"<li><div><b>{{day}}</b><i>2025-03</i></div>{LINK}</li>"),
    "day, then year": ("ul", f"<li><div><b>03-{{day}}</b><i>2025</i></div>{LINK}</li>"),
    "short year": ("ul", f"<li>{LINK}<span>[25-03-{{day}}]</span></li>"),
    "short year in words": ("ul", f"<li>{LINK}<span>25年3月{{day}}日</span></li>"),
    "year last": ("ul", f"<li><i>03-{{day}}.2025</i>{LINK}</li>"),
    "year last in the link": ("ul", '<li><a href="{href}">{title} <i>03/{day}/2025</i></a></li>'),
    "day, month, year": ("ul", f"<li><div><b>{{day}}</b><i>3月</i><i>2025</i></div>{LINK}</li>"),
    "byline": ("div", f"<div><h3>{LINK}</h3><p>发布时间：2025-03-{{day}}</p></div>"),
    "onclick": ("ul", "<li onclick=\"window.open('{href}')\"><p>{title}</p><span>2025-03-{day}</span></li>"),
    "card": (
        "div",
        '<div><a href="{href}"><img src="a.png"><h3>{title}</h3><p>欢迎各位同学关注</p><i>2025.03.{day}</i></a></div>',
    ),
    "read more": ("div", '<div><h3>{title}</h3><p>2025-03-{day}</p><a href="{href}">查看详情</a></div>'),
}


@pytest.mark.parametrize("layout", DATED)
@pytest.mark.parametrize(("count", "pager"), [(5, ""), (2, BACK), (1, BACK)], ids=["five", "last two", "last one"])
def test_dated_boards(layout, count, pager):
    tag, row = DATED[layout]
    found = survey(page(f"<div><{tag}>{rows(row, count)}</{tag}></div>{pager}"), LIST)
    assert found.rows == [Row(f"{SITE}/info/{700 + n}.htm", TITLES[n], date(2025, 3, 11 + n)) for n in range(count)]
    assert found.is_list


@pytest.mark.parametrize(("count", "pager"), [(5, ""), (2, BACK), (1, BACK)])
def test_undated_boards(count, pager):
    found = survey(page(f"<ul>{rows(f'<li>{LINK}</li>', count)}</ul>{pager}"), LIST)
    assert [(row.title, row.date) for row in found.rows] == [(title, None) for title in TITLES[:count]]
    assert found.is_list


def test_a_date_in_a_title_is_not_the_date_of_its_row():
    extra = '<li><a href="/info/9.htm">2024年12月1日停电检修安排</a><span>2024-11-20</span></li></ul>'
    assert survey(page(board().replace("</ul>", extra)), LIST).rows[-1].date == date(2024, 11, 20)


def test_short_titles_with_dates_are_rows():
    found = survey(page('<ul><li><a href="/kites">Kite Cup</a> - March 4, 2025</li></ul>'), LIST)
    assert found.rows == [Row(f"{SITE}/kites", "Kite Cup", date(2025, 3, 4))]
    assert found.is_list


def test_one_row_tells_that_the_days_of_a_list_come_first():
    found = survey(page(f"<ul>{rows(f'<li>{LINK}<span>{{day}}/03/2025</span></li>')}</ul>"), LIST)
    assert [row.date for row in found.rows] == [date(2025, 3, day) for day in range(11, 16)]


def others(template, count=5):
    return "<ul>" + rows(template, count).replace("/info/70", "/info/90") + "</ul>"


ONWARD = '<div><a href="list2.htm">下一页</a></div>'
DATED_ROW = f"<li>{LINK}<span>2025-02-{{day}}</span></li>"
LICENCE = '<p>2015-01-01 <a href="http://www.beian.gov.cn/portal/r?code=1">湖公网安备 00000000000000号</a></p>'


@pytest.mark.parametrize(
    ("content", "count"),
    [
        (f'<div class="l">{others(DATED_ROW)}</div><div class="r">{board()}{ONWARD}</div>', 5),
        (f'<div class="l">{board(1)}{BACK}</div><div class="r">{others(DATED_ROW)}</div>', 1),
        (f'<div class="l">{board()}<p>共5条 1/1</p></div><div class="r">{others(DATED_ROW, 3)}</div>', 5),
        (f"<div>{board()}</div><aside>{others(DATED_ROW)}</aside>", 5),
        (f"<div>{board()}</div><div>{others(f'<li>{LINK}</li>').replace('/info/', '/topics/')}</div>", 5),
        (f'<ul><li><a href="/info/1.htm">学院党政领导介绍</a></li></ul><div><div>{board()}</div></div>', 5),
        (f"<div>{board()}</div>{LICENCE}", 5),
        (f"<div>{board()}{others(DATED_ROW)}{ONWARD}</div>", 10),
        (f"<div><div>{board()}</div><div>{others(DATED_ROW)}{ONWARD}</div></div>", 10),
        (f'<div><div class="top">{others(DATED_ROW, 2)}</div><div class="all">{board()}{ONWARD}</div></div>', 7),
    ],
    ids=["column", "last page", "only page", "aside", "topics", "menu", "licence", "two runs", "two blocks", "pinned"],
)
def test_what_stands_beside_a_list_is_no_row(content, count):
    found = survey(page(content), LIST)
    assert (len(found.rows), found.is_list) == (count, True)
    assert f"{SITE}/info/700.htm" in [row.url for row in found.rows]


def test_every_block_of_a_home_page_has_rows():
    content = f"<div>{board()}</div><div>{others(f'<li>{LINK}</li>').replace('/info/', '/topics/')}</div>"
    assert len(survey(page(content), f"{SITE}/").rows) == 10


def test_links_in_the_posts_of_a_blog_are_no_rows():
    quoted = '<p><a href="http://other.example/{day}">A long headline on some other site, number {day}</a></p>'
    posts = rows(f'<div class="post"><h2>{LINK}</h2><small>2025-03-{{day}}</small><div>{quoted}</div></div>')
    assert [row.title for row in survey(page(posts + ONWARD), LIST).rows] == TITLES


def test_an_empty_board_is_a_list():
    found = survey(page("<ul></ul><p>共0条 0/0</p>"), LIST)
    assert (found.is_list, found.rows) == (True, [])


@pytest.mark.parametrize(
    ("summary", "count"), [("<p>面向全体在校学生，不限年级和专业，欢迎组队参加。</p>", 5), ("", 0)]
)
def test_cards_may_lead_to_many_hosts_but_partner_links_are_no_rows(summary, count):
    cards = (f'<li><a href="http://site{n}.example/">{title}</a>{summary}</li>' for n, title in enumerate(TITLES))
    assert len(survey(page(f"<ul>{''.join(cards)}</ul>"), LIST).rows) == count


def test_english_blog():
    names = ["Harbour poetry prize opens", "Robot relay returns in May", "Enter the bridge challenge"]
    posts = "".join(
        f'<article><h2><a href="/post-{name[0]}/">{name}</a></h2><p><time>March {n}, 2025</time> by '
        '<a rel="author" href="/author/desk/">The editorial desk of the college</a></p>'
        f'<p>Teams of up to three may enter.</p><a href="/post-{name[0]}/">Read more</a></article>'
        for n, name in enumerate(names, 1)
    )
    found = survey(page(f'<main>{posts}</main><a href="/page/2/">Older posts</a>'), LIST)
    assert [(row.title, row.date.day) for row in found.rows] == list(zip(names, [1, 2, 3], strict=True))
    assert found.is_list
    assert found.next_pages == [f"{SITE}/page/2/"]


@pytest.mark.parametrize(
    "content",
    [
        f"<div>{PROSE}</div><div>{board()}</div>",
        f'<div class="v_news_content"><img src="poster.png"></div><div>{board()}</div>',
        f'<p>发布时间：2025-03-01</p><img src="poster.png"><div>{board()}</div>',
        f'<img src="poster.png"><p>下一篇：<a href="/info/2.htm">无</a></p><div>{board()}</div>',
        f'<img src="poster.png"><a href="/a">Previous</a> <a href="/b">Next</a><aside>{board()}</aside>',
        '<ul><li>2025-03-01: We have published the <a href="/r">rules of the junior track</a>.</li></ul>',
        '<p>March 1, 2025</p><p><a href="http://forms.example/1">http://forms.example/1</a></p>',
        "",
    ],
    ids=["prose", "container", "byline", "neighbour", "aside", "sentence", "bare address", "menu only"],
)
def test_an_article_is_no_list(content):
    assert not survey(page(f"<h1>纸桥比赛</h1>{content}"), f"{SITE}/info/1.htm").is_list


def test_links_follow_the_base_and_the_encoding_of_the_page():
    found = survey('<base href="/b/"><a href="s?q=赛#top">x</a><a href="http://[">y</a>', LIST, "gb18030")
    assert found.links == [f"{SITE}/b/s?q=%C8%FC"]


def test_a_page_that_only_redirects():
    assert survey('<script>location.href = "/new/";</script>', LIST).redirect == f"{SITE}/new/"
    assert survey(page(f'{PROSE}<script>location.href = "/mobile/";</script>'), LIST).redirect is None


PIECES = [
    *("<ul>", "<li>", "</li>", "<table><tr><td>", "<div>", "</div>", "<h3>", "</h3>", "</a>", "<br>", "<frameset>"),
    *('<a href="/1.htm">', '<a href="/2.htm" title>', "<a href>", '<a href="http://[">', '<a href="http:x" rel>'),
    *("<base href>", "<link rel=next href>", "<link rel=alternate type=rss href>", "<li onclick>", "<!-- -->"),
    *("下一页", "上页", "1", "2", "²", "详情", "2025-13-45", "31 2025-02", "2025-03-04", "\ud800", "\0", *TITLES[:2]),
]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=40))
def test_no_page_raises(pieces):
    found = survey("".join(pieces), LIST)
    assert all(row.url.startswith("http") and row.url != LIST for row in found.rows)
    assert found.rows or not found.is_list


def test_only_an_article_goes_without_its_sidebar_rows():
    url = "http://example.edu/a/1.html"
    rows = "".join(f'<li><a href="/a/{n}.html">第{n}届书法比赛的通知</a> 2030-05-0{n}</li>' for n in range(2, 9))
    article = f'<div class="v_news_content">{"请各位同学按时报名。" * 20}</div><ul>{rows}</ul>'
    whole = survey(article, url)
    assert len(whole.rows) == 7
    assert survey(article, url, sidebar_rows=False) == replace(whole, rows=[])
    for listing in (f"<ul>{rows}</ul>", f'{article}<a href="/a/list2.html">下一页</a>'):
        assert len(survey(listing, url, sidebar_rows=False).rows) == 7


def test_a_sites_last_update_is_no_byline():
    found = survey(page(board() + "<div>最后更新时间：2031-04-01</div>"), LIST)
    assert (found.is_list, found.is_article) == (True, False)
