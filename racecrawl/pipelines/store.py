"""Stores a notice, and gives a call for entries its contest."""

import logging
from dataclasses import fields
from functools import partial

from scrapy.crawler import Crawler

from racecrawl import signals
from racecrawl.catalog.ingest import ingest
from racecrawl.extract import read_afresh
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.extract.versions.standins import is_error_page
from racecrawl.items import Notice
from racecrawl.pipelines.database import DatabaseStage

logger = logging.getLogger(__name__)


class StorePipeline(DatabaseStage):
    """Returns a notice only once it is committed, and as it then stands."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._lexicon = load_lexicon(crawler.settings["RACECRAWL_WORDS_DIR"])
        self._ingest = partial(
            ingest, publish=crawler.settings.getbool("RACECRAWL_AUTO_PUBLISH"), lexicon=self._lexicon
        )

    async def process_notice(self, notice: Notice) -> None:
        self._set_aside_error_page(notice)
        saved = await self.writer.submit(self._ingest, notice)
        if saved.is_kept:
            logger.info("Kept the stored version of %s: this visit did not bring the whole article", saved.notice.url)
            self.crawler.stats.inc_value("racecrawl/notices/kept")
            if notice.page:
                notice.page.is_partial = True
        _take_fields(notice, saved.notice)
        self.crawler.signals.send_catch_log(
            signals.notice_stored, notice=notice, outcome=saved.outcome, is_new_contest=saved.is_new_contest
        )
        if saved.previous:
            self.crawler.signals.send_catch_log(signals.notice_changed, notice=notice, previous=saved.previous)

    def _set_aside_error_page(self, notice: Notice) -> None:
        """A row that leads to one is a flagged notice under the row's own title and address."""
        page = notice.page
        if not (page and page.html and page.row_title and notice.given) or page.row_title[:8] in page.html:
            return
        if notice.text and is_error_page(notice, self._lexicon):
            notice.given = {**notice.given, "url": [*page.earlier_urls, notice.url][0]}
            page.obstacle, page.is_partial = "unreadable", True
            _take_fields(notice, read_afresh(notice.given, page, self._lexicon))


def _take_fields(notice: Notice, other: Notice) -> None:
    for field in fields(Notice):
        setattr(notice, field.name, getattr(other, field.name))
