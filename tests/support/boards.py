"""Made-up boards whose pages no plain link leads to.

Each function adds a board of `count` notices to a site and returns its URL. As with `add_board`, notice N lies at
/info/N.htm under `contest_title(N)`, and the newest comes first.
"""

import base64
import json
from math import ceil
from urllib.parse import parse_qsl, urlsplit

from tests.support.pages import add_board, article, board, contest_title
from tests.support.sites import Reply


def _pages(site, count, per_page):
    """Each page's rows, by its number."""
    rows = [(f"/info/{number}.htm", contest_title(number)) for number in range(count, 0, -1)]
    for path, title in rows:
        site.add(path, article(title))
    return {page + 1: rows[page * per_page : (page + 1) * per_page] for page in range(ceil(count / per_page))}


def _add_files(site, count, per_page, pager):
    """`pager` gives the markup for a page's number and the number of pages."""
    pages = _pages(site, count, per_page)
    for number, rows in pages.items():
        site.add(f"/notices/{_file(number)}", board(rows, extra=pager(number, len(pages))))
    return site.url("/notices/index.html")


def _file(number):
    return f"index_{number}.html" if number > 1 else "index.html"


def add_jquery_board(site, count, per_page=10):
    def pager(number, total):
        return f"""<ul class="pagination"></ul><script>$(".pagination").pagination({{ totalPage: {total},
        callBack: function (page) {{ if (page == 1) location.href = 'index.html';
        else location.href = 'index_' + page + '.html'; }} }});</script>"""

    return _add_files(site, count, per_page, pager)


def add_layui_board(site, count, per_page=10):
    def pager(number, total):
        return f"""<div id="pages"></div><script>layui.laypage.render({{ elem: 'pages', count: {count},
        limit: {per_page}, curr: {number}, jump: function (obj, first) {{ if (!first) {{
        location.href = obj.curr == 1 ? 'index.html' : `index_${{obj.curr}}.html`; }} }} }});</script>"""

    return _add_files(site, count, per_page, pager)


def add_button_board(site, count, per_page=10):
    def pager(number, total):
        action = f"onclick=\"location.href='{_file(number + 1)}'\"" if number < total else "disabled"
        return f'<div><input type="button" value="下一页" {action}></div>'

    return _add_files(site, count, per_page, pager)


def add_dropdown_board(site, count, per_page=10):
    def pager(number, total):
        options = "".join(f'<option value="{_file(n)}">{n}</option>' for n in range(1, total + 1))
        return f'<div>转到第<select onchange="location.href=this.value">{options}</select>页</div>'

    return _add_files(site, count, per_page, pager)


def add_postback_board(site, count, per_page=10):
    """An ASP.NET grid, which shows ten numbers at a time and takes only those that its view state offered."""
    pages = _pages(site, count, per_page)

    def offered(number):
        first = (number - 1) // 10 * 10 + 1
        return {n: n if first <= n < first + 10 else "..." for n in range(first - 1, first + 11) if n in pages}

    def state(number):
        return base64.b64encode(f"{number}:".encode() + b"\xfb\xff" * 300).decode()

    def answer(hit):
        number = 1
        if sent := dict(parse_qsl(hit.body.decode())):
            before = next((n for n in pages if state(n) == sent.get("__VIEWSTATE")), None)
            number = int(sent["__EVENTARGUMENT"].removeprefix("Page$"))
            is_whole = (sent["__EVENTTARGET"], sent.get("main$kind")) == ("main$grid", "竞赛")
            if not (before and is_whole and number in offered(before)) or "main$find" in sent:
                return Reply("Invalid postback", 500)
        cells = "".join(
            f"<td><span>{n}</span></td>"
            if n == number
            else f"<td><a href=\"javascript:__doPostBack('main$grid','Page${n}')\">{label}</a></td>"
            for n, label in offered(number).items()
        )
        form = f"""<form method="post" action="./List.aspx?c=3">
        <input type="hidden" name="__VIEWSTATE" value="{state(number)}"><input type="hidden" name="__EVENTTARGET">
        <select name="main$kind"><option>全部</option><option selected>竞赛</option></select>
        <input type="submit" name="main$find" value="查询"><table><tr>{cells}</tr></table></form>"""
        return Reply(board(pages[number], extra=form))

    return site.add("/notices/List.aspx?c=3", answer)


def add_iframe_board(site, count, per_page=10):
    add_board(site, count, per_page)
    site.add("/parts/top.htm", board([]))
    frames = '<iframe src="/parts/top.htm"></iframe><iframe src="/notices/" width="760" height="600"></iframe>'
    return site.add("/column/7/index.htm", board([], extra=frames))


def add_frameset_board(site, count, per_page=10):
    add_board(site, count, per_page)
    site.add("/parts/a.htm", board([]))
    frames = (
        '<frameset cols="180,*"><frame name="side" src="/parts/a.htm"><frame name="main" src="/notices/"></frameset>'
    )
    return site.add("/column/7/index.htm", f"<html><head><title>通知公告</title></head>{frames}</html>")


def add_jpaas_board(site, count, per_page=10, states_count=True):
    pages, unit = _pages(site, count, per_page), "/api-gateway/jpaas-publish-server/front/page/build/unit"
    column = site.url("/col/col41/index.html")

    def answer(hit):
        asked = dict(parse_qsl(urlsplit(hit.path).query))
        paging = json.loads(asked.get("paramJson", "{}"))
        if hit.headers["Referer"] != column or paging.get("pageSize", per_page) != per_page:
            return Reply(status=403)
        number = paging.get("pageNo", 1)
        rows = pages.get(number, []) if asked["tagId"] == "信息列表" else [("/about.htm", "部门简介")]
        items = "".join(f'<li><a href="{href}">{title}</a><span>2031-04-01</span></li>' for href, title in rows)
        pager = f'<div class="pagination" count="{count}" rows="{per_page}" pageNo="{number}"></div>'
        html = f"<ul>{items}</ul>{pager if states_count else ''}"
        return Reply(json.dumps({"success": True, "data": {"html": html}}), content_type="application/json")

    site.add(unit, answer)
    scripts = "".join(
        f"""<script src="/unit.js" url="{unit}" queryData="{{'parseType':'bulidstatic','webId':'3','tplSetId':'a7',
        'pageType':'column','tagId':'{name}','editType':'null','pageId':'41'}}"></script>"""
        for name in ("左侧栏目列表", "当前位置", "信息列表")
    )
    return site.add("/col/col41/index.html", board([], extra=scripts))


def add_uncounted_jpaas_board(site, count, per_page=10):
    return add_jpaas_board(site, count, per_page, states_count=False)


BOARDS = [
    *(add_jquery_board, add_layui_board, add_button_board, add_dropdown_board, add_postback_board),
    *(add_iframe_board, add_frameset_board, add_jpaas_board, add_uncounted_jpaas_board),
]
