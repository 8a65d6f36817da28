"""Which of a page's runs of rows are its list, and which stand beside it."""

import re

from racecrawl.discover.anchors import Anchor
from racecrawl.discover.labels import is_pager_label
from racecrawl.discover.pagers import Pager
from racecrawl.discover.rows import Board, ancestors, shape_of
from racecrawl.scope.urls import split

_HOME = re.compile(r"/?(?:[\w-]+/)?(?:main|default)\.\w+|/?(?:index\.\w+)?", re.I)
_WORDED = re.compile(r"[页頁]|older|newer|page", re.I)
_PAGER_WORDS = re.compile(r"[上下]一?[页頁]|共\s*\d+\s*[条條页頁]")
_PINNED = 5  # rows


def own_boards(boards: list[Board], anchors: list[Anchor], pager: Pager, url: str) -> list[Board]:
    """Where it is not clear which is the list, as on a home page, all are."""
    main = [board for board in boards if not board.is_aside]
    if len(boards) < 2 or not main:
        return boards
    if not (own := _beside_pager(boards, anchors, pager)):
        if _HOME.fullmatch(split(url)[3]) and not split(url)[4]:
            return boards
        own = [board for board in main if board.dated]
        if sum(board.dated for board in own) < 3:
            return boards
        shapes = _shapes(own)
        return [board for board in main if board.dated or shapes & _shapes([board])]
    shapes, first = _shapes(own), _position(own[0], anchors)
    return [
        board
        for board in boards
        if any(board is each for each in own)
        or (not board.is_aside and _is_like(board, own, shapes))
        or (not board.is_aside and _is_pinned(board, own, shapes) and _position(board, anchors) < first)
    ]


def _beside_pager(boards: list[Board], anchors: list[Anchor], pager: Pager) -> list[Board]:
    """Those in the smallest element that holds both a pager and rows."""
    controls = [
        each.node
        for each in anchors
        if is_pager_label(each.text)
        and (_WORDED.search(each.text) or (pager.number and each.url in pager.links))
        and (each.url in pager.links or not each.url)
    ]
    chains = [ancestors(board.parent) for board in boards]
    holders = [{node.mem_id for node in chain} for chain in chains]
    if not controls:  # a list of one page has its pager's words, and no links
        longest = max(range(len(boards)), key=lambda index: (boards[index].dated, boards[index].weight))
        controls = [node for node in chains[longest][:4] if _PAGER_WORDS.search(node.text())][:1]
    dated = any(board.dated > 2 for board in boards)
    own: list[Board] = []
    for node in ancestors(controls[-1]) if controls else ():
        own = [board for board, holder in zip(boards, holders, strict=True) if node.mem_id in holder]
        # A stray link or two beside the pager are not yet the list.
        if any(board.dated or len(board.rows) > 2 or not dated for board in own):
            break
    main = [board for board in own if not board.is_aside] or own
    shapes = _shapes([board for board in main if board.dated])
    has_dates = sum(board.dated for board in main) > 2
    return [
        board
        for board in main
        if board.dated or not has_dates or (len(board.rows) <= _PINNED and shapes & _shapes([board]))
    ]


def _shapes(boards: list[Board]) -> set[str]:
    return {shape_of(row.url) for board in boards for row in board.rows}


def _markup(board: Board) -> list[tuple[str | None, str | None]]:
    return [(node.tag, node.attributes.get("class")) for node in ancestors(board.parent)]


def _is_like(board: Board, own: list[Board], shapes: set[str]) -> bool:
    """A list may be parted into blocks of the same markup, with the pager in the last."""
    is_same = any(_markup(board) == _markup(each) and bool(board.dated) == bool(each.dated) for each in own[:5])
    return is_same and bool(shapes & _shapes([board]))


def _is_pinned(board: Board, own: list[Board], shapes: set[str]) -> bool:
    """A few rows set above the list, in the same column."""
    near = {node.mem_id for node in ancestors(own[0].parent)[:4] if node.tag not in ("body", "html", "tr")}
    is_near = any(node.mem_id in near for node in ancestors(board.parent)[:4])
    return is_near and board.dated > 0 and len(board.rows) <= _PINNED and bool(shapes & _shapes([board]))


def _position(board: Board, anchors: list[Anchor]) -> int:
    inside = {node.mem_id for node in board.nodes[0].traverse()}
    return next((index for index, each in enumerate(anchors) if each.node.mem_id in inside), 0)
