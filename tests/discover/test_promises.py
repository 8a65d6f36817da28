import pytest

from racecrawl.discover import survey
from tests.discover.pages import LIST, board, page, rows

ON, DEAD = '<a href="list_2.htm">下一页</a>', '<a href="javascript:void(0)">下一页</a>'
BACK = '<a href="list_1.htm">上一页</a>'
NUMBERS = '<ul class="el-pager"><li class="{}">1</li><li>2</li><li class="{}">3</li></ul>'.format


@pytest.mark.parametrize(
    ("pager", "number", "pages", "count", "has_more"),
    [
        ("", None, None, None, False),
        (f"共312条&nbsp;1/16 {ON}", 1, 16, 312, True),
        (f"共 <b>16</b>页<b>1,312</b>条 {ON}", 1, 16, 1312, True),
        (f"每页 <em>14</em> 记录 总共 <em>28</em> 记录 {DEAD} 页码 <em>2</em>/<em>2</em>", 2, 2, 28, False),
        (f"当前第3页 共3页 {BACK}{ON}", 3, 3, None, False),
        (f"第<b>1</b>页/共<b>4</b>页 {DEAD}", 1, 4, None, True),
        ("页次：1/1 每页20 总数：5", 1, 1, 5, False),
        ("Page 2 of 9", 2, 9, None, True),
        (f"共5条 {ON}", 1, None, 5, False),
        (f'{ON}<a href="list_9.htm">尾页</a>', 1, 9, None, True),
        ('<a href="index_1.htm">下一页</a><a href="index_8.htm">尾页</a>', 1, 9, None, True),
        ('<a href="t/8.htm">下页</a><a href="t/1.htm">尾页</a>', 1, 9, None, True),
        ('<a href="?start=20">下一页</a><a href="?start=300">尾页</a>', 1, None, None, True),
        ('<b>1</b> <a href="2.htm">2</a> … <a href="7.htm">7</a>', 1, 7, None, True),
        (f'<a href="list_1.htm">首页</a> {BACK} <a href="list_1.htm">下一页</a>', None, None, None, False),
        ('<script>createPageHTML(4, 3, "index", "html")</script>', 4, 4, None, False),
        ("<script>laypage.render({count: 45, jump: function (o) { draw(o.curr) }})</script>", 1, 5, 45, True),
        (NUMBERS("active", ""), 1, 3, None, True),
        (NUMBERS("", "active") + "<button>下一页</button>", 3, 3, None, False),
        (DEAD, None, None, None, False),
        ('<a href="#" onclick="alert(\'已是最后一页\')">下一页</a>', None, None, None, False),
        ('<a href="#" onclick="forward()">下一页</a>', None, None, None, True),
        ('<a class="disabled" onclick="forward()">下一页</a>', None, None, None, False),
        ('<div class="more">加载更多</div>', None, None, None, True),
        ('<div class="more" style="display:none">加载更多</div>', None, None, None, False),
        ('<div class="swiper"><button class="next"></button></div>', None, None, None, False),
        ("<p>本站共有120项服务，开放时间 7/24</p>", None, None, None, False),
    ],
)
def test_what_a_pager_promises(pager, number, pages, count, has_more):
    found = survey(page(f"{board()}<div>{pager}</div>"), LIST)
    assert (found.page_number, found.page_count, found.row_count, found.has_more) == (number, pages, count, has_more)


def test_the_words_and_dates_of_rows_promise_nothing():
    listed = rows('<li><a href="{href}">{title}（共30页，共99条）</a><span>10/{day}</span></li>')
    found = survey(page(f"<ul>{listed}</ul>{ON}"), LIST)
    assert (found.page_count, found.row_count) == (None, None)


@pytest.mark.parametrize(("pager", "expected"), [(ON, False), ('<a onclick="turn(2)">下一页</a>', True)])
def test_the_address_that_an_unseen_function_builds_is_a_guess(pager, expected):
    found = survey(page(board() + pager), LIST)
    assert (found.is_next_guessed, found.has_more, len(found.next_pages)) == (expected, True, 1)
