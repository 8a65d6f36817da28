import pytest

from racecrawl.discover import survey
from tests.discover.pages import LIST, PROSE, SITE, TITLES, board, page, rows

APP = '<script src="/app.js"></script>'
FOOTER = f"<footer>{'地址：湖滨路一号 邮编：100000 电话：010-00000000 ' * 12}</footer>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f'<div id="app"></div>{APP}', True),
        (
            f"<noscript>This application does not work unless JavaScript is enabled in your browser.</noscript>{APP}",
            True,
        ),
        (f"<p>加载中…</p>{APP}", True),
        (page(f'<div id="root">Loading</div>{APP}'), True),
        (page(f'<ul><li v-for="row in rows">{{{{row.title}}}}</li></ul>{APP}'), True),
        (page('<ul id="rows"></ul><script>fetch("/api").then(draw)</script>'), True),
        (page(f'<ul class="news-list"></ul><div id="pagination"></div>{APP}{FOOTER}'), True),
        (page(f'<div id="list">数据加载中，请稍候…</div>{APP}<aside>{board()}</aside>{FOOTER}'), True),
        (page(f'<ul id="list"></ul><script>$("#list").load("/rows")</script>{FOOTER}'), True),
        (page(f'<ul id="list"></ul><script type="text/html"><li><a href="{{{{url}}}}"></a></script>{FOOTER}'), True),
        (page(f'<img src="/poster.png"><ul class="search-list"></ul>{APP}{FOOTER}'), False),
        (page(f'{PROSE}<ul class="news-list"></ul><div id="pagination"></div>{APP}'), False),
        ('<div id="app"></div>', False),
        (f'<img src="/poster.png">{APP}', False),
        (page(f'<div id="app"></div>{PROSE}{APP}'), False),
        (page(f'<div id="app">{board()}</div>{APP}'), False),
        (page(f"<ul></ul><p>共0条 1/1</p>{APP}"), False),
        ('<script>location.href="/col/1/"</script>', False),
    ],
)
def test_shells(html, expected):
    assert survey(html, LIST).is_shell == expected


@pytest.mark.parametrize(
    ("call", "script", "following"),
    [
        ("go(2)", "function go(n){window.location='list_'+n+'.htm'}", "list_2.htm"),
        ("go('7', 2)", "function go(c, n){var to='?c='+c+'&n='+n; location.replace(to)}", "list.htm?c=7&n=2"),
        ("go(2)", "function go(n){document.f.n.value=n; document.f.submit()}", "find.do?n=2&c=7"),
        ("go(2)", "function go(n){$('#n').val(n); $('form').submit()}", "find.do?n=2&c=7"),
        ("go(2)", "function go(n){location.href='list_'+(n-1)+'.htm'}", "list_1.htm"),
        ("go(2)", "function go(n){location.href='list_'+n*10+'.htm'}", None),
        ("go(2)", "function go(n){location.href=unknown+n}", None),
        ("go(2)", "", "list.htm?page=2"),
    ],
)
def test_a_pager_that_calls_a_function(call, script, following):
    form = '<form name="f" action="find.do"><input name="n" id="n"><input type="hidden" name="c" value="7"></form>'
    html = page(f'{board()}{form}<a href="#" onclick="{call};return false">下一页</a><script>{script}</script>')
    assert survey(html, LIST).next_pages == ([f"{SITE}/board/{following}"] if following else [])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<h2>通知公告</h2><ul></ul>", True),
        ('<form>账号<input> 密码<input type="password"></form>', True),
        (f'<h1>{TITLES[0]}</h1><img src="/poster.png">', False),
        ("<p>纸桥比赛，5月20日前报名。</p>", False),
        ("<p>Enter by May 20, 2031.</p>", False),
        (PROSE, False),
    ],
)
def test_bare_pages(content, expected):
    assert survey(page(content), LIST).is_bare == expected


def test_a_written_pager():
    script = r"""document.writeln("<a href=\"2.htm\">\u4e0b\u4e00\u9875<\/a>"); // document.write(x)"""
    assert survey(page(f"{board()}<script>{script}</script>"), LIST).next_pages == [f"{SITE}/board/2.htm"]


def test_variables_cannot_multiply_a_page():
    doubling = "".join(f"var v{n + 1} = v{n} + v{n};" for n in range(60))
    script = f"""<script>var v0 = '<a href="/x">x</a>';{doubling} document.write(v60)</script>"""
    assert f"{SITE}/x" not in survey(page(script), LIST).links


@pytest.mark.parametrize("selector", ["#mine", "#mine li", "#mine a", "#mine, #mine li"])
def test_rows_css_names_the_list_its_rows_or_their_links(selector):
    mine = '<ul id="mine"><li><a href="/a">数模</a> 2025-03-01</li><li><a href="/b">辩论</a> 2025-03-02</li></ul>'
    found = survey(page(board() + mine), LIST, rows_css=selector)
    assert [(row.url, row.title, row.date.day) for row in found.rows] == [
        (f"{SITE}/a", "数模", 1),
        (f"{SITE}/b", "辩论", 2),
    ]


def test_rows_css_that_matches_nothing_gives_no_rows():
    assert survey(page(board()), LIST, rows_css="#gone").rows == []


def test_headings_with_links_to_details_are_a_list():
    found = survey(
        page(rows('<h3>{cut}</h3><p><a href="/{cut}">详情</a></p><p>三人一队，现场完成搭建和加载测试。</p>')), LIST
    )
    assert found.is_list
    assert [row.title for row in found.rows] == [title[:9] for title in TITLES]


def test_a_blog_marks_its_archives():
    assert survey('<body class="archive tag"><p>One entry so far.</p></body>', LIST).is_list


def plugin(options, body, call="$('#p').pagination({"):
    return f"<script>{call}{options}, callback: function (n) {{ {body} }} }})</script>"


def dropdown(attributes, values=(1, 2, 3)):
    return f"第<select {attributes}>{''.join(f'<option value={v}>{n}' for n, v in enumerate(values, 1))}</select>页"


GO = "<script>function go(n) { var to = 'list.htm'; if (n > 1) { to = 'list.htm?p=' + n; } location = to; }</script>"
STATE = '<form method="post"><input type="hidden" name="__VIEWSTATE" value="a+b">{}</form>'.format
HIDDEN = '<form id="f" method="post"><input type="hidden" name="pageNo" value="1"></form>'


@pytest.mark.parametrize(
    ("pager", "query", "following", "form"),
    [
        (plugin("pageCount: 3", "location.href = '?p=' + n.getCurrent();"), "", "?p=2", None),
        (plugin("pageCount: 3, current: 1", "location.href = '?p=' + n;"), "?p=2", "?p=3", None),
        (plugin("pageCount: 3", "location.href = '?p=' + n;"), "?p=3", None, None),
        (plugin("pageCount: 3", "var at = n - 1; location.href = '?p=' + at;"), "?p=1", "?p=2", None),
        (plugin("items_per_page: 5", "location = '?p=' + (n + 1);", "$('#p').pagination(12, {"), "", "?p=2", None),
        (plugin("totalPages: '3'", "go(n)") + GO, "", "?p=2", None),
        ("<script>$('#p').createPage({pageCount: 3, backFn: go})</script>" + GO, "?p=2", "?p=3", None),
        (plugin("pageCount: 3", "$.get('/rows', {page: n}, draw)"), "", None, None),
        (f'<button onclick="go(2)">下一页</button>{GO}', "", "?p=2", None),
        (f'<img src="next.gif" onclick="go(2)">{GO}', "", "?p=2", None),
        ("""<span onclick="location.search; location.href='?p=2'">下一页</span>""", "", "?p=2", None),
        (dropdown('onchange="go(this.options[this.selectedIndex].value)"') + GO, "?p=2", "?p=3", None),
        (dropdown("""onchange="location='?p='+this.value" """), "?p=3", None, None),
        (f"""<form>{dropdown('name="p" onchange="this.form.submit()"')}</form>""", "", "?p=2", None),
        (f'<a href="javascript:turn(2)">下一页</a>{HIDDEN}', "", "", "pageNo=2"),
        (f"""<a onclick="$('#f [name=pageNo]').val(2); $('#f').submit()">下一页</a>{HIDDEN}""", "", "", "pageNo=2"),
        (
            f"""<a onclick="go(2)">下一页</a>{HIDDEN}<script>function go(n) {{
            document.forms[0].action = "list.htm?p=" + n; document.forms[0].submit(); }}</script>""",
            *("", "?p=2", "pageNo=1"),
        ),
        (STATE('<input type="submit" name="on" value="Next">'), "", "", "__VIEWSTATE=a%2Bb&on=Next"),
        (STATE('<input type="submit" name="on" value="Next" disabled>'), "", None, None),
        (STATE('<input type="image" name="btnNext" src="n.gif">'), "", "", "__VIEWSTATE=a%2Bb&btnNext.x=1&btnNext.y=1"),
        (
            STATE("""<a href='javascript:WebForm_DoPostBackWithOptions(new WebForm_PostBackOptions("on", "", true))'>
            下一页</a>"""),
            *("", "", "__VIEWSTATE=a%2Bb&__EVENTTARGET=on&__EVENTARGUMENT="),
        ),
        (
            STATE(dropdown(r"""name="at" onchange="setTimeout('__doPostBack(\'at\',\'\')', 0)" """)),
            *("", "", "__VIEWSTATE=a%2Bb&at=2&__EVENTTARGET=at&__EVENTARGUMENT="),
        ),
    ],
)
def test_pagers_without_links(pager, query, following, form):
    found = survey(page(f"{board()}<div>{pager}</div>"), LIST + query)
    assert (found.next_pages, found.next_form) == ([] if following is None else [LIST + following], form)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('<iframe src="/a/7.htm"></iframe><iframe src="/a/8.htm" height="40"></iframe>', ["/a/7.htm"]),
        ('<iframe src="/a/7.htm"></iframe><iframe src="/a/list.jsp" height="0"></iframe>', ["/a/list.jsp"]),
        ('<iframe src="/a/footer.htm"></iframe><iframe src="/a.pdf"></iframe><iframe src="//b.example/"></iframe>', []),
        (f'{board()}<iframe src="/a/7.htm"></iframe>', []),
        (f'{PROSE}<iframe src="/a/7.htm"></iframe>', []),
    ],
)
def test_the_frame_that_holds_the_list(content, expected):
    assert survey(page(content), LIST).frames == [SITE + path for path in expected]
