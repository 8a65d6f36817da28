"""Rows and next pages of a list. Pure: no Scrapy, database, network or clock."""

import re

from selectolax.lexbor import LexborHTMLParser

from racecrawl.discover.anchors import Anchor, find_anchors
from racecrawl.discover.pagers import Pager, find_pager
from racecrawl.discover.parts import first_part, part_number
from racecrawl.discover.rows import Board, find_boards
from racecrawl.discover.survey import Row, Survey
from racecrawl.extract.page.containers import ARTICLE_CONTAINERS
from racecrawl.markup import base_url, parse, weight
from racecrawl.scope.urls import resolve

__all__ = ["Row", "Survey", "survey"]

_SCRIPT_REDIRECT = re.compile(r"""location(?:\.href)?\s*(?:=|\.replace\(|\.assign\()\s*['"]([^'"]+)['"]\s*(?![\s+])""")
_DATE_LINE = re.compile(r"(?:发布|發布|發佈|发表|更新|公告)(?:时间|時間|日期)\s*[:：]|(?:来源|來源|作者)\s*[:：]")
_NEIGHBOUR = re.compile(r"[上下]一[篇条條则則][:：]")
_ROW_COUNT = re.compile(r"共\d+[条條](?:记录|記錄)?\d+/\d+")
_FOOTER_WEIGHT = 450
_ARTICLE_META = "meta[property='article:published_time'], meta[name=ArticleTitle i]"


def survey(html: str, url: str, encoding: str = "utf-8") -> Survey:
    tree = parse(html)
    base = base_url(tree, url)
    feeds = tree.css("link[rel=alternate][href]:is([type*=rss], [type*=atom])")
    tree.strip_tags(["script", "style", "template", "select"])
    anchors = find_anchors(tree, base, encoding)
    pager = find_pager(tree, anchors, url)
    boards = find_boards([each for each in anchors if each.url not in pager.links], url)
    text = "".join(tree.body.text().split()) if tree.body else ""
    rows = {row.url: row for board in sorted(boards, key=lambda board: board.dated > 0) for row in board.rows}
    found = Survey(
        links=list(dict.fromkeys(each.url for each in anchors if each.url and each.url not in pager.links)),
        rows=list(rows.values()),
        next_pages=[pager.next] if pager.next else [],
        feeds=list(filter(None, (resolve(base, feed.attributes["href"] or "") for feed in feeds))),
        is_article=_is_marked_as_article(tree, text, boards if pager.links else []),
        is_later_page=pager.is_later_page,
    )
    found.first_part = first_part(anchors, pager, url)
    is_paged = found.first_part or (pager.next and part_number(url, pager.next))
    # The pager of a long article does not make a list of the sidebar beside it.
    body = tree.css_first(ARTICLE_CONTAINERS) if is_paged and found.is_article else None
    found.is_list = body is None and _is_list(boards, anchors, pager, text, found.is_article)
    if len(text) < 100 and not found.rows and (target := _SCRIPT_REDIRECT.search(html[:20_000])):
        found.redirect = resolve(base, target[1], encoding)
    return found


def _is_marked_as_article(tree: LexborHTMLParser, text: str, paged: list[Board]) -> bool:
    body = tree.css_first(ARTICLE_CONTAINERS)
    if body is not None:  # editors also type lists of links into an article's container
        return 2 * sum(len(link.text()) for link in body.css("a")) <= len(body.text().strip()) or len(body.css("a")) < 5
    if _NEIGHBOUR.search(text) or (not paged and tree.css_first(_ARTICLE_META)):
        return True
    in_rows = sum(len(_DATE_LINE.findall(board.text)) for board in paged)  # a short last page has few bylines too
    return 1 <= len(_DATE_LINE.findall(text)) - in_rows <= 3


def _is_list(boards: list[Board], anchors: list[Anchor], pager: Pager, text: str, is_article: bool) -> bool:
    """Rows must outweigh the page's prose. A sidebar beside an article does not make a list."""
    main = [board for board in boards if not board.is_aside]
    if is_article:
        return bool(pager.links) and any(board.dated > 3 for board in main)
    in_rows = {row.url for board in boards for row in board.rows}
    menus = sum(weight(each.text) for each in anchors if each.url not in in_rows)
    prose = weight(text) - sum(board.weight for board in boards) - menus
    if not main:
        return prose < _FOOTER_WEIGHT and bool(_ROW_COUNT.search(text))  # an empty board
    listed = sum(board.weight for board in main)
    if pager.is_later_page or (pager.links and any(board.dated or len(board.rows) > 2 for board in main)):
        return prose < 4 * listed + 1500
    footer = _FOOTER_WEIGHT if any(board.dated for board in main) else _FOOTER_WEIGHT // 3
    return prose - footer < listed
