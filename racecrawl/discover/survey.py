"""What a page or a feed offers to a crawl."""

import datetime
from dataclasses import KW_ONLY, dataclass, field


@dataclass(slots=True)
class Row:
    """One entry of a list."""

    url: str
    title: str | None = None
    date: datetime.date | None = None
    fields: dict[str, str] | None = None  # what a JSON list says of the notice


@dataclass
class Survey:
    links: list[str] = field(default_factory=list)  # without the pager's
    rows: list[Row] = field(default_factory=list)
    next_pages: list[str] = field(default_factory=list)
    next_form: str | None = None  # the body, if the next page is a POST
    repeats_form: bool = False  # the next page is asked for with this page's own method and body
    counts_from: int | None = None  # the first page's number, which a script's later pages do not tell
    feeds: list[str] = field(default_factory=list)
    is_list: bool = False
    is_declared: bool = False  # a feed, JSON or `rows_css` names the rows, so they may lie on any host
    is_article: bool = False  # marked up as one; a page may be neither
    is_later_page: bool = False
    is_shell: bool = False  # empty until its scripts have run
    is_bare: bool = False  # a site's frame with nothing in it, such as an emptied board or a login form
    first_part: str | None = None  # where the article begins, if this is a later page of it
    next_part: str | None = None  # its second page, if this is the first page of an article
    redirect: str | None = None
    problem: str | None = None  # why a list could not be read, or not whole
    _: KW_ONLY
    keeps_referer: bool = False  # and with its Referer
    may_be_empty: bool = False  # having no rows is no fault: its rule keeps none, or it is one month's
    frames: list[str] = field(default_factory=list)  # where its list may be, if it shows none itself
    # What a list promises, to compare with what is read.
    page_number: int | None = None  # from 1
    page_count: int | None = None  # as in 共16页
    row_count: int | None = None  # of all its pages together
    has_more: bool = False  # it shows a live control for a further page, whether or not `next_pages` has the address
    is_next_guessed: bool = False  # nothing on it says that `next_pages` exists
