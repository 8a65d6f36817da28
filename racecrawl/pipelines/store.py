"""Stores a notice, and gives a call for entries its contest."""

from functools import partial

from scrapy.crawler import Crawler

from racecrawl import signals
from racecrawl.catalog.ingest import ingest
from racecrawl.items import Notice
from racecrawl.pipelines.database import DatabaseStage


class StorePipeline(DatabaseStage):
    """Returns a notice only once it is committed."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._ingest = partial(ingest, publish=crawler.settings.getbool("RACECRAWL_AUTO_PUBLISH"))

    async def process_notice(self, notice: Notice) -> None:
        saved = await self.writer.submit(self._ingest, notice)
        self.crawler.signals.send_catch_log(signals.notice_stored, notice=notice, outcome=saved.outcome)
