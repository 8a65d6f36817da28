"""Notes how each source's own URL answered, after all retries and redirects, and what its page held."""

from collections.abc import AsyncIterator
from dataclasses import astuple
from typing import Any

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response, TextResponse

from racecrawl import signals
from racecrawl.crawl.component import Component
from racecrawl.crawl.diagnosis import redirect_trouble, rowless_trouble, status_trouble
from racecrawl.crawl.failures import Trouble, explain
from racecrawl.crawl.skips import Skipped
from racecrawl.extensions.outcome import outcome_of
from racecrawl.extensions.storage import writer_of
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.scope.rules import matches, rules_for
from racecrawl.store.database import StoreError
from racecrawl.store.health import Check, Problem, Reading, first_problem, record_checks

# The scheduler's other reasons, such as another shard's host, say nothing against a source.
_REFUSALS = ("directive", "offsite", "scheme", "suffix", "robots.txt")
_REDIRECTS = (301, 302, 303, 307, 308)


class _Recorder(Component):
    async def _record(
        self, request: Request, *, failure: Trouble | None = None, reading: Reading | None = None, target: str = ""
    ) -> None:
        check, writer = self._check(request, failure, reading, target), writer_of(self.crawler)
        try:
            problem = await writer.submit(record_checks, check) if writer else first_problem(check)
        except StoreError:
            return  # reported already
        if problem:
            outcome_of(self.crawler).source_answered(check.source, Trouble(*problem))

    def _check(self, request: Request, failure: Trouble | None, reading: Reading | None, target: str = "") -> Check:
        assert self.crawler.spider
        source = request.meta.get("source", request.url)
        move = _move_of(request, target)
        return Check(self.crawler.spider.name, source, _problem(failure), _problem(move), reading)


class SourceHealthMiddleware(_Recorder):
    """For all that keeps a source's page from reaching the spider."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._skipped, signals.url_skipped)
        crawler.signals.connect(self._dropped, scrapy_signals.request_dropped)
        crawler.signals.connect(self._downloaded, scrapy_signals.response_downloaded)

    async def process_response(self, request: Request, response: Response) -> Response:
        if not _is_seed(request):
            return response
        if response.status >= 300 and response.status != 304:
            self._fail(request, status_trouble(response.status, _text_of(response)))
            return response
        if request.meta.get("is_start_request"):
            outcome_of(self.crawler).source_answered(request.meta.get("source", request.url), None)
        if response.status == 304:
            await self._record(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, Skipped) or not isinstance(exception, IgnoreRequest):
            self._fail(request, explain(exception))

    def _skipped(self, request: Request | None, reason: str, detail: str) -> None:
        if request and reason in _REFUSALS:
            self._fail(request, explain(Skipped(reason, detail)))

    def _dropped(self, request: Request) -> None:
        """Of several sources that now lead to one home or login page, only the first gets an answer."""
        if _is_seed(request) and _move_of(request):
            self._fail(request, Trouble("moved", "that page is crawled already"))

    def _downloaded(self, response: Response, request: Request) -> None:
        """Scrapy gives up on a chain of redirects without telling any middleware."""
        is_last = request.meta.get("redirect_times", 0) >= self.crawler.settings.getint("REDIRECT_MAX_TIMES")
        if is_last and response.status in _REDIRECTS:
            loop = request.replace(url=request.meta.get("redirect_urls", [request.url])[0])
            self._fail(loop, Trouble("error", "it redirects without end"))

    def _fail(self, request: Request, trouble: Trouble) -> None:
        if not _is_seed(request) or request.meta.get("source_failed"):  # one refusal may be told in two ways
            return
        request.meta["source_failed"] = True
        check = self._check(request, trouble, None)
        if writer := writer_of(self.crawler):
            writer.send(record_checks, check)
        outcome_of(self.crawler).source_answered(check.source, Trouble(*first_problem(check) or astuple(trouble)))


class SourceRowsMiddleware(_Recorder):
    """For what the spider made of a source's page."""

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        request, count = response.request, 0
        async for output in result:
            count += 1
            yield output
        if not request or not _is_seed(request) or response.status >= 300:
            return
        found = request.meta.get("survey")
        if not (found and found.redirect):
            await self._record(request, reading=self._read(response, count))
        elif not count:  # where the spider follows a script's redirect, the page at its end decides
            await self._record(request, failure=Trouble("moved", "no source covers it"), target=found.redirect)

    def _read(self, response: Response, outputs: int) -> Reading:
        found, is_list = response.meta.get("survey"), response.meta.get("found", "page") != "page"
        rules = rules_for(self.crawler.spider, response.meta.get("source"))
        if found is None:  # a file, or a callback of the spider's own
            rows = outputs
        else:
            listed = {row.url for row in found.rows} if is_list else set()
            rows = len(listed.union(url for url in found.links if matches(rules.notices, url)))
            rows = rows or (len(found.next_pages) if not found.links else 0)  # an index of sitemaps
        if rows:
            return Reading(rows, None)
        lexicon = load_lexicon(self.crawler.settings["RACECRAWL_WORDS_DIR"])
        return Reading(0, _problem(rowless_trouble(_text_of(response), found, is_list, lexicon)))


def _is_seed(request: Request) -> bool:
    return bool(request.meta.get("is_start_request")) or request.meta.get("role") == "seed"


def _move_of(request: Request, target: str = "") -> Trouble | None:
    """A script's redirect within the site is how many columns open, so it is no move."""
    meta = request.meta
    first = meta.get("redirect_urls", [request.url])[0] if meta.get("is_start_request") else meta["source"]
    trouble = redirect_trouble(first, target or request.url)
    return trouble if trouble and (trouble.state == "login" or target or meta.get("is_start_request")) else None


def _problem(trouble: Trouble | None) -> Problem | None:
    return (trouble.state, trouble.reason) if trouble else None


def _text_of(response: Response) -> str:
    return response.text if isinstance(response, TextResponse) else ""
