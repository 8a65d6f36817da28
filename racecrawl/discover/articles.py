"""A page that a list's row led to, surveyed and read on one parse."""

from typing import Any

from racecrawl.discover import Survey, survey
from racecrawl.extract import read_afresh
from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.page import ParsedPage
from racecrawl.items import Notice, Page


def survey_and_read(page: Page, given: dict[str, Any], lexicon: Lexicon) -> tuple[Survey, Notice | None]:
    """No notice comes of a redirect, a later page of an article, or a list with next pages."""
    parsed = ParsedPage(page)
    found = survey(page.html, page.url or "", page.encoding, sidebar_rows=False, tree=parsed.tree)
    if found.redirect or found.first_part or (found.is_list and found.next_pages):
        return found, None
    return found, read_afresh(given, page, lexicon, parsed)
