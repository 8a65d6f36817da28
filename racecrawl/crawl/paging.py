"""Makes a request that a callback marks with `next_page` the next page of the rows that came with it."""

from collections.abc import Iterator
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler

from racecrawl.crawl.fingerprints import url_fingerprint
from racecrawl.crawl.record import record_of

# Begins an entry of `listed` that is a key, for a row that its URL does not tell from the others.
_KEY = "key:"


def row_key(entry: str) -> str:
    """The frontier's key for an entry of a request's `listed`."""
    return entry.removeprefix(_KEY) if entry.startswith(_KEY) else url_fingerprint(entry).hex()


def is_marked(output: Any) -> bool:
    return isinstance(output, Request) and record_of(output).next_page


def with_rows(crawler: Crawler, marked: list[Request], others: list[Any]) -> Iterator[Request]:
    """The frontier turns the page if one of the rows is new to it, or if it knows none of them."""
    rows = [each for each in others if isinstance(each, Request)]
    if len(rows) < len(others):  # it keeps no record of rows that are items at once
        listed = [f"{_KEY}{hash(repr(each))}" for each in others]
    else:
        fingerprint = crawler.request_fingerprinter.fingerprint
        listed = [each.url if each.method == "GET" else _KEY + fingerprint(each).hex() for each in rows]
    for request in marked:
        record = record_of(request)
        record.role, record.listed, record.next_page = "next", listed, False
        yield request
