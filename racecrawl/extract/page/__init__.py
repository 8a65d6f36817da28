"""From a page's HTML to its article, on one parse."""

import re
from dataclasses import dataclass
from datetime import date
from operator import attrgetter

from selectolax.lexbor import LexborHTMLParser

from racecrawl.extract.dates import find_full_date
from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.markup import parse, text_of
from racecrawl.extract.page.body import (
    MARK,
    Body,
    drop_block,
    drop_link_lists,
    find_body,
    mark_noise,
    render_text,
    widen,
)
from racecrawl.extract.page.containers import ARTICLE_CONTAINERS
from racecrawl.extract.page.headline import HeadlineFinder, is_byline, is_labelled_byline
from racecrawl.extract.page.lists import find_teasers, is_list
from racecrawl.extract.page.media import Media
from racecrawl.extract.page.metadata import read_metadata
from racecrawl.extract.page.outline import Block, Line, Outline, outline_of
from racecrawl.extract.page.published import date_in_url, visible_date
from racecrawl.extract.page.struck import struck_selector
from racecrawl.items import Attachment, Page, Picture

_DOWNLOAD_COUNT = re.compile(r"已下载\s*\d*\s*次|下载次数[:：]?\s*\d+")
_FURNITURE = re.compile(r"^(?:nav|footer|aside) |share|social|logo|banner|foot|sidebar|qrcode|advert")
_LINES_AFTER_BODY = 25


@dataclass
class Article:
    title: str | None
    text: str
    html: str
    published: date | None
    pictures: list[Picture]
    attachments: list[Attachment]
    links: list[tuple[str, str]]
    is_list: bool
    outside: list[Line]  # the rest of the page, without its menus and links


class ParsedPage:
    """A page's tree, and what must be read from it while it still has its scripts and styles."""

    def __init__(self, page: Page) -> None:
        self.tree = tree = parse(page.html)
        self.metadata, self.media, self.struck = read_metadata(tree), Media(page, tree), struck_selector(tree)
        self.title, self.date = _select(tree, page.rules.title_css), _select(tree, page.rules.date_css)
        _mark_containers(tree, page.rules.body_css)


def read_page(page: Page, lexicon: Lexicon, parsed: ParsedPage | None = None) -> Article:
    """Uses up `parsed`."""
    parsed = parsed or ParsedPage(page)
    metadata, media = parsed.metadata, parsed.media
    outline = outline_of(parsed.tree, parsed.struck)
    finder = HeadlineFinder(outline, metadata, page.row_title, lexicon)
    mark_noise(outline, finder.sure_line, lexicon)
    teasers = [] if MARK in outline.html else find_teasers(outline)
    for teaser in teasers:
        drop_block(outline, teaser)
    body = find_body(outline, finder.sure_line)
    headline = finder.find(body)
    headline_line = headline.line if headline else None
    dated = visible_date(outline, body, headline_line, lexicon)
    has_byline = bool(dated and is_byline(dated[1], lexicon))
    is_article = body.is_known or has_byline
    leads_on = not is_article and is_list(outline, body, finder.sure_line, teasers, page.url, lexicon)
    if not body.is_known:
        if not (dated or metadata.published or leads_on) and headline_line is not None:
            widen(outline, body, headline_line)
        drop_link_lists(outline, body)
        _drop_heading(outline, body, headline_line, dated[1] if dated else None, lexicon)
    lines = [line for line in outline.lines[body.first : body.stop] if not line.is_noise]
    markup = _markup(outline, body, headline_line, is_empty=sum(line.weight for line in lines) < 60)
    links = media.links(markup)
    return Article(
        title=parsed.title or (headline.text if headline else None),
        text=_DOWNLOAD_COUNT.sub("", render_text(lines)),
        html=media.clean(markup),
        published=find_full_date(parsed.date)
        or (dated and dated[0])
        or metadata.published
        or page.row_date
        or date_in_url(page.url),
        pictures=media.pictures(markup),
        attachments=media.attachments(links + media.links(_after(outline, body))),
        links=links,
        is_list=leads_on,
        outside=[line for line in outline.lines[: body.first] + outline.lines[body.stop :] if not line.linked],
    )


def _select(tree: LexborHTMLParser, selector: str | None) -> str:
    node = tree.css_first(selector) if selector else None
    return text_of(node)[:500] if node else ""


def _mark_containers(tree: LexborHTMLParser, body_css: str | None) -> None:
    chosen = tree.css(body_css) if body_css else []
    for node in chosen or tree.css(ARTICLE_CONTAINERS):
        if node.tag in ("span", "font") and node.parent:  # only blocks are outlined
            node = node.parent
        node.attrs[MARK] = "chosen" if chosen else "known"


def _drop_heading(outline: Outline, body: Body, headline: int | None, dateline: Line | None, lexicon: Lexicon) -> None:
    """The headline and its byline are no part of the text. A byline's counter would change with every visit."""
    start = body.first
    if headline is not None and body.first <= headline < body.stop:
        start = headline + 1
        for line in outline.lines[body.first : start]:
            # An event's site may give its dates above its name.
            is_fact = not (dateline or line.is_link) and any(map(str.isdigit, line.text))
            line.is_noise |= (line.weight < 60 and not is_fact) or line is outline.lines[headline]
    for line in outline.lines[start : start + 6] + outline.lines[max(body.stop - 4, start) : body.stop]:
        line.is_noise |= line is dateline or is_labelled_byline(line, lexicon)


def _markup(outline: Outline, body: Body, headline: int | None, *, is_empty: bool) -> str:
    start, end = body.block.start, body.block.end
    if body.first > body.block.first:
        start = outline.lines[body.first].start
    if body.stop < body.block.stop:
        end = outline.lines[body.stop].start
    if is_empty and not body.is_known and headline is not None:
        # With no text to find it by, a poster is whatever follows the headline, up to the next menu or footer.
        start = outline.lines[headline].end
        picture = outline.html.find("<img", start)
        following = (line for line in outline.lines[headline + 1 :] if line.start > picture)
        end = next((line.start for line in following if line.is_noise or line.is_link), len(outline.html))
    cuts = [(line.start, line.end) for line in outline.lines if line.is_noise and start <= line.start < end]
    inner = (block for block in outline.blocks if start < block.start < end)
    cuts += [(block.start, block.end) for block in inner if _is_furniture(outline, block)]
    parts = []
    for cut, resume in sorted(cuts):
        parts.append(outline.html[start:cut] if cut > start else "")
        start = max(start, resume)
    return "".join(parts) + outline.html[start:end]


def _is_furniture(outline: Outline, block: Block) -> bool:
    lines = outline.lines[block.first : min(block.stop, block.first + 50)]
    return all(map(attrgetter("is_noise"), lines)) and bool(_FURNITURE.search(f"{block.tag} {block.names}"))


def _after(outline: Outline, body: Body) -> str:
    """Attachments often follow the body, outside it."""
    following = outline.lines[body.stop : body.stop + _LINES_AFTER_BODY]
    stop = next((n for n, line in enumerate(following) if line.is_noise and line.weight > 12), len(following))
    return "".join(outline.markup_of(line) for line in following[:stop])
