"""Makes a revisit conditional, and notes on each request's ticket how the downloader answered it."""

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Response

from racecrawl.crawl.component import Component
from racecrawl.crawl.failures import explain, explain_status
from racecrawl.crawl.skips import Skipped, scope_of
from racecrawl.scheduler import scheduler_of
from racecrawl.scheduler.tickets import Ticket
from racecrawl.scope.revisits import Result

_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
# The site was closed to us, through no rule about this page.
_PASSING_SKIPS = ("unreachable", "tls", "browser")


class NotModified(IgnoreRequest):
    """The page is as it was, and so are its links and its notice."""


class RevisitMiddleware(Component):
    """The outermost downloader middleware: it sees only the answer that is left after all retries."""

    def process_request(self, request: Request) -> None:
        if request.meta.pop("is_conditional", False):  # a redirect inherits its headers
            for name in _CONDITIONS.values():
                request.headers.pop(name, None)
        ticket = self._ticket_of(request)
        validators = ticket and ticket.visit and ticket.visit.validators
        if validators and all(validators.get(name) == value for name, value in self._context(request).items()):
            request.meta["is_conditional"] = True
            for name in _CONDITIONS.keys() & validators.keys():
                request.headers.setdefault(_CONDITIONS[name], validators[name].encode("latin-1"))

    def _context(self, request: Request) -> dict[str, str]:
        """Under a wider scope, an unchanged page may have more links to follow."""
        return {"url": request.url, "scope": scope_of(self.crawler.spider).widening}

    def process_response(self, request: Request, response: Response) -> Response:
        is_unchanged = response.status == 304 and request.meta.get("is_conditional")
        result = Result(response.status)
        if response.status >= 300 and not is_unchanged:
            result.problem = explain_status(response.status).reason
        elif request.method == "GET" and self._uses_validators():
            given = {name: value.decode("latin-1") for name in _CONDITIONS if (value := response.headers.get(name))}
            result.validators = given | self._context(request) if given else None
        self._answer(request, result)
        if is_unchanged:
            self.crawler.stats.inc_value("racecrawl/pages/not_modified")
            raise NotModified
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        is_final = isinstance(exception, IgnoreRequest | DownloadCancelledError)
        is_final &= not (isinstance(exception, Skipped) and exception.reason in _PASSING_SKIPS)
        self._answer(request, Result(problem=explain(exception).reason, is_skipped=is_final))

    def _uses_validators(self) -> bool:
        scheduler = scheduler_of(self.crawler)
        return bool(scheduler is not None and scheduler.frontier and scheduler.frontier.uses_validators)

    def _ticket_of(self, request: Request) -> Ticket | None:
        scheduler = scheduler_of(self.crawler) if "ticket" in request.meta else None
        ticket = scheduler.tickets.of(request) if scheduler is not None else None
        return ticket if ticket and ticket.request is request else None

    def _answer(self, request: Request, result: Result) -> None:
        if ticket := self._ticket_of(request):
            ticket.is_answered, ticket.result = True, result
