"""Surveys a page in a worker before `NoticeSpider.parse` asks for that, so that callbacks stay ordinary generators."""

import logging
from collections.abc import AsyncIterator
from typing import Any

from scrapy.http import HtmlResponse, Response

from racecrawl.crawl.component import Component
from racecrawl.crawl.lists import survey_arguments
from racecrawl.crawl.rows import is_file
from racecrawl.crawl.workers.pool import WorkerError
from racecrawl.discover import survey
from racecrawl.extensions.workers import workers_of
from racecrawl.scheduler import scheduler_of
from racecrawl.spiders.base import NoticeSpider

logger = logging.getLogger(__name__)


class SurveyMiddleware(Component):
    """The innermost spider middleware: a generator has not begun when this gets it."""

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        spider = self.crawler.spider
        if isinstance(spider, NoticeSpider) and isinstance(response, HtmlResponse) and _will_survey(spider, response):
            arguments = survey_arguments(response, spider.rules_of(response.meta.get("source", response.url)))
            try:
                spider.surveyed[response] = await workers_of(self.crawler).run(len(response.text), survey, *arguments)
            except WorkerError as error:
                logger.warning("Failed %s: %s", response.url, error)
                if (scheduler := scheduler_of(self.crawler)) is not None:
                    scheduler.tickets.fail(response, str(error))
                return
        async for output in result:
            yield output


def _will_survey(spider: NoticeSpider, response: Response) -> bool:
    is_parsed = response.request is not None and response.request.callback in (None, spider.parse)
    return is_parsed and not is_file(response)
