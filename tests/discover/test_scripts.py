import pytest

from racecrawl.discover import survey
from tests.discover.pages import LIST, PROSE, SITE, TITLES, board, page, rows

APP = '<script src="/app.js"></script>'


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
