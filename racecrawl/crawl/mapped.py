"""Notices of a JSON list's rows, which carry their values in `meta["row_fields"]`."""

from collections.abc import Mapping
from typing import Any

from racecrawl.crawl.rows import earlier_urls, row_page
from racecrawl.items import Notice, from_record


def with_fields(notice: Notice, meta: Mapping[str, Any]) -> Notice:
    """What the list says wins over the page. A guessed summary only stands in for a page that was not read."""
    if values := meta.get("row_fields"):
        mapped = from_record(Notice, values)
        for name in ("title", "text", "published", "deadline", "deadline_time", "deadline_evidence"):
            setattr(notice, name, getattr(mapped, name))
        if notice.page and not notice.page.html:
            notice.url = mapped.url or notice.url
            notice.text = notice.text or values.get("summary")
    return notice


def notice_from_fields(url: str, meta: Mapping[str, Any], *, has_failed: bool = False) -> Notice:
    """For a row whose own page tells nothing. Many may lead to one shell, so it keeps the row's address."""
    url = [*earlier_urls(meta), url][0]
    notice = Notice(url, meta.get("source"))
    notice.page = row_page(url, meta)
    notice.page.is_partial = has_failed
    return with_fields(notice, meta)
