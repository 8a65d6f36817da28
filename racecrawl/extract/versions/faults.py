"""A site's fault page is known by standing at many addresses, under rows that promise something else."""

import hashlib
import re
from dataclasses import replace

from racecrawl.extract import read_afresh
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.versions.digest import steady_link, steady_text
from racecrawl.extract.versions.standins import is_related, is_short, overlap
from racecrawl.items import Notice, Page

_NOT_LETTERS = re.compile(r"[\W_]+")
_NOT_PROSE = re.compile(r"<(a|script)\b[^<]*(?:<(?!/?\1\b)[^<]*)*|<[^<>]*>|&#?\w+;", re.I)
# A time, a request's id, or the address that was asked for.
_PASSING = re.compile(r"[!-~](?<![!-~]{2})(?:[!-~]{15,}|[!-~]*(?<=[0-9/])[!-~]*|(?<=[a-fA-F])[a-fA-F]*(?![!-~]))")
_TELLING = 12  # letters of a title
_SAMPLE = 3000


def _letters(text: str | None) -> str:
    return _NOT_LETTERS.sub("", fold(text or ""))


def is_disowned(notice: Notice) -> bool:
    """Whether its row promised another page: this one bears the row's title nowhere outside its links."""
    page = notice.page
    if not (page and page.html and page.row_title and notice.text) or page.obstacle or "text" in (notice.given or ()):
        return False
    if notice.title == page.row_title:
        if f">{page.row_title}</h" in page.html or f"<title>{page.row_title}" in page.html:
            return False
    elif len(own := _letters(notice.title)) > 5 and overlap(own, _letters(page.row_title), 2) >= 0.7:
        return False
    promised = _letters(page.row_title)[:_TELLING]
    lacks_a_letter = not all(map(fold(page.html).__contains__, promised))  # far quicker to tell
    return lacks_a_letter or promised not in _letters(_NOT_PROSE.sub("", page.html))


def is_stray(old: Notice, new: Notice) -> bool:
    """Whether `new` is neither what its row promises nor a version of `old`. A title from the row proves nothing."""
    is_borrowed = new.page and new.title == new.page.row_title
    return is_disowned(new) and not is_related(old, replace(new, title=None) if is_borrowed else new)


def likeness(notice: Notice) -> str:
    """The same for each copy of a fault page."""
    is_borrowed = notice.page and notice.title == notice.page.row_title and is_disowned(notice)
    words = f"{'' if is_borrowed else notice.title}\n{(notice.text or '')[:_SAMPLE]}"
    steady = _PASSING.sub("", words)
    # A deadline without a year takes that of its row.
    day = notice.deadline and "deadline" not in (notice.given or ()) and (notice.deadline.month, notice.deadline.day)
    files = [steady_link(each.url).rpartition("/")[2] for each in notice.attachments]
    pictures = [each.sha256 for each in notice.images] if len(steady) < 30 else []
    return hashlib.sha256(repr([steady_text(steady), day, files, pictures]).encode()).hexdigest()[:32]


def copies_that_prove(notice: Notice) -> int:
    """Two rows may well lead to one real article."""
    return 2 if is_short(notice) and not (notice.deadline or notice.attachments or notice.images) else 3


def asked_url(notice: Notice) -> str:
    return str([*(notice.page.earlier_urls if notice.page else ()), notice.url][0])


def as_unread(notice: Notice, lexicon: Lexicon) -> Notice:
    """What its row says, flagged, under the row's own address."""
    url, row = asked_url(notice), notice.page
    assert row
    page = Page(url, "", row.encoding, row.row_title, row.row_date, row.rules, obstacle="unreadable", is_partial=True)
    return read_afresh({**(notice.given or {}), "url": url}, page, lexicon)
