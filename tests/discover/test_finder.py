"""The search for boards, on sites that are dictionaries of pages."""

from racecrawl.discover import survey
from racecrawl.discover.columns import read_outline
from racecrawl.discover.finder import Lead, Search
from racecrawl.extract.lexicon import load_lexicon
from tests.support.pages import board, contest_title

WWW, JWC = "http://www.qinghe.edu.cn", "http://jwc.qinghe.edu.cn"


def menu(*links, extra=""):
    items = "".join(f'<li><a href="{href}">{name}</a></li>' for href, name in links)
    return f'<title>青禾大学</title><ul class="nav">{items}</ul>{extra}'


def listing(folder, contests, other="关于第{}周教室调整安排的通知"):
    titles = [contest_title(f"{folder}{n}") if n < contests else other.format(f"{folder}{n}") for n in range(6)]
    return board([(f"/info/{folder}/{n}.htm", title) for n, title in enumerate(titles)], "p2.htm")


def search(start, pages, limit=60):
    finder, lead, asked = Search(start, load_lexicon()), Lead(start), []
    while lead and len(asked) < limit:
        asked.append(lead.url)
        if html := pages.get(lead.url):
            found = survey(html, lead.url)
            finder.read(lead, lead.url, found, read_outline(html, lead.url, "utf-8", found))
        lead = finder.next_lead()
    return finder.boards(), asked


def test_boards_are_found_behind_a_splash_page_menus_and_a_department_within_few_requests():
    filler = [(f"/c{n}.htm", f"第{n}研究所") for n in range(80)]
    more = '<div><h2>校园公告</h2><a href="/a/7.htm">更多>></a></div>'
    pages = {
        f"{WWW}/": '<a href="/enter.htm"><img src="gate.png"></a>',
        f"{WWW}/enter.htm": '<script>location.href="/cn/";</script>',
        f"{WWW}/cn/": menu(
            *filler, ("/o.htm", "机构设置"), ("/n.htm", "学校新闻"), ("http://x.edu.cn/", "竞赛"), extra=more
        ),
        f"{WWW}/o.htm": f'<select><option value="{JWC}/">教务处</option></select>',
        f"{WWW}/n.htm": listing(1, 0, "我校学子在第{}届程序设计大赛中荣获一等奖"),
        f"{WWW}/a/7.htm": listing(2, 1),
        f"{JWC}/": menu(("/s.htm", "实践教学"), ("/about.htm", "部门简介")),
        f"{JWC}/s.htm": listing(3, 4) + menu(("/s/k.htm", "学科竞赛")),
        f"{JWC}/s/k.htm": listing(3, 4),
    }
    boards, _ = search(f"{WWW}/", pages, limit=12)
    assert [(each["url"], each["name"], each["contests"], each["aliases"]) for each in boards] == [
        (f"{JWC}/s/k.htm", "学科竞赛", 4, [f"{JWC}/s.htm"]),
        (f"{WWW}/a/7.htm", "通知公告", 1, []),
        (f"{WWW}/n.htm", "学校新闻", 0, []),
    ]
    assert not [url for url in search(f"{WWW}/", pages, 200)[1] if "x.edu" in url or "/info/" in url or "about" in url]


def test_a_home_page_stands_in_where_a_site_has_no_other_list():
    home = board([(f"/info/{n}.htm", contest_title(n)) for n in range(4)])
    assert [each["url"] for each in search(f"{WWW}/", {f"{WWW}/": home})[0]] == [f"{WWW}/"]
    pages = {f"{WWW}/": home + menu(("/t.htm", "通知")), f"{WWW}/t.htm": listing(1, 0)}
    assert [each["url"] for each in search(f"{WWW}/", pages)[0]] == [f"{WWW}/t.htm"]
