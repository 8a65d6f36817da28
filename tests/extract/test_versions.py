import pytest

from racecrawl.extract import read_afresh
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.extract.versions import judge
from racecrawl.extract.versions.diff import FieldChange, Passage, diff
from racecrawl.extract.versions.digest import steady_link, steady_text
from racecrawl.items import Document, Notice, Page, Part, Rules
from tests.support.pages import article, contest_title

URL = "http://example.edu/info/1.htm"
TITLE = "关于举办第三届程序设计大赛的通知"


def read(html, given=None, **page):
    return read_afresh({"url": URL, **(given or {})}, Page(URL, html, **{"row_title": TITLE, **page}), load_lexicon())


def verdict(old, new):
    return judge(old, new, load_lexicon())


def under_its_headline(body):
    html = article()
    return html[: html.index("<p>各学院")] + body + html[html.index("</div></div>\n<div") :]


@pytest.mark.parametrize(
    "line",
    [
        "浏览次数：{}",
        "来源：教务处浏览次数：{}次",
        "2031-04-01 点击：[{}] 作者：王",
        "2031-04-01 点击数: {}",
        "阅读 {}",
        "浏览次数：{0}，今天是2031年4月{0}日",
        "Views: {0} Current time: 10:11:{0}",
        "您是第{}位访问者",
        "阅读（{}）| 评论（3）",
        "阅读量：1.{}万",
        "本文已被浏览 {} 次",
        "已有{}人阅读",
        "瀏覽人次：{}",
        "报名表.docx（已下载{}次）",
        "Views: {}",
        "April 1, 2031 · 1,0{} views",
        "当前时间：2031-04-02 10:11:{}",
        "今天是2031年4月{}日 星期三",
        "Page generated at 2031-04-02T10:11:{}Z",
        "2031-04-02 10:11:{}",
        "距离报名截止还有 {} 天 3 小时",
        "教务处 · {}分钟前",
    ],
)
def test_counters_and_clocks_are_left_out(line):
    assert len({steady_text(f"上文。\n{line.format(number)}\n下文。") for number in (12, 27)}) == 1


@pytest.mark.parametrize(
    "line",
    [
        "作品点击量达到{}次可获奖。",
        "阅读量：{}以上",
        "最低阅读量：{}",
        "点击量：{}%",
        "每人须阅读 {} 本书",
        "Videos need at least {} views.",
        "Minimum views: {}",
        "比赛时间：2031-04-02 10:{}:00",
        "2031-05-{} 23:59:59",
        "2031-05-{} 09:00:00",
        "2031年5月{}日",
        "请于比赛{}天前提交",
        "今天是5月{}日，报名的最后一天。",
        "决赛访问时间：5月{}日",
        "名额 {}",
    ],
)
def test_a_number_in_prose_counts(line):
    assert steady_text(line.format(12)) != steady_text(line.format(27))


def test_spacing_counts_only_between_digits():
    assert steady_text("报名\u3000截止\n\n5 月\u200b") == steady_text("报名截止5月")
    assert steady_text("1 23") != steady_text("12 3")


@pytest.mark.parametrize(
    ("link", "is_steady"),
    [
        ("http://a.cn/p.jpg?anything={}", True),
        ("http://img{}.a.cn/p.jpg", True),
        ("http://a.cn/f.pdf;jsessionid=A{}", True),
        ("http://a.cn/get?id=4&Expires={0}&Signature=x{0}&X-Amz-Date={0}&_={0}", True),
        ("http://a.cn/forum.php?mod=attachment&aid=MT{}", True),
        ("http://a.cn/p{}.jpg", False),
        ("http://a.cn/f.pdf?id={}", False),
        ("http://a.cn/download.jsp?wbfileid={}", False),
    ],
)
def test_links(link, is_steady):
    assert (steady_link(link.format(1)) == steady_link(link.format(2))) == is_steady


@pytest.mark.parametrize(
    "html",
    [
        "<html><body></body></html>",
        "<title>404 Not Found</title><h1>Not Found</h1><p>The requested URL was not found on this server.</p>",
        "<title>Just a moment...</title><p>Checking your browser before accessing the site.</p>",
        '<title>登录</title><form>用户名<input name="u">密码<input type="password"></form>',
        '<title>安全验证</title><p>请拖动滑块完成验证</p><img src="/captcha.jpg">',
        "<h1>哎呀</h1><p>小禾开了个小差。</p>",
        f"<h1>欢迎来到青禾大学</h1><p>{'学校坐落于青禾江畔，风景优美，历史悠久。' * 30}</p>",
        under_its_headline(""),
        under_its_headline("<p>该文章已被删除。</p>"),
        under_its_headline("<p>各学院：</p><p>请登录后查看全文。</p>"),
    ],
)
def test_a_stand_in_is_worse(html):
    assert verdict(read(article()), read(html)) == "worse"
    assert verdict(read(article(), row_title=None), read(html, row_title=None)) == "worse"


@pytest.mark.parametrize(
    "html",
    [
        article(deadline="2031年6月20日"),
        article(title="关于举办第四届程序设计大赛的通知"),
        article(extra='<img src="/poster.png">'),
        article(extra='<a href="/form.docx">报名表</a>'),
        article(deadline="因报名系统维护，另行通知"),
        under_its_headline("<p>因系统故障，本次比赛取消。</p>"),
        under_its_headline("<p>报名已结束。</p>"),
        under_its_headline('<img src="/poster.png">'),
    ],
)
def test_an_edit_is_a_change_however_short(html):
    assert verdict(read(article()), read(html)) == "changed"


def test_a_short_notice_about_a_fault_is_no_error_page():
    old, new = (read(under_its_headline(f"<p>报名系统将于周{day}晚间维护，请各位同学留意。</p>")) for day in "五六")
    assert (verdict(old, new), verdict(old, read("<body></body>"))) == ("changed", "worse")


def test_a_first_version_behind_a_wall_is_filled_in():
    for wall in (read("", obstacle="login"), read(under_its_headline("<p>请登录后查看。</p>")), read("<body></body>")):
        assert verdict(wall, read(article())) == "filled"


def test_strip_patterns_of_either_version_apply_to_both():
    def forecast(weather, *strip):
        return read(article(extra=f"<p>今日天气{weather}</p>"), rules=Rules(strip=list(strip)))

    assert verdict(forecast("晴"), forecast("雨")) == "changed"
    assert verdict(forecast("晴"), forecast("雨", "^今日天气.*")) == "same"
    assert verdict(forecast("晴", "^今日天气.*"), forecast("雨")) == "same"


def test_another_reading_of_the_same_article_is_no_change():
    old = read(article(after="<!-- first -->"))
    old.text, old.deadline = f"当前位置：首页\n{old.text}", None
    assert verdict(old, read(article())) == "same"
    assert verdict(old, read(article(), rules=Rules(body_css=".main"))) == "same"
    assert verdict(old, read(article(extra="<p>名额30人。</p>"))) == "changed"


def test_a_field_that_the_spider_set_counts():
    old = read(article(), {"deadline": "2031-07-01"})
    assert verdict(old, read(article(), {"deadline": "2031-07-02"})) == "changed"
    assert verdict(read(article(), {"fee": "10元"}), read(article(), {"fee": "20元"})) == "changed"
    assert verdict(read(article()), read(article(), {"deadline": "2031-05-20"})) == "same"


def test_a_piece_that_fails_and_returns_is_no_change():
    html = article(deadline="见后文")
    for piece, lost in [
        ({"parts": [Part(URL, article(contest_title(3)))]}, {}),
        (
            {"documents": [Document("http://a.cn/1.pdf", "报名截止时间：2031年6月18日。")]},
            {"documents": [Document("http://a.cn/1.pdf", flag="unreadable")]},
        ),
    ]:
        whole, cut = read(html, **piece), read(html, is_partial=True, **lost)
        assert (verdict(whole, cut), verdict(cut, whole)) == ("worse", "same")


def test_a_diff_names_fields_and_lines():
    old = Notice(title="甲", text="一\n浏览次数：1\n二\n三\n四", organizers=["乙"])
    new = Notice(title="甲", text="一\n浏览次数：2\n贰\n三\n四\n五", organizers=["丙"])
    changes = diff(old, new)
    assert changes.fields == [FieldChange("organizers", ["乙"], ["丙"])]
    assert changes.text == [Passage(3, ["二"], ["贰"]), Passage(6, [], ["五"])]


def test_a_diff_of_a_long_text_still_finds_the_line():
    lines = [f"第{n}名" for n in range(5000)]
    changes = diff(Notice(text="\n".join(lines)), Notice(text="\n".join(lines).replace("第2500名", "空缺")))
    assert changes.text == [Passage(2501, ["第2500名"], ["空缺"])]
