"""Reads a page in a worker before `NoticeSpider.parse` asks for that, so that callbacks stay ordinary generators.

Where the page turns out to need its scripts, `parse` is given it as the browser shows it.
"""

import logging
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import cached_property
from inspect import isasyncgen, isawaitable
from typing import Any

from scrapy.http import HtmlResponse, Response
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.misc import arg_to_iter

from racecrawl.crawl.component import Component
from racecrawl.crawl.lists import read_ahead, survey_arguments
from racecrawl.crawl.record import record_of
from racecrawl.crawl.results import Results
from racecrawl.crawl.rows import is_file, page_of
from racecrawl.crawl.skips import Skipped
from racecrawl.crawl.workers.pages import read_row
from racecrawl.crawl.workers.pool import WorkerError
from racecrawl.discover import Survey, survey
from racecrawl.discover.health import is_challenge
from racecrawl.discover.links import counts_as_list
from racecrawl.discover.routes import link_routes
from racecrawl.downloads.rendering import Rendering
from racecrawl.extensions.learnt import Learnt
from racecrawl.extensions.workers import workers_of
from racecrawl.extract.lexicon import Lexicon, lexicon_of
from racecrawl.items import Notice
from racecrawl.middlewares.spider.pages import attach_page
from racecrawl.middlewares.spider.scripted import ScriptedList
from racecrawl.reasons import Reason
from racecrawl.spiders.base import NoticeSpider

logger = logging.getLogger(__name__)


class SurveyMiddleware(Component):
    """The innermost spider middleware: a generator has not begun when this gets it."""

    @cached_property
    def _lexicon(self) -> Lexicon:
        return lexicon_of(self.crawler.settings)

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        spider, scripted = self.crawler.spider, None
        if isinstance(spider, NoticeSpider) and isinstance(response, HtmlResponse) and _will_survey(spider, response):
            try:
                read_ahead[response] = await self._read(spider, response)
                if self._needs_scripts(spider, response):
                    scripted, result = await self._run_scripts(spider, response, result)
            except WorkerError as error:
                logger.warning("Failed %s: %s", response.url, error)
                Results.of(self.crawler).unread(response, error.args[0])
                return
        async for output in result:
            yield output
        if scripted:
            scripted.remember()

    def _needs_scripts(self, spider: NoticeSpider, response: HtmlResponse) -> bool:
        found, record = read_ahead[response][0], record_of(response)
        if not (found.is_shell or found.has_more or found.is_bare or record.role == "seed" or response.flags):
            return False
        if record.role is None or record.capture or response.meta.get("playwright") is False:
            return False
        is_rendered, learnt = "playwright" in response.flags, Learnt.of(self.crawler).about(record.source)
        if record.role == "row":
            says_enough = {"text", "deadline", "detail"} & (record.row_fields or {}).keys()
            is_empty = found.is_shell or (found.is_bare and learnt.get("render") and "<script" in response.text)
            is_wanted = is_empty and not (is_rendered or says_enough)
        elif (
            found.has_more
            and found.rows
            and (not found.next_pages or (found.is_next_guessed and record.role == "seed"))
        ):
            is_board = counts_as_list(found, record.role, spider.rules_of(record.source))
            is_wanted = is_board and (spider.turns_pages or record.role == "seed")
        elif is_rendered:
            is_wanted = bool(link_routes(response.text, response.url)[1]) and not found.is_article
        else:
            is_wanted = found.is_shell or (record.role == "seed" and learnt.get("render") and not found.is_list)
        return bool(is_wanted) and not is_challenge(response.text)

    async def _run_scripts(
        self, spider: NoticeSpider, response: HtmlResponse, result: AsyncIterator[Any]
    ) -> tuple[ScriptedList | None, AsyncIterator[Any]]:
        """The callback's output for the page as a visitor sees it. `result` is its output for the page as it came."""
        assert response.request
        found, record, scripted = read_ahead[response][0], record_of(response), None
        may_render = self.crawler.settings.getbool("RACECRAWL_AUTO_RENDER") or "playwright" in response.flags
        Results.of(self.crawler).forget_validators(response)  # they say nothing of what its scripts fetch

        async def survey_page(page: HtmlResponse) -> Survey:
            return (await self._read(spider, page))[0]

        try:
            if record.role != "row":
                scripted = ScriptedList(self.crawler, response, found, spider.rules_of(record.source), survey_page)
                page, found = await scripted.read(may_render)
                if page is not response and record.role == "seed":
                    record.rendered_html = page.text
                    if found.is_shell or found.is_bare:
                        problem = found.problem or Reason("empty/rendered")
                        found = replace(found, is_shell=False, is_bare=True, problem=problem)
                read_ahead[page] = found, None
            elif may_render:
                async with Rendering.of(self.crawler).browser.open(response.request, response, is_asked=False) as tab:
                    page = await tab.snapshot()
                read_ahead[page] = await self._read(spider, page)
            else:
                page = response
        except Skipped as skip:
            if record.role != "row":
                found.problem = skip.detail
            if not record.row_fields and record.role != "seed":
                Results.of(self.crawler).unread(response, skip.detail)
            return scripted, result if record.row_fields or found.rows else _as_partial(spider, response, result)
        return scripted, result if page is response else _parse(spider, page)

    async def _read(self, spider: NoticeSpider, response: HtmlResponse) -> tuple[Survey, Notice | None]:
        record, workers, length = record_of(response), workers_of(self.crawler), len(response.text)
        rules = spider.rules_of(record.source or response.url)
        if record.role != "row" or record.row_fields:
            return await workers.run(length, survey, *survey_arguments(response, rules)), None
        page, given = page_of(response, rules), {"url": response.url, "source": record.source}
        found, notice = await workers.run(length, read_row, given, page, self._lexicon)
        if notice:
            notice.page = page
        return found, notice


def _will_survey(spider: NoticeSpider, response: Response) -> bool:
    is_parsed = response.request is not None and response.request.callback in (None, spider.parse)
    return is_parsed and not is_file(response)


async def _parse(spider: NoticeSpider, page: HtmlResponse) -> AsyncIterator[Any]:
    """The other middlewares know only the page as it came, so a notice is given the rendered one here."""
    outputs: Any = spider.parse(page, **page.cb_kwargs)
    outputs = await outputs if isawaitable(outputs) else outputs
    async for output in as_async_generator(outputs if isasyncgen(outputs) else arg_to_iter(outputs)):
        if isinstance(output, Notice):
            attach_page(output, page, spider)
        yield output


async def _as_partial(spider: NoticeSpider, shell: HtmlResponse, outputs: AsyncIterator[Any]) -> AsyncIterator[Any]:
    """A shell that could not be rendered must not replace what an earlier crawl read."""
    async for output in outputs:
        if isinstance(output, Notice):
            attach_page(output, shell, spider)
            if output.page:
                output.page.is_partial, output.page.obstacle, output.read_ahead = True, "failed", None
        yield output
