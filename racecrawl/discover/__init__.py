"""Rows and next pages of a list. Pure: no Scrapy, database, network or clock."""

import re
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser, LexborNode

from racecrawl.discover import dedecms, discuz, hanweb, jpaas, trs
from racecrawl.discover.anchors import Anchor, find_anchors
from racecrawl.discover.calls import resolve_calls
from racecrawl.discover.frames import list_frames
from racecrawl.discover.pagers import Pager, find_pager
from racecrawl.discover.parts import first_part, next_part_among, part_number
from racecrawl.discover.promises import read_promises
from racecrawl.discover.rows import Board, declared_rows, find_boards
from racecrawl.discover.scripts import Scripts, with_written_markup
from racecrawl.discover.shells import awaits_rows, is_bare, is_only_a_frame, is_shell
from racecrawl.discover.sidebars import own_boards
from racecrawl.discover.survey import Row, Survey
from racecrawl.discover.widgets import read_widgets
from racecrawl.extract.markup import base_url, parse, weight
from racecrawl.extract.page.containers import ARTICLE_CONTAINERS
from racecrawl.scope.urls import resolve

__all__ = ["Row", "Survey", "survey"]

_SCRIPT_REDIRECT = re.compile(r"""location(?:\.href)?\s*(?:=|\.replace\(|\.assign\()\s*['"]([^'"]+)['"]\s*(?![\s+])""")
_DATASTORE_REPLY = re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+)?<datastore")
_WHEN = "(?:时间|時間|日期)"
_OF_THE_PAGE = "(?<!(?:最后|最後|最近|网站|網站|本站)更)"  # a footer says when the whole site was last updated
_DATE_LINE = re.compile(
    rf"(?:发[布表]{_WHEN}|發[布佈]{_WHEN}|更{_OF_THE_PAGE}新{_WHEN}|公告{_WHEN}|来源|來源|作者)\s*[:：]"
)
_NEIGHBOUR = re.compile(r"[上下]一[篇条條则則][:：]")
_ROW_COUNT = re.compile(r"共\d+[条條](?:记录|記錄)?\d+/\d+")
_FOOTER_WEIGHT = 450
_SUMMARY_WEIGHT = 150
_STUB_LENGTH = 100  # a page that only redirects says less
_ARTICLE_META = "meta[property='article:published_time'], meta[name=ArticleTitle i]"


def survey(
    html: str,
    url: str,
    encoding: str = "utf-8",
    rows_css: str | None = None,
    counts_from: int | None = None,
    sidebar_rows: bool = True,
    tree: LexborHTMLParser | None = None,
) -> Survey:
    """`counts_from` is what the survey of the list's previous page gave.

    Without `sidebar_rows`, a page that is plainly an article has no rows, which saves much of the time.
    `tree` is the page already parsed. It loses its scripts, styles, templates and drop-down lists.
    """
    stored = hanweb.read_datastores(html, url, encoding)
    if stored and _DATASTORE_REPLY.match(html):
        return stored
    written = with_written_markup(html)
    if tree is None or written != html:
        tree = parse(written)
    base = base_url(tree, url)
    feeds = tree.css("link[rel=alternate][href]:is([type*=rss], [type*=atom])")
    tree.strip_tags(["script", "style", "template", "select"])
    anchors = find_anchors(tree, base, encoding)
    clicks = resolve_calls(tree, anchors, Scripts(written), url, base, encoding)
    is_discuz = discuz.is_discuz(html)
    if is_discuz:
        discuz.tidy_links(anchors, url)
    if "/plus/" in html or "/plus/" in url:
        dedecms.drop_tools(anchors)
    pager = find_pager(tree, anchors, url)
    second_page = next_part_among(anchors, pager, url, url)
    trs.read_pager(html, url, clicks.scripts, pager, counts_from)
    body = tree.css_first(ARTICLE_CONTAINERS)
    if body is None:
        read_widgets(written, clicks, pager)
    others = [each for each in anchors if each.url and each.url not in pager.links and not each.form]
    text = "".join(tree.body.text().split()) if tree.body else ""
    is_article = not pager.links and _is_marked_as_article(tree, body, text, [])
    is_plain = is_article and len(text) >= _STUB_LENGTH
    boards = find_boards(others, url) if sidebar_rows or not is_plain else []
    own = boards if is_article else own_boards(boards, anchors, pager, url)
    rows = {row.url: row for board in sorted(own, key=lambda board: board.dated > 0) for row in board.rows}
    found = Survey(
        links=list(dict.fromkeys(str(each.url) for each in others)),
        rows=list(rows.values()),
        next_pages=[pager.next] if pager.next else [],
        next_form=pager.form,
        counts_from=pager.counts_from,
        feeds=list(filter(None, (resolve(base, feed.attributes["href"] or "") for feed in feeds))),
        is_article=_is_marked_as_article(tree, body, text, boards) if pager.links else is_article,
        is_later_page=pager.is_later_page,
        next_part=second_page,
    )
    found.first_part = first_part(anchors, pager, url)
    is_paged = found.first_part or (pager.next and part_number(url, pager.next))
    # The pager of a long article does not make a list of the sidebar beside it.
    is_long_article = is_paged and found.is_article and body is not None
    found.is_list = not is_long_article and _is_list(tree, boards, anchors, pager, text, found.is_article)
    if found.is_list or rows_css or (found.rows and not found.is_article):
        read_promises(found, tree, anchors, pager, [node for board in boards for node in board.nodes])
    if rows_css and (chosen := _rows_within(tree, rows_css, others, url)):
        found.rows, found.is_list, found.is_declared = chosen, True, True
    elif stored and stored.rows and body is None:
        found = replace(stored, links=found.links, feeds=found.feeds, next_pages=stored.next_pages or found.next_pages)
    elif is_discuz and (threads := discuz.thread_rows(tree, others)):
        found.rows, found.is_list, found.is_article = threads, True, False
    elif rows_css:
        found.rows, found.is_list = [], False
    if not (found.is_article or found.is_declared or pager.links or any(b.dated and not b.is_aside for b in boards)):
        framed = list_frames(anchors, url) if is_only_a_frame(text, anchors) else []
        found.frames = jpaas.list_units(html, base) or framed
    if not found.rows and not found.is_list:
        if len(text) < _STUB_LENGTH and (target := _SCRIPT_REDIRECT.search(html[:20_000])):
            found.redirect, found.frames = resolve(base, target[1], encoding), []
        elif not found.is_article:
            found.is_shell, found.is_bare = is_shell(tree, html, text, anchors), is_bare(tree, text, anchors)
    could_be_shell = not (found.is_shell or found.is_article or found.is_list or found.redirect or pager.links)
    if could_be_shell and all(board.is_aside for board in boards) and awaits_rows(tree, html, clicks.scripts):
        found.is_shell, found.rows = True, []
    found.is_shell &= not found.frames  # they are fetched without a browser
    return found


def _rows_within(tree: LexborHTMLParser, selector: str, anchors: list[Anchor], url: str) -> list[Row]:
    """The selector may name the list, its rows or their links."""
    inside: set[int] = set()
    for part in tree.css(selector):
        if part.mem_id not in inside:
            inside.update(node.mem_id for node in part.traverse())
    return declared_rows([each for each in anchors if each.node.mem_id in inside], url)


def _is_marked_as_article(tree: LexborHTMLParser, body: LexborNode | None, text: str, paged: list[Board]) -> bool:
    if body is not None:  # editors also type lists of links into an article's container
        links = body.css("a")
        return len(links) < 5 or 2 * sum(len(link.text()) for link in links) <= len(body.text().strip())
    if _NEIGHBOUR.search(text) or (not paged and tree.css_first(_ARTICLE_META)):
        return True
    in_rows = sum(len(_DATE_LINE.findall(board.text)) for board in paged)  # a short last page has few bylines too
    return 1 <= len(_DATE_LINE.findall(text)) - in_rows <= 3


def _is_list(
    tree: LexborHTMLParser, boards: list[Board], anchors: list[Anchor], pager: Pager, text: str, is_article: bool
) -> bool:
    """Rows must outweigh the page's prose. A sidebar beside an article does not make a list."""
    main = [board for board in boards if not board.is_aside]
    if is_article:
        return bool(pager.links) and any(board.dated > 3 for board in main)
    in_rows = {row.url for board in boards for row in board.rows}
    menus = sum(weight(each.text) for each in anchors if each.url not in in_rows)
    prose = weight(text) - sum(board.weight for board in boards) - menus
    if prose < 1500 and tree.css_first("body:is(.archive, .search-results)"):  # as blog engines mark their lists
        return True
    if not main:
        return prose < _FOOTER_WEIGHT and bool(_ROW_COUNT.search(text))  # an empty board
    listed = sum(board.weight for board in main)
    # A teaser's summary may stand outside its row's element.
    prose -= _SUMMARY_WEIGHT * sum(len(board.rows) for board in main if board.are_teasers)
    if pager.is_later_page or (pager.links and any(board.dated or len(board.rows) > 2 for board in main)):
        return prose < 4 * listed + 1500
    footer = _FOOTER_WEIGHT if any(board.dated for board in main) else _FOOTER_WEIGHT // 3
    return prose - footer < listed
