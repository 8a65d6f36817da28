"""Notes how each source's own URL answered, after all retries and redirects."""

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response, TextResponse

from racecrawl import signals
from racecrawl.crawl.component import Component
from racecrawl.crawl.failures import explain
from racecrawl.crawl.record import record_of
from racecrawl.crawl.skips import Skipped
from racecrawl.discover import health
from racecrawl.extensions.outcome import outcome_of
from racecrawl.extensions.storage import writer_of
from racecrawl.store.database import StoreError
from racecrawl.store.health import Check, first_problem, record_checks

_REDIRECTS = (301, 302, 303, 307, 308)


class HealthRecorder(Component):
    async def record(self, request: Request, reading: health.Reading | None = None) -> None:
        check, writer = self._check(request, None, reading), writer_of(self.crawler)
        try:
            trouble = await writer.submit(record_checks, check) if writer else first_problem(check)
        except StoreError:
            return  # reported already
        if trouble:
            outcome_of(self.crawler).source_answered(check.source, trouble)

    def fail(self, request: Request, failure: health.Trouble, target: str = "") -> None:
        if not is_seed(request) or record_of(request).source_failed:  # one refusal may be told in two ways
            return
        record_of(request).source_failed = True
        check = self._check(request, failure, None, target)
        if writer := writer_of(self.crawler):
            writer.send(record_checks, check)
        outcome_of(self.crawler).source_answered(check.source, first_problem(check))

    def _check(
        self, request: Request, failure: health.Trouble | None, reading: health.Reading | None, target: str = ""
    ) -> Check:
        assert self.crawler.spider
        source = record_of(request).source or request.url
        return Check(self.crawler.spider.name, source, failure, _move_of(request, target), reading)


class SourceHealthMiddleware(HealthRecorder):
    """For all that keeps a source's page from reaching the spider."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._skipped, signals.url_skipped)
        crawler.signals.connect(self._dropped, scrapy_signals.request_dropped)
        crawler.signals.connect(self._downloaded, scrapy_signals.response_downloaded)

    async def process_response(self, request: Request, response: Response) -> Response:
        if not is_seed(request):
            return response
        if response.status >= 300 and response.status != 304:
            self.fail(request, health.status_trouble(response.status, html_of(response)))
            return response
        if (record := record_of(request)).is_start_request:
            outcome_of(self.crawler).source_answered(record.source or request.url, None)
        if response.status == 304:
            await self.record(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, Skipped) or not isinstance(exception, IgnoreRequest):
            self.fail(request, explain(exception))

    def _skipped(self, request: Request | None, reason: str, detail: str) -> None:
        if request and reason in health.REFUSALS:
            self.fail(request, health.skip_trouble(reason, detail))

    def _dropped(self, request: Request) -> None:
        """Of several sources that now lead to one home or login page, only the first gets an answer."""
        if is_seed(request) and _move_of(request):
            self.fail(request, health.CRAWLED_ALREADY)

    def _downloaded(self, response: Response, request: Request) -> None:
        """Scrapy gives up on a chain of redirects without telling any middleware."""
        chain = record_of(request).redirect_urls
        if response.status in _REDIRECTS and len(chain) >= self.crawler.settings.getint("REDIRECT_MAX_TIMES"):
            self.fail(request.replace(url=(*chain, request.url)[0]), health.ENDLESS_REDIRECTS)


def is_seed(request: Request) -> bool:
    record = record_of(request)
    return record.is_start_request or record.role == "seed"


def html_of(response: Response) -> str:
    return response.text if isinstance(response, TextResponse) else ""


def _move_of(request: Request, target: str = "") -> health.Trouble | None:
    record = record_of(request)
    first = (*record.redirect_urls, request.url)[0] if record.is_start_request else record.source or request.url
    return health.move_trouble(first, target or request.url, is_by_script=not (target or record.is_start_request))
