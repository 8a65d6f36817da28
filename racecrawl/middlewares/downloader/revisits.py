"""Makes a revisit conditional, and tells `Results` how the downloader answered."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from racecrawl.crawl.component import Component
from racecrawl.crawl.record import record_of
from racecrawl.crawl.results import Results
from racecrawl.crawl.sources import scope_of
from racecrawl.extensions.learnt import Learnt

_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class NotModified(IgnoreRequest):
    """The page is as it was, and so are its links and its notice."""


class RevisitMiddleware(Component):
    """The outermost downloader middleware: it sees only the answer that is left after all retries."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._results = Results.of(crawler)

    def process_request(self, request: Request) -> None:
        record = record_of(request)
        if record.is_conditional:  # a redirect inherits its headers
            record.is_conditional = False
            for name in _CONDITIONS.values():
                request.headers.pop(name, None)
        ticket = self._results.ticket_of(request)
        validators = ticket and ticket.visit and ticket.visit.validators
        if validators and record.role == "seed" and Learnt.of(self.crawler).awaits_browser(record.source):
            return
        if validators and all(validators.get(name) == value for name, value in self._context(request).items()):
            record.is_conditional = True
            for name in _CONDITIONS.keys() & validators.keys():
                request.headers.setdefault(_CONDITIONS[name], validators[name].encode("latin-1"))

    def _context(self, request: Request) -> dict[str, str]:
        """Under a wider scope, an unchanged page may have more links to follow."""
        return {"url": request.url, "scope": scope_of(self.crawler.spider).widening}

    def process_response(self, request: Request, response: Response) -> Response:
        if self._results.ticket_of(request):
            self._results.answered(request, response.status, self._validators(request, response))
        if response.status == 304 and record_of(request).is_conditional:
            self.crawler.stats.inc_value("racecrawl/pages/not_modified")
            raise NotModified
        return response

    def _validators(self, request: Request, response: Response) -> dict[str, str] | None:
        if request.method != "GET" or getattr(self.crawler.spider, "revisit", None) is None:
            return None
        given = {name: value.decode("latin-1") for name in _CONDITIONS if (value := response.headers.get(name))}
        return given | self._context(request) if given else None

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._results.unanswered(request, exception)
