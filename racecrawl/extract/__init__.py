"""From a page or a text to a notice's fields. Pure: no Scrapy, database, network or clock."""

from racecrawl.extract.facts import Facts, read_facts
from racecrawl.extract.facts.category import best_category
from racecrawl.extract.lexicon import Lexicon, load_lexicon
from racecrawl.extract.page import read_page
from racecrawl.extract.page.media import sanitise
from racecrawl.items import Notice

# A notice must fit one database packet. The longest real ones are a tenth of this.
MAX_TEXT = 500_000
MAX_HTML = 1_000_000
MAX_TITLE = 500


def complete(notice: Notice, lexicon: Lexicon | None = None) -> Facts:
    """Fill the notice's blanks from its page, or from its title and text. Returns the reasoning."""
    lexicon = lexicon or load_lexicon()
    notice.html = notice.html and sanitise(notice.html)
    article = read_page(notice.page, lexicon) if notice.page else None
    if article:
        _fill(notice, title=article.title, text=article.text, html=article.html, published=article.published)
        _fill(notice, images=article.pictures, attachments=article.attachments)
    notice.title = notice.title and notice.title[:MAX_TITLE]
    notice.text = notice.text and notice.text[:MAX_TEXT]
    notice.html = notice.html if len(notice.html or "") <= MAX_HTML else None
    facts = read_facts(notice.title, notice.text or "", notice.published, lexicon)
    if article and article.is_list:
        _fill(notice, kind="list", kind_reason="it is mainly links")
    if not notice.kind:
        _fill(notice, kind=facts.kind.kind, kind_reason=facts.kind.reason)
    if not notice.deadline and (winner := facts.deadline.winner):
        day = winner.milestone
        _fill(notice, deadline=day.date, deadline_time=day.time, deadline_evidence=day.evidence)
    _fill(notice, schedule=facts.deadline.schedule, organizers=facts.organizers)
    if notice.kind in ("contest", "result"):
        _fill(notice, category=best_category(facts.categories))
    return facts


def _fill(notice: Notice, **found: object) -> None:
    for name, value in found.items():
        if value and not getattr(notice, name):
            setattr(notice, name, value)
