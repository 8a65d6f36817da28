"""From a page or a text to a notice's fields. Pure: no Scrapy, database, network or clock."""

import re
from dataclasses import asdict, replace
from typing import Any

from racecrawl.extract.doubts import MAYBE, weigh
from racecrawl.extract.facts import Facts, read_facts
from racecrawl.extract.facts.category import best_category
from racecrawl.extract.facts.details import read_details
from racecrawl.extract.files import headline_of, proven_files, signature_date
from racecrawl.extract.flags import flags_of, wall_of
from racecrawl.extract.lexicon import Lexicon, load_lexicon
from racecrawl.extract.page import Article, ParsedPage, read_page
from racecrawl.extract.page.media import sanitise
from racecrawl.extract.scans import draft_from, is_worth_scanning, take_findings
from racecrawl.items import Attachment, Notice, Page, Picture, Rules, Scan, from_record

# A notice must fit one database packet. The longest real ones are a tenth of this.
MAX_TEXT = 500_000
MAX_HTML = 1_000_000
MAX_TITLE = 500


def read(data: bytes | str, url: str | None = None, *, lexicon: Lexicon | None = None, ocr: bool = True) -> Notice:
    """The notice in a page, a text or a file. `url` is where it came from, and is not fetched."""
    from racecrawl.extract.inputs import open_notice, scan_here  # a crawl's workers need none of what it imports

    if not isinstance(data, bytes | bytearray | memoryview | str):
        raise TypeError(f"read() takes bytes or text, not {type(data).__name__}. For a file, pass path.read_bytes().")
    notice = open_notice(data if isinstance(data, str) else bytes(data), url)
    complete(notice, lexicon)
    if ocr and not isinstance(data, str) and is_worth_scanning(notice):
        add_scans(notice, scan_here(bytes(data)), lexicon or load_lexicon())
    return notice


def complete(notice: Notice, lexicon: Lexicon | None = None, parsed: ParsedPage | None = None) -> Facts:
    """Fill the notice's blanks from its page, or from its title and text. Returns the reasoning."""
    lexicon = lexicon or load_lexicon()
    own = _fill_from_html(notice, lexicon) if notice.html and not notice.text else None
    notice.html = notice.html and sanitise(notice.html)
    page = notice.page
    article = _fill_from_page(notice, page, lexicon, parsed) if page else None
    if own:
        _fill(notice, title=own.title, published=own.published)
    facts = _read_facts(notice, lexicon)
    documents = [each.text for each in page.documents if each.text] if page and article else []
    if documents and not facts.deadline.winner:
        notice.text = "\n".join(filter(None, [notice.text, *documents]))
        facts = _read_facts(notice, lexicon)
    if article and article.is_list:
        _fill(notice, kind="list", kind_reason="it is mainly links")
    is_kind_read, is_deadline_read = not notice.kind, not notice.deadline
    if is_kind_read:
        _fill(notice, kind=facts.kind.kind, kind_reason=facts.kind.reason)
    if is_deadline_read and (winner := facts.deadline.winner):
        day = winner.milestone
        _fill(notice, deadline=day.date, deadline_time=day.time, deadline_evidence=day.evidence)
        _fill(notice, deadline_zone=winner.zone)
    _fill(notice, schedule=facts.deadline.schedule, organizers=facts.organizers)
    if notice.kind in ("contest", "result") or (is_kind_read and facts.kind.scores["contest"] >= MAYBE):
        _fill(notice, category=best_category(facts.categories))
    if notice.kind == "contest":
        links = own.links if own else article.links if article else []
        _fill(notice, **asdict(read_details(notice.title, notice.text or "", links, notice.organizers, lexicon)))
    if page and notice.kind != "list":
        _fill(notice, flags=flags_of(notice, page, article, lexicon))
    weigh(notice, facts, is_kind_read=is_kind_read, is_deadline_read=is_deadline_read)
    return (page and page.scans and add_scans(notice, page.scans, lexicon)) or facts


def add_scans(notice: Notice, scans: list[Scan], lexicon: Lexicon) -> Facts | None:
    """For a notice that is complete but for its pictures. Returns the reasoning, if they have added anything."""
    if notice.page:
        notice.page.scans = scans
    if notice.deadline or not (draft := draft_from(notice, scans, lexicon)):
        return None
    facts = complete(draft, lexicon)
    return facts if take_findings(notice, draft) else None


def read_afresh(given: dict[str, Any], page: Page | None, lexicon: Lexicon, parsed: ParsedPage | None = None) -> Notice:
    """The notice that comes of the fields that its spider set, and of its page."""
    notice = from_record(Notice, given)
    notice.given, notice.page = given, page
    complete(notice, lexicon, parsed)
    return notice


def _read_facts(notice: Notice, lexicon: Lexicon) -> Facts:
    notice.title = notice.title and notice.title[:MAX_TITLE]
    notice.text = notice.text and notice.text[:MAX_TEXT]
    notice.html = notice.html if len(notice.html or "") <= MAX_HTML else None
    return read_facts(notice.title, notice.text or "", notice.published, lexicon)


def _fill_from_html(notice: Notice, lexicon: Lexicon) -> Article:
    """A spider's `html` is the article's body, unless it is a whole document."""
    html = notice.html or ""
    if not re.search(r"<body\b", html, re.I):
        html = f'<div id="given-body">{html}</div>'
    article = read_page(Page(notice.url, html, row_title=notice.title, rules=Rules(body_css="#given-body")), lexicon)
    notice.html = article.html or notice.html
    _fill(notice, text=article.text, images=article.pictures, attachments=article.attachments)
    return article


def _fill_from_page(notice: Notice, page: Page, lexicon: Lexicon, parsed: ParsedPage | None) -> Article | None:
    article = _read_parts(page, lexicon, parsed) if page.html else None
    wall = page.obstacle or (article and wall_of(page, article, lexicon))
    if wall and article and read_facts(None, article.text, article.published, lexicon).deadline.winner:
        wall = None  # a short notice that tells entrants to log in
    if article and not wall:
        _fill(notice, title=article.title, text=article.text, html=article.html, published=article.published)
        proven = proven_files(article.links, article.attachments, page.documents) if page.documents else []
        _fill(notice, images=article.pictures, attachments=article.attachments + proven)
        return article
    _fill(notice, title=page.row_title, published=page.row_date, flags=[wall] if wall else [])
    for file in page.documents:
        _fill(
            notice, title=headline_of(file.text, lexicon), text=file.text, published=signature_date(file.text, lexicon)
        )
        if file.url and file.flag == "poster":
            _fill(notice, images=[Picture(file.url)])
        elif file.url:
            _fill(notice, attachments=[Attachment((notice.title or file.url)[:MAX_TITLE], file.url)])
    return None


def _read_parts(page: Page, lexicon: Lexicon, parsed: ParsedPage | None) -> Article:
    article = read_page(page, lexicon, parsed)
    for part in page.parts:
        more = read_page(replace(page, url=part.url, html=part.html, encoding=part.encoding), lexicon)
        if more.text not in article.text:  # some sites answer any page number with the last page
            article.text += f"\n{more.text}"
        if more.html not in article.html:
            article.html += more.html
        article.pictures = list({each.url: each for each in article.pictures + more.pictures}.values())
        article.attachments = list({each.url: each for each in article.attachments + more.attachments}.values())
        article.links += more.links
    return article


def _fill(notice: Notice, **found: object) -> None:
    for name, value in found.items():
        if value and not getattr(notice, name):
            setattr(notice, name, value)
