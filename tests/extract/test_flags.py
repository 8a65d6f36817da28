from datetime import date

import pytest
from scrapy import Request

from racecrawl.crawl.rows import notice_of_failed_row
from racecrawl.crawl.skips import Skipped
from racecrawl.extract import complete
from racecrawl.items import Notice, Page
from racecrawl.scope.filters import is_login

TITLE = "关于举办第三届摄影大赛的通知"
WECHAT = "https://mp.weixin.qq.com/s/made-up"


def read(html, url="http://example.edu/1.htm"):
    notice = Notice(url)
    notice.page = Page(url, html, row_title=TITLE, row_date=date(2031, 4, 1))
    complete(notice)
    return notice


def page(body):
    return f'<h1>{TITLE}</h1><div class="v_news_content">{body}</div>'


@pytest.mark.parametrize(
    ("html", "flags"),
    [
        (page('<img src="/a.jpg">'), ["poster"]),
        (page('<p>报名截止时间：5月20日。</p><img src="/a.jpg">'), []),
        (page("<p>该内容仅限校内访问。</p>"), ["login"]),
        (page("<p>请登录教务系统报名，报名截止时间：5月20日。</p>"), []),
        (page(f'<p>详见<a href="{WECHAT}">推送</a></p>'), ["wechat"]),
        ("<title>系统提示</title><p>您无权访问此页面。</p>", ["login"]),
        ('<title>门户</title><form>账号<input>密码<input type="password"></form>', ["login"]),
    ],
)
def test_a_flagged_notice_keeps_its_title_its_date_and_its_kind(html, flags):
    notice = read(html)
    assert (notice.flags, notice.title, notice.published, notice.kind) == (flags, TITLE, date(2031, 4, 1), "contest")


def test_wechat_is_flagged_only_where_it_withholds_the_article():
    assert read("<p>当前环境异常，完成验证后即可继续访问。</p>", WECHAT).flags == ["wechat"]
    assert read('<div id="js_content"><p>报名截止时间：5月20日。</p></div>', WECHAT).flags == []


def test_a_wechat_row_that_robots_txt_refuses_is_kept_unless_the_user_excluded_it():
    request = Request(WECHAT, meta={"row_title": TITLE})
    assert notice_of_failed_row(request, Skipped("robots", "")).page.obstacle == "wechat"
    assert notice_of_failed_row(request, Skipped("directive", "")) is None


def test_login_addresses():
    assert all(
        map(is_login, ["http://a.edu/authserver/login?service=1", "http://sso.a.edu/", "http://a.edu/Login.jsp"])
    )
    assert not any(map(is_login, ["http://www.cas.cn/1.htm", "http://a.edu/cases/author", "http://a.edu/1?from=login"]))
