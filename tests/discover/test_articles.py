import pytest

from racecrawl.discover import survey
from racecrawl.discover.articles import survey_and_read
from racecrawl.extract import read_afresh
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Page
from tests.discover.pages import PROSE, SITE, TITLES, board, page

URL = f"{SITE}/info/7.htm"
GIVEN = {"url": URL, "source": SITE}
ARTICLE = f"<h1>{TITLES[0]}</h1><p>发布时间：2025-03-01</p>{PROSE}<p>报名截止时间：2025年4月2日</p>"


def both(html, url=URL):
    return survey_and_read(Page(url, html, row_title=TITLES[0]), GIVEN, load_lexicon())


@pytest.mark.parametrize(
    "html",
    [
        page(ARTICLE),
        page(ARTICLE + board()),
        page(board()),
        page(f'<div class="v_news_content">{ARTICLE}</div><a href="7_2.htm">下一页</a>'),
        page(f'{ARTICLE}<iframe src="/rules.pdf"></iframe><button><a href="/enter.htm">报名</a></button>'),
        page(f"{ARTICLE}<script>showVsbpdfIframe('/rules.pdf')</script><select><option>1</option></select>"),
        page(
            f'{ARTICLE}<a class="old" href="/8.htm">原定3月9日</a>',
            head="<style>.old{text-decoration:line-through}</style>",
        ),
        page(f"""{ARTICLE}<script>document.write('<p><a href="/more.htm">写入的链接</a></p>')</script>"""),
        page(
            ARTICLE, head='<script type="application/ld+json">{"@type":"Article","datePublished":"2025-02-27"}</script>'
        ),
        page(f'{ARTICLE}<div id="zoom"><script>play()</script></div>'),
        "",
    ],
    ids=range(11),
)
def test_it_gives_what_the_two_readers_give_apart(html):
    found, notice = both(html)
    assert found == survey(html, URL, sidebar_rows=False)
    assert notice == read_afresh(GIVEN, Page(URL, html, row_title=TITLES[0]), load_lexicon())


def test_a_redirect_is_not_read():
    found, notice = both("<script>location.href='/new.htm';</script>")
    assert (found.redirect, notice) == (f"{SITE}/new.htm", None)


def test_a_later_page_of_an_article_is_not_read():
    found, notice = both(page(f'{ARTICLE}<a href="7.htm">上一页</a>'), f"{SITE}/info/7_2.htm")
    assert (found.first_part, notice) == (URL, None)


def test_a_list_with_next_pages_is_not_read():
    found, notice = both(page(f'{board()}<a href="/board/2.htm">下一页</a>'))
    assert (found.next_pages, notice) == ([f"{SITE}/board/2.htm"], None)
