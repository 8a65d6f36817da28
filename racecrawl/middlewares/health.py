"""Notes how each source's own URL answered, after all retries and redirects."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from racecrawl import signals
from racecrawl.component import Component
from racecrawl.extensions.outcome import outcome_of
from racecrawl.failures import Trouble, explain, explain_status
from racecrawl.skips import Skipped


class SourceHealthMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._skipped, signals.url_skipped)

    def process_response(self, request: Request, response: Response) -> Response:
        self._note(request, explain_status(response.status) if response.status >= 400 else None)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._note(request, explain(exception))

    def _skipped(self, request: Request | None, reason: str, detail: str) -> None:
        if request:
            self._note(request, explain(Skipped(reason, detail)))

    def _note(self, request: Request, trouble: Trouble | None) -> None:
        if request.meta.get("is_start_request"):
            outcome_of(self.crawler).source_answered(request.meta.get("source", request.url), trouble)


class SourceRowsMiddleware(Component):
    pass
