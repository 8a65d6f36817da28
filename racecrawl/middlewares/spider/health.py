"""Notes what the spider made of each source's own page, and where a list promised more than was read."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request
from scrapy.http import Response

from racecrawl.crawl.record import record_of
from racecrawl.crawl.results import Results
from racecrawl.discover import Survey, health
from racecrawl.discover.shortfalls import paging_shortfall, reach_shortfall, turn_page
from racecrawl.extensions.outcome import outcome_of
from racecrawl.extensions.storage import writer_of
from racecrawl.extract.lexicon import lexicon_of
from racecrawl.middlewares.downloader.health import HealthRecorder, html_of, is_seed
from racecrawl.reasons import Reason
from racecrawl.scope.rules import matches, rules_for
from racecrawl.scope.urls import identity
from racecrawl.spiders.base import NoticeSpider


class SourceRowsMiddleware(HealthRecorder):
    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        count, onward = 0, []
        async for output in result:
            count += 1
            if isinstance(output, Request) and record_of(output).listed is not None:
                onward.append(output)  # these come last, and must carry this page's paging
            else:
                yield output
        shortfall = self._shortfall(response, onward)
        for output in onward:
            yield output
        if response.request and is_seed(response.request) and response.status < 300:
            await self._check_seed(response.request, response, count)
        if shortfall:
            Results.of(self.crawler).unread(response, shortfall)
            if not writer_of(self.crawler) and (source := record_of(response).source):
                outcome_of(self.crawler).source_answered(source, health.Trouble("partial", shortfall))

    def _shortfall(self, response: Response, onward: list[Request]) -> Reason | None:
        record, spider = record_of(response), self.crawler.spider
        is_list = record.found in ("list", "later list")
        if not isinstance(spider, NoticeSpider) or not (is_list or record.paging) or response.status >= 300:
            return None
        found, rules = record.survey or Survey(), rules_for(spider, record.source)
        if found.redirect or found.may_be_empty:
            return None
        rows = [row.url for row in found.rows] if is_list else []
        rows += [url for url in found.links if rules.notices and matches(rules.notices, url)]
        if rows and found.problem:
            return Reason("partial/cut", why=found.problem)
        paging, has_brought = turn_page(record.paging, found, rows)
        for request in onward:
            if record_of(request).role == "next" and record_of(request).listed:  # another month is a list of its own
                record_of(request).paging = paging
        goes_on = any(each.body or identity(each.url) != identity(response.url) for each in onward)
        # A pattern that passes over the next page is meant to, and so is a preview.
        goes_on |= bool(found.next_pages and (rules.follow or not getattr(spider, "turns_pages", True)))
        if shortfall := paging_shortfall(paging, has_brought, goes_on, found.problem if has_brought else None):
            return shortfall
        turned = Results.of(self.crawler).turned
        if has_brought and record.paging:
            turned.add((record.via, record.paging["pages"]))
        if has_brought and not goes_on:
            turned.add((response.url, paging["pages"]))
        if record.role != "seed" or not found.is_list or found.is_declared or rules.notices:
            return None
        left = [url for url in rows if not spider.link_role(url, response.url, rules, is_row=True, is_next=False)]
        return reach_shortfall(len(rows), left)

    async def _check_seed(self, request: Request, response: Response, count: int) -> None:
        record = record_of(request)
        found, is_list = record.survey, record.found not in (None, "page")
        if found and found.redirect:
            if not count:  # where the spider follows a script's redirect, the page at its end decides
                self.fail(request, health.UNCOVERED, found.redirect)
            return
        # A file has no survey, and nor has a callback of the spider's own.
        patterns = rules_for(self.crawler.spider, record.source).notices
        rows = health.count_rows(found, is_list, patterns) if found else count
        lexicon = lexicon_of(self.crawler.settings)
        may_be_empty = bool(found and found.may_be_empty)
        html = record.rendered_html or html_of(response)
        trouble = None if rows or may_be_empty else health.rowless_trouble(html, found, is_list, lexicon)
        is_alone = found and not found.is_article and rules_for(self.crawler.spider, record.source).board_only
        if is_alone and not (rows or may_be_empty or trouble):
            trouble = health.Trouble("empty", Reason("empty/no board"))
        await self.record(request, health.Reading(rows, trouble, may_be_empty))
