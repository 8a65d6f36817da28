"""The rows of a page's lists: runs of sibling elements that each link to one article."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache

from selectolax.lexbor import LexborNode

from racecrawl.discover.anchors import Anchor, Openings
from racecrawl.discover.rowdates import are_day_first, row_date
from racecrawl.discover.survey import Row
from racecrawl.discover.titles import TITLE_WEIGHT, as_row_link, title_of
from racecrawl.extract.markup import text_of, weight
from racecrawl.scope.urls import is_http

_HEADLINE_WEIGHT = 27
_MAX_CLIMB = 6
_FURNITURE = re.compile(r"nav(?!y)|menu|foot|friend|yqlj|crumb|copyright|share", re.IGNORECASE)
_ASIDE = re.compile(r"(?<!\S)(?:side_?-?bar|aside|relate|recent|recommend|xgxw|xgwz)", re.IGNORECASE)
_LIST_ITEMS = ("li", "tr", "article")
_MORE = re.compile(r"\W*(?:(?:查看)?更多|more)\W*", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_DAY_AND_MONTH = re.compile(r"(?<![\d-])[01]?\d[-/月][0-3]?\d(?!\d)")
_REGISTRY = re.compile(r"https?://[^/]*(?:beian\.[a-z.]*gov\.cn|miibeian\.gov\.cn|bszs\.conac\.cn)/")  # in every footer


@dataclass
class Board:
    rows: list[Row]
    dated: int
    weight: int
    text: str
    is_aside: bool
    are_teasers: bool
    nodes: list[LexborNode] = field(default_factory=list)  # of its rows

    @property
    def parent(self) -> LexborNode:
        return self.nodes[0].parent or self.nodes[0]


def find_boards(anchors: list[Anchor], page_url: str) -> list[Board]:
    linked = [each for each in anchors if each.url and each.url != page_url and is_http(each.url)]
    openings = Openings()
    titled = [link for each in linked if (link := as_row_link(each, openings)) and not _REGISTRY.match(str(each.url))]
    if quoted := _within_posts(titled):
        titled, linked = ([each for each in links if each.node.mem_id not in quoted] for links in (titled, linked))
    boards = [board for parent, members in _siblings(titled) if (board := _board(members, parent))]
    _add_short_titles(boards, linked, openings)
    return boards


def _within_posts(titled: list[Anchor]) -> set[int]:
    """A blog lists its posts whole. The links in their text, and to their comments, are no rows."""
    headed: dict[int, tuple[LexborNode, list[Anchor]]] = {}
    for anchor in titled:
        if (node := anchor.node.parent) and node.tag in ("h1", "h2", "h3"):
            for _ in range(3):
                if (node := node and node.parent) and _is_post(node):
                    headed.setdefault(node.mem_id, (node, []))[1].append(anchor)
                    break
    quoted: set[int] = set()
    for post, (heading, *more) in headed.values() if len(headed) > 1 else ():
        links = [each for each in post.css("a") if each.mem_id != heading.node.mem_id]
        # A home page's section has a heading too, but rows where a post has prose.
        if not more and (
            not post.css_first("li a") or 3 * sum(len(each.text()) for each in links) < len(text_of(post))
        ):
            quoted.update(each.mem_id for each in links)
    return quoted


def _is_post(node: LexborNode) -> bool:
    return node.tag == "article" or not {"post", "hentry"}.isdisjoint((node.attributes.get("class") or "").split())


def declared_rows(anchors: list[Anchor], page_url: str) -> list[Row]:
    """For a part of a page that is known to hold rows, however short their titles."""
    openings = Openings()
    linked = (each for each in anchors if each.url and each.url != page_url and is_http(each.url))
    titled = [as_row_link(each, openings) or each for each in linked if not _MORE.fullmatch(each.text)]
    order = {each.url: index for index, each in enumerate(titled)}
    rows = [_read_row(*member)[0] for _, members in _siblings(titled) for member in members]
    best = {row.url: row for row in sorted(rows, key=lambda row: (bool(row.title), bool(row.date)))}
    return sorted(best.values(), key=lambda row: order[row.url])


def _siblings(titled: list[Anchor]) -> list[tuple[LexborNode, list[tuple[LexborNode, Anchor]]]]:
    """Each parent of rows, and its rows with their best links."""
    groups: dict[tuple[int, str | None], dict[int, tuple[LexborNode, Anchor]]] = defaultdict(dict)
    parents: dict[int, LexborNode] = {}
    for anchor, node in zip(titled, _row_nodes(titled), strict=True):
        if parent := node.parent:
            parents[parent.mem_id] = parent
            group = groups[parent.mem_id, node.tag]
            if node.mem_id not in group or _is_better(anchor, group[node.mem_id][1]):
                group[node.mem_id] = node, anchor
    return [(parents[parent_id], list(group.values())) for (parent_id, _), group in groups.items()]


def _is_better(anchor: Anchor, other: Anchor) -> bool:
    """Of two links in one row: the title beats a picture's link or a section's name, but not so a summary."""
    if anchor.url == other.url:
        return not other.text
    return len(anchor.title or anchor.text) > len(other.title or other.text)


def _row_nodes(anchors: list[Anchor]) -> list[LexborNode]:
    """For each link, its list item, or else the widest element that holds no other article's link."""
    owners: dict[int, str | None] = {}
    link_counts: Counter[int] = Counter()
    chains = []
    for anchor in anchors:
        chain = [anchor.node]
        while len(chain) <= _MAX_CLIMB and (parent := chain[-1].parent) and parent.tag != "body":
            chain.append(parent)
            link_counts[parent.mem_id] += 1
            owners[parent.mem_id] = anchor.url if owners.get(parent.mem_id, anchor.url) == anchor.url else None
        chains.append(chain)
    nodes = []
    for chain in chains:
        node = chain[0]
        for index, parent in enumerate(chain[1:], 1):
            if node.tag in _LIST_ITEMS and (node.tag != "tr" or _has_sibling(node)):
                break
            if owners[parent.mem_id] is None:
                # A row may also link its section or an attachment.
                item = next((each for each in chain[index : index + 2] if each.tag in _LIST_ITEMS), None)
                if item and node.tag not in _LIST_ITEMS and link_counts[item.mem_id] <= 4:
                    node = item
                break
            node = parent
        nodes.append(node)
    return nodes


def _has_sibling(node: LexborNode) -> bool:
    return node.parent is not None and sum(1 for _, _ in zip(range(2), node.parent.iter(), strict=False)) > 1


def _read_row(node: LexborNode, anchor: Anchor, is_day_first: bool = False) -> tuple[Row, str, bool]:
    """The row, all its text, and whether it shows a date, if only a day and month."""
    title = title_of(anchor)
    whole = text_of(node, " ")
    if node is anchor.node:  # rows parted by <br>, with the date beside the link
        whole += " " + (node.next.text()[:40] if node.next and node.next.tag != "a" else "")
    beside = _without_title(whole, title)
    day = row_date(beside, is_day_first) if beside and weight(beside) < 1200 else None
    is_dated = bool(day or (len(beside) < 30 and _DAY_AND_MONTH.search(beside)))
    return Row(str(anchor.url), title or None, day), whole, is_dated


def _board(members: list[tuple[LexborNode, Anchor]], parent: LexborNode) -> Board | None:
    is_furniture = _lies_in(parent, ("nav", "footer"), _FURNITURE)
    if is_furniture and not _DIGITS.search(parent.text()):  # a menu, with no date to make it more
        return None
    read = [_read_row(*member) for member in members]
    if are_day_first(text for _, text, _ in read):
        read = [_read_row(*member, is_day_first=True) for member in members]
    rows, texts, dated = [each[0] for each in read], [each[1] for each in read], sum(each[2] for each in read)
    # No menu is made of headings that each have a "read more" link.
    are_teasers = sum(anchor.is_teaser for _, anchor in members) > 2
    if 2 * dated <= len(rows) and (not (are_teasers or _look_like_articles(rows, texts)) or is_furniture):
        return None
    total = sum(min(weight(text), 1200) for text in texts)
    is_aside = _lies_in(parent, ("aside", "footer"), _ASIDE)
    return Board(rows, dated, total, " ".join(texts), is_aside, are_teasers, [node for node, _ in members])


def _without_title(whole: str, title: str) -> str:
    start = whole.find(title[:8])
    if start < 0:
        return whole
    shared = len(title)
    if not whole.startswith(title, start):
        shared = next((n for n, (a, b) in enumerate(zip(whole[start:], title, strict=False)) if a != b), shared)
    return f"{whole[:start].strip()} {whole[start + shared :].strip()}".strip()


@lru_cache(maxsize=4096)
def shape_of(url: str) -> str:
    return _DIGITS.sub("0", url)


def _look_like_articles(rows: list[Row], texts: list[str]) -> bool:
    """Undated rows need headlines for titles, or numbered addresses of one shape. Menus have neither."""
    mean_weight = sum(weight(row.title or "") for row in rows) / len(rows)
    shape, count = Counter(shape_of(row.url) for row in rows).most_common(1)[0]
    is_numbered = "0" in shape.split("/", 3)[-1] and 2 * count > len(rows)
    if len(rows) < 3:
        return is_numbered and mean_weight >= _HEADLINE_WEIGHT
    one_site = 2 * Counter(row.url.split("/")[2] for row in rows).most_common(1)[0][1] > len(rows)
    are_cards = sum(map(weight, texts)) / len(rows) > mean_weight + 60  # links to partner sites are bare names
    return mean_weight >= (TITLE_WEIGHT + 6 if is_numbered else _HEADLINE_WEIGHT + 3) and (one_site or are_cards)


def _lies_in(node: LexborNode | None, tags: tuple[str, ...], names: re.Pattern[str]) -> bool:
    for _ in range(4):
        if node is None or node.tag == "body":
            break
        attributes = node.attributes
        if node.tag in tags or names.search(f"{attributes.get('class')} {attributes.get('id')}"):
            return True
        node = node.parent
    return False


def ancestors(node: LexborNode | None) -> list[LexborNode]:
    """From the node itself up."""
    chain = []
    while node:
        chain.append(node)
        node = node.parent
    return chain


def _is_near(node: LexborNode, board: Board) -> bool:
    """Menus link to pages that are addressed like the rows, too."""
    holders = {each.mem_id for each in (board.parent, board.parent.parent) if each and each.tag != "body"}
    return any(each.mem_id in holders for each in ancestors(node)[: _MAX_CLIMB + 2])


def _is_item(node: LexborNode | None, board: Board) -> bool:
    return bool(node and node.tag == "li" and node.parent and node.parent.mem_id == board.parent.mem_id)


def _add_short_titles(boards: list[Board], anchors: list[Anchor], openings: Openings) -> None:
    """A title such as 通知 is too short to be told from a menu, except by an address like those of the rows."""
    known = {row.url for board in boards for row in board.rows}
    shapes = {shape_of(row.url): board for board in boards if len(board.rows) > 1 for row in board.rows}
    for anchor in anchors if shapes else ():
        url = str(anchor.url)
        if url not in known and anchor.text and not anchor.text.isdigit() and (board := shapes.get(shape_of(url))):
            item = anchor.node.parent
            day = row_date(_without_title(openings.of(item), anchor.text)) if item else None
            if _is_near(anchor.node, board) and (day or weight(anchor.text) >= TITLE_WEIGHT or _is_item(item, board)):
                known.add(url)
                board.rows.append(Row(url, title_of(anchor), day))
