"""The child that reads pages."""

import os
import sys
from typing import Any

from racecrawl.crawl.workers.child import answer_calls
from racecrawl.discover import Survey
from racecrawl.discover.articles import survey_and_read
from racecrawl.extract import read_afresh
from racecrawl.extract.lexicon import Lexicon, load_lexicon
from racecrawl.items import Notice, Page

_WARM_UP = "<h1>关于举办比赛的通知</h1><p>报名截止时间：2030年5月1日。</p>"


def read_notice(given: dict[str, Any] | None, page: Page | None, lexicon: Lexicon) -> Notice:
    """Without its page, which the caller has."""
    notice = read_afresh(given or {}, page, lexicon)
    notice.page = None
    return notice


def read_row(given: dict[str, Any], page: Page, lexicon: Lexicon) -> tuple[Survey, Notice | None]:
    found, notice = survey_and_read(page, given, lexicon)
    if notice:
        notice.page = None
    return found, notice


def _warm_up() -> None:
    """At full priority, since it counts against the first page's time limit."""
    read_row({}, Page("http://example.invalid/", _WARM_UP), load_lexicon())
    if sys.platform == "linux":
        os.nice(5)  # the parent feeds every worker, so it must not wait for a core


def serve(parent: int) -> None:
    answer_calls(parent, _warm_up)
