"""No page and no text makes extraction raise."""

from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from racecrawl.extract import complete
from racecrawl.items import Notice, Page

QUICK = settings(max_examples=200, derandomize=True, deadline=None, database=None)
KINDS = {"contest", "result", "list", "other"}

WORDS = (
    "大赛|报名截止|主办单位：|发布时间：|即日起至|前|延长至|本周五|月底|民国|二〇二五年|年|月|日|0|2|13|31|2025|9999"
    "|²|٣|24:00|-|/|.|，|。|~~|\n| |Deadline: |February |May |2025-02-30"
    "|0000-00-00|9999-12-31|12月31日|一等奖|元|\ud800|\x00"
)
TAGS = "div p h1 h2 li ul table tr td a s del pre title svg math select template iframe form frameset plaintext nav br"
MARKUP = (
    '<a href="http://[">|<a href="/f.pdf">|<a href>|<img src="//:" width="²">|<img src=p.jpg>|<base href="x:">|<!--|-->'
    '|<div id="zoom">|<span id="js_content">|<div class="footer">|<p title="<div>">|<embed src=".pdf">|&#1;|&#xD800;|<'
    '|<meta name="pubdate" content>|<style>.a,.{text-decoration:line-through}</style>|<p class="a" pdfsrc>'
)
words = st.sampled_from(WORDS.split("|")) | st.text(max_size=5)
tags = st.builds("<{}{}>".format, st.sampled_from(["", "", "/"]), st.sampled_from(TAGS.split()))
texts = st.lists(words, max_size=40).map("".join)
pages = st.lists(words | tags | st.sampled_from(MARKUP.split("|")), min_size=10, max_size=60).map("".join)
days = st.none() | st.dates() | st.sampled_from([date.min, date.max])


@QUICK
@given(pages, st.sampled_from([None, "http://site.test/2025/13/45/a.htm"]), st.none() | texts, days)
def test_any_page_is_read(html, url, row_title, row_date):
    notice = Notice(url)
    notice.page = Page(url, html, row_title=row_title, row_date=row_date)
    complete(notice)
    assert notice.kind in KINDS


@QUICK
@given(texts, texts, days)
def test_any_text_is_read(title, text, published):
    notice = Notice(title=title, text=text, published=published)
    complete(notice)
    assert notice.kind in KINDS
