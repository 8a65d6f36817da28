"""Made-up sites in the markup of the common content systems. Each function serves one, and returns a `Board`."""

from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

from tests.support.pages import article, contest_title
from tests.support.sites import Reply

COUNT, PER_PAGE, PAGES = 9, 4, 3  # the last page has one row
NUMBERS = list(range(COUNT, 0, -1))
GBK = {"content_type": "text/html"}


@dataclass
class Board:
    seed: str
    articles: dict  # paths by number
    pages: list = field(default_factory=list)  # every other path that a crawl should ask for


def frame(main, head="", charset="utf-8"):
    return f"""<!DOCTYPE html><html><head><meta charset="{charset}"><title>通知公告-青禾大学</title>{head}</head><body>
    <div class="top"><img src="/logo.png"><span>青禾大学创新创业学院</span></div>
    <div class="place">当前位置：通知公告</div>
    {main}<div class="footer">版权所有 青禾大学 地址：青禾路一号</div></body></html>"""


def day(number):
    return f"2031-03-{number + 10}"


def rows(template, path, page, per_page=PER_PAGE):
    return "".join(
        template.format(n=n, href=path.format(n=n), title=contest_title(n), cut=contest_title(n)[:10], day=day(n))
        for n in NUMBERS[(page - 1) * per_page : page * per_page]
    )


def serve(site, path, pages, charset="utf-8"):
    """`pages` maps each list page's path to its markup, first page first."""
    articles = {n: path.format(n=n) for n in NUMBERS}
    for n, each in articles.items():
        site.add(each, article(contest_title(n), charset=charset).encode(charset), **GBK)
    for each, main in pages.items():
        site.add(each, frame(main, charset=charset).encode(charset), **GBK)
    return Board(site.url(next(iter(pages))), articles, list(pages))


def link(label, href, is_live=True):
    return f'<a href="{href}">{label}</a>' if is_live else f"<span>{label}</span>"


PLAIN = '<li><a href="{href}" title="{title}">{cut}...</a><span>{day}</span></li>'
EACH_PAGE = range(1, PAGES + 1)


def boda(site):
    row = '<li id="line_u6_{n}"><a href="{href}"><img src="/dot.gif"></a>' + PLAIN.removeprefix("<li>")
    pages = {}
    for p in EACH_PAGE:
        up, down = ("../", "tzgg/") if p == 1 else ("../../", "")
        pages["/xw/tzgg.htm" if p == 1 else f"/xw/tzgg/{PAGES - p + 1}.htm"] = f"""
        <ul>{rows(row, up + "info/1061/{n}.htm", p)}</ul><span class="p_pages">
        <span class="p_prev">{link("上页", "../tzgg.htm" if p == 2 else "2.htm", p > 1)}</span>
        <span class="p_no_d">{p}</span>
        <span class="p_next">{link("下页", f"{down}{PAGES - p}.htm", p < PAGES)}</span>
        <span class="p_last">{link("尾页", f"{down}1.htm", p < PAGES)}</span></span>"""
    return serve(site, "/info/1061/{n}.htm", pages)


def boda_jsp(site):
    column = "urltype=tree.TreeTempUrl&wbtreeid=1061"
    path = "/content.jsp?urltype=news.NewsContentUrl&wbtreeid=1061&wbnewsid={n}"
    row = '<tr><td><a class="c1" href="{href}" title="{title}">{cut}</a></td><td class="time">{day}&nbsp;</td></tr>'
    query = f"?totalpage={PAGES}&PAGENUM={{}}&{column}".format
    pages = {
        "/list.jsp" + (query(p) if p > 1 else f"?{column}"): f"""<table>{rows(row, path[1:], p)}</table>
        <table><tr><td id="fanye1">共{COUNT}条 {p}/{PAGES}</td><td>{link("首页", query(1), p > 1)}
        {link("上页", query(p - 1), p > 1)}{link("下页", query(p + 1), p < PAGES)}</td></tr></table>"""
        for p in EACH_PAGE
    }
    return serve(site, path, pages)


def sudy(site, prefix="", suffix="htm"):
    row = """<li class="news n{n} clearfix"><span class="news_title"><a href='{href}' title='{title}'>{cut}</a></span>
    <span class="news_meta">{day}</span></li>"""
    path = f"{prefix}/2031/0311/c1850a{{n}}/page.{suffix}"

    def to(p):
        return f"{prefix}/1850/list{p}.{suffix}" if p in EACH_PAGE else "javascript:void(0);"

    pages = {
        to(p).replace("list1", "list"): f"""<div id="wp_news_w6"><ul class="news_list">{rows(row, path, p)}</ul></div>
        <div id="wp_paging_w6"><ul class="wp_paging"><li class="page_nav"><a class="first" href="{to(1)}">第一页</a>
        <a class="prev" href="{to(p - 1)}"><span>&lt;&lt;上一页</span></a>
        <a class="next" href="{to(p + 1)}"><span>下一页&gt;&gt;</span></a>
        <a class="last" href="{to(PAGES)}">尾页</a></li>
        <li class="page_jump">页码 <em class="curr_page">{p}</em>/<em class="all_pages">{PAGES}</em></li></ul></div>"""
        for p in EACH_PAGE
    }
    pointer = "/_redirect?siteId=7&columnId=1850&articleId=6"
    site.redirect(pointer, path.format(n=6))
    board = serve(site, path, {each: main.replace(path.format(n=6), pointer) for each, main in pages.items()})
    board.pages.append(pointer)
    return board


def sudy_psp(site):
    return sudy(site, "/_t436", "psp")


def _trs(site, script, first, name="index", suffix="shtml", row=PLAIN):
    pages = {
        f"/tzgg/{name}_{p - 1 + first}.{suffix}" if p > 1 else "/tzgg/": f"""
        <ul>{rows(row, "./203103/t20310311_{n}.html", p)}</ul>
        <div id="pages"><script>
        {script.replace("TOTAL", str(PAGES)).replace("THIS", str(p - 1 + first))}</script></div>"""
        for p in EACH_PAGE
    }
    return serve(site, "/tzgg/203103/t20310311_{n}.html", pages)


def trs(site):
    definition = """function createPageHTML(_nPageCount, _nCurrIndex, _sPageName, _sPageExt){
    document.write("<a href=\\"" + _sPageName + "." + _sPageExt + "\\">首页</a>"); }"""
    return _trs(
        site, definition + '// createPageHTML(9, 0, "a", "b");\ncreatePageHTML(TOTAL, THIS, "index", "shtml", "9");', 0
    )


def trs_with_id(site):
    return _trs(site, "createPageHTML('pages',TOTAL, THIS,'list','html',9);", 1, "list", "html")


def trs_page_control(site):
    return _trs(site, """pageControl(TOTAL,THIS,"index","shtml",10,'pages')""", 1)


def trs_page_control_from_zero(site):
    return _trs(site, """pageControl(TOTAL,THIS,"index","shtml",10,'pages')""", 0)


def trs_written(site):
    script = """var currentPage = THIS;//所在页从0开始
    var nextPage = currentPage+1
    var countPage = TOTAL//共多少页
    document.write("<a href=\\"index.htm\\">上一页</a>");
    if(currentPage!=(countPage-1)) document.write("<a href=\\"index" + "_" + nextPage + "." + "htm\\">下一页</a>");"""
    row = """<li><script>var url = '{href}'; var title = "{title}";
    document.write('<a href="' + url + '">' + title + '<\\/a>');</script><span>{day}</span></li>"""
    return _trs(site, script, 0, suffix="htm", row=row)


HANWEB_FORM = {"col": "1", "webid": "3", "path": "/", "columnid": "41", "unitid": "508", "webname": "青禾市"}
_HANWEB_PATH = "/art/2031/3/11/art_41_{n}.html"


def _datastore(page, group="", row=PLAIN, head=""):
    records = rows(f"<record><![CDATA[\n{row}]]></record>", _HANWEB_PATH, page)
    following = f'<nextgroup><![CDATA[<a href="{group}"></a>]]></nextgroup>' if group else ""
    return f"<datastore>{head}{following}<recordset>{records}</recordset></datastore>"


def hanweb_post(site):
    proxy = "/module/web/jpage/dataproxy.jsp"

    def answer(hit):
        form = {name: values[0] for name, values in parse_qs(hit.body.decode()).items()}
        if form != HANWEB_FORM or "urlencoded" not in hit.headers["Content-Type"]:
            return Reply(status=400)
        page = int(parse_qs(urlsplit(hit.path).query)["startrecord"][0]) // PER_PAGE + 1  # it caps a group's size
        store = _datastore(page, head=f"<totalrecord>{COUNT}</totalrecord>")
        return Reply(f'<?xml version="1.0" encoding="UTF-8"?>{store}', content_type="text/xml")

    site.add(proxy, answer)
    main = f"""<div id="508"><script type="text/xml">{_datastore(1)}</script></div><script>
    var param_508 = {{col:1,webid:3,path:'/',columnid:41,unitid:'508',webname:'青禾市'}};
    $('#508').jpage({{totalRecord:{COUNT},perPage:2,groupSize:3,proxyUrl:'{proxy}',ajaxParam:param_508}});</script>"""
    board = serve(site, _HANWEB_PATH, {"/col/col41/index.html": main})
    board.seed = site.add("/col/col40/index.html", '<script>location.href="/col/col41/index.html";</script>')
    board.pages += ["/col/col40/index.html"]
    board.pages += [f"{proxy}?startrecord={start}&endrecord={start + 5}&perpage=2" for start in (5, 9)]
    return board


def hanweb_get(site):
    group = "/module/jpage/morecolumndataproxy.jsp?page={}&appid=1&webid=3&columnid=41&unitid=508".format
    row = '<tr><td><a href="{href}" title="{title}">{cut}</a></td><td>[{day}]</td></tr>'
    main = f'<script type="text/xml">{_datastore(1, group(1), row)}</script>'
    board = serve(site, _HANWEB_PATH, {"/col/col41/index.html": main})
    for p in EACH_PAGE:
        head = f"<totalrecord>{COUNT}</totalrecord><totalpage>{PAGES}</totalpage>"
        site.add(group(p), _datastore(p, group(p + 1), row, head))
        board.pages.append(group(p))
    return board


def _dedecms(site, path, first, to):
    row = """<li>[<b><a href="{first}">竞赛</a></b>] <a href="{href}" class="title">{title}</a>
    <span class="info"><small>日期：</small>{day} 09:30:00
    <small>点击：</small>12</span></li>""".replace("{first}", first)
    pages = {}
    for p in EACH_PAGE:
        numbers = [f'<li class="thisclass">{n}</li>' if n == p else f"<li>{link(n, to(n))}</li>" for n in EACH_PAGE]
        pages[to(p) if p > 1 else first] = f"""<a href="/plus/search.php?keyword=a">搜索</a>
        <div class="listbox"><ul class="e2">{rows(row, path, p)}</ul></div><div class="dede_pages"><ul class="pagelist">
        <li>{link("上一页", to(p - 1), p > 1)}</li>{"".join(numbers)}<li>{link("下一页", to(p + 1), p < PAGES)}</li>
        <li><span class="pageinfo">共 <strong>{PAGES}</strong>页<strong>{COUNT}</strong>条</span></li></ul></div>"""
    return serve(site, path, pages, "gb2312")


def dedecms(site):
    return _dedecms(site, "/a/js/2031/0311/{n}.html", "/a/js/", "/a/js/list_3_{}.html".format)


def dedecms_plus(site):
    to = f"/plus/list.php?tid=3&TotalResult={COUNT}&PageNo={{}}".format
    return _dedecms(site, "/plus/view.php?aid={n}", "/plus/list.php?tid=3", to)


def _discuz(site, body, path, to):
    pages = {}
    for p in EACH_PAGE:
        numbers = "".join(f"<strong>{n}</strong>" if n == p else link(n, to(n)) for n in EACH_PAGE)
        pages[to(p)] = f"""<base href="{site.url()}"><a href="member.php?mod=logging">登录</a>{body(p)}
        <div class="pg">{numbers}{link("下一页", to(p + 1)) if p < PAGES else ""}</div>
        <div id="ft"><a href="archiver/">Archiver</a><a href="forum.php?mobile=yes">手机版</a>
        Powered by Discuz!</div>"""
    return serve(site, path, pages, "gbk")


def discuz_portal(site):
    row = """<dl class="bbda cl"><dt class="xs2"><a href="{href}" class="xi2">{title}</a></dt>
    <dd class="xs2 cl">比赛面向全体在校学生，欢迎报名。</dd><dd><span class="xg1"> {day} 10:20</span></dd></dl>"""
    trap = "portal.php/games/archiver/archiver/games/article-{n}-1.html"
    to = "/portal.php?mod=list&catid=2&page={}".format
    return _discuz(site, lambda p: rows(row, trap if p == 2 else "article-{n}-1.html", p), "/article-{n}-1.html", to)


def _threads(href, replies):
    row = f"""<tbody id="normalthread_{{n}}"><tr><td class="icn">
    <a href="{{href}}" title="新窗口打开"><img src="f.gif"></a></td>
    <th><em>[<a href="forum.php?mod=forumdisplay&fid=2&filter=typeid&typeid=1">学科竞赛通知</a>]</em>
    <a href="{{href}}" onclick="atarget(this)" class="s xst">{{title}}</a>
    <span class="tps"><a href="{replies}">2</a></span></th>
    <td class="by"><cite><a href="space-uid-5.html">竞赛办</a></cite><em><span title="{{day}}">3 天前</span></em></td>
    <td class="by"><em><a href="forum.php?mod=redirect&tid={{n}}&goto=lastpost">2031-4-28 09:00</a></em>
    </td></tr></tbody>"""
    return lambda p: f'<table id="threadlisttableid">{rows(row, href.replace("PAGE", str(p)), p)}</table>'


def discuz_forum(site):
    body = _threads("thread-{n}-1-PAGE.html", "thread-{n}-2-1.html")
    return _discuz(site, body, "/thread-{n}-1-1.html", "/forum-2-{}.html".format)


def discuz_forum_dynamic(site):
    path = "/forum.php?mod=viewthread&tid={n}"
    body = _threads(f"{path}&amp;extra=page%3DPAGE", f"{path}&amp;extra=&amp;page=2")
    return _discuz(site, body, path, "/forum.php?mod=forumdisplay&fid=2&page={}".format)


def _scripted(page, script, row=PLAIN, path="/news/{n}.htm"):
    """Its "next" link never gives out."""
    labels = {"上一页": page - 1, "下一页": page + 1, "尾页": PAGES}
    pager = "".join(f'<a href="javascript:goPage({number})">{label}</a>' for label, number in labels.items())
    return f"<ul>{rows(row, path, page)}</ul><div>{pager}</div>{script}"


def onclick(site):
    script = """<script>var root = "/n/"; function show(id) { window.open(root + 'view.do?id=' + id); }
    function goPage(n) { if (n == 1) { location.href = "list.do"; }
    else { location.href = "list.do?at=" + n; } }</script>"""
    row = """<li><a href="javascript:void(0)" onclick="show('{n}')">{title}</a><span>{day}</span></li>"""
    pages = {"/n/list.do" + (f"?at={p}" if p > 1 else ""): _scripted(p, script, row) for p in EACH_PAGE}
    return serve(site, "/n/view.do?id={n}", pages)


def script_in_another_file(site):
    row = """<li onclick="window.open('{href}')"><b>{title}</b> <span>{day}</span></li>"""
    pages = {f"/n/list?pageNo={p}&c=2": _scripted(p, '<script src="/pager.js"></script>', row) for p in EACH_PAGE}
    return serve(site, "/news/{n}.htm", pages)


def posted_form(site):
    form = """<form name="pager" method="post"><input type="hidden" name="column" value="竞赛">
    <input type="hidden" name="at" id="pageAt" value="1"></form><script>function goPage(n) {
    document.getElementById("pageAt").value = n; document.pager.submit(); }</script>"""

    def answer(hit):
        sent = parse_qs(hit.body.decode()) or {"column": ["竞赛"], "at": ["1"]}
        return Reply(frame(_scripted(int(sent["at"][0]), form)), 200 if sent["column"] == ["竞赛"] else 400)

    board = serve(site, "/news/{n}.htm", {"/n/list.do": ""})
    site.add("/n/list.do", answer)
    board.pages *= PAGES
    return board


SYSTEMS = [
    *(boda, boda_jsp, sudy, sudy_psp, hanweb_post, hanweb_get, dedecms, dedecms_plus),
    *(trs, trs_with_id, trs_page_control, trs_page_control_from_zero, trs_written),
    *(discuz_portal, discuz_forum, discuz_forum_dynamic, onclick, script_in_another_file, posted_form),
]
