"""Reads a page in a worker before `NoticeSpider.parse` asks for that, so that callbacks stay ordinary generators."""

import logging
from collections.abc import AsyncIterator
from typing import Any

from scrapy.http import HtmlResponse, Response

from racecrawl.crawl.component import Component
from racecrawl.crawl.lists import read_ahead, survey_arguments
from racecrawl.crawl.record import record_of
from racecrawl.crawl.results import Results
from racecrawl.crawl.rows import is_file, page_of
from racecrawl.crawl.workers.pages import read_row
from racecrawl.crawl.workers.pool import WorkerError
from racecrawl.discover import Survey, survey
from racecrawl.extensions.workers import workers_of
from racecrawl.items import Notice
from racecrawl.spiders.base import NoticeSpider

logger = logging.getLogger(__name__)


class SurveyMiddleware(Component):
    """The innermost spider middleware: a generator has not begun when this gets it."""

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        spider = self.crawler.spider
        if isinstance(spider, NoticeSpider) and isinstance(response, HtmlResponse) and _will_survey(spider, response):
            try:
                read_ahead[response] = await self._read(spider, response)
            except WorkerError as error:
                logger.warning("Failed %s: %s", response.url, error)
                Results.of(self.crawler).unread(response, error.args[0])
                return
        async for output in result:
            yield output

    async def _read(self, spider: NoticeSpider, response: HtmlResponse) -> tuple[Survey, Notice | None]:
        record, workers, length = record_of(response), workers_of(self.crawler), len(response.text)
        rules = spider.rules_of(record.source or response.url)
        if record.role != "row" or record.row_fields:
            return await workers.run(length, survey, *survey_arguments(response, rules)), None
        page, given = page_of(response, rules), {"url": response.url, "source": record.source}
        found, notice = await workers.run(length, read_row, given, page, self.crawler.settings["RACECRAWL_WORDS_DIR"])
        if notice:
            notice.page = page
        return found, notice


def _will_survey(spider: NoticeSpider, response: Response) -> bool:
    is_parsed = response.request is not None and response.request.callback in (None, spider.parse)
    return is_parsed and not is_file(response)
