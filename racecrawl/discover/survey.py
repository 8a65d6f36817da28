"""What a page or a feed offers to a crawl."""

import datetime
from dataclasses import dataclass, field


@dataclass(slots=True)
class Row:
    """One entry of a list."""

    url: str
    title: str | None = None
    date: datetime.date | None = None


@dataclass
class Survey:
    links: list[str] = field(default_factory=list)  # without the pager's
    rows: list[Row] = field(default_factory=list)
    next_pages: list[str] = field(default_factory=list)
    feeds: list[str] = field(default_factory=list)
    is_list: bool = False
    is_article: bool = False  # marked up as one; a page may be neither
    is_later_page: bool = False
    is_shell: bool = False  # empty until its scripts have run
    first_part: str | None = None  # where the article begins, if this is a later page of it
    redirect: str | None = None
