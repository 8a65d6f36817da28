"""A ticket follows one request through its retries, callbacks and pipelines. Only `Results` writes how it ended."""

from dataclasses import dataclass
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DownloadCancelledError, IgnoreRequest
from scrapy.http import Response
from twisted.python.failure import Failure

from racecrawl.crawl.component import Component
from racecrawl.crawl.failures import NotStored, explain, explain_status, is_too_large
from racecrawl.crawl.record import record_of
from racecrawl.crawl.skips import TRANSIENT, Skipped
from racecrawl.items import Notice
from racecrawl.reasons import Reason
from racecrawl.scope.revisits import Result, Visit

_REFUSED = Reason("result/refused")


@dataclass(slots=True, eq=False)
class Ticket:
    key: str
    host: str
    priority: int
    source: str | None
    is_seed: bool
    request: Request | None  # None while `visit` alone holds it
    visit: Visit | None = None  # None if it is not recorded
    is_once: bool = False  # exempt from the duplicates filter, so its row goes when it is done
    is_exploring: bool = False  # a page of a list that is read for the first time
    is_recalled: bool = False  # from the frontier, and not from a link of this run
    is_forced: bool = False  # fetched whether it is due or not
    has_unrecorded_links: bool = False
    is_answered: bool = False
    is_continued: bool = False  # a retry waits in the queue
    result: Result | None = None  # from when it is first sent


class Results(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.sources: set[str] = set()  # of which this run has sent a request
        self.turned: set[tuple[str | None, int]] = (
            set()
        )  # list pages, with their numbers, after which nothing is missing
        self._open: dict[str, Ticket] = {}
        crawler.signals.connect(self._downloaded, signals.response_downloaded)
        crawler.signals.connect(self._scraped, signals.item_scraped)
        crawler.signals.connect(self._dropped, signals.item_dropped)
        crawler.signals.connect(self._raised, signals.item_error)
        crawler.signals.connect(self._raised, signals.spider_error)

    def open(self, ticket: Ticket, request: Request) -> None:
        ticket.is_answered = ticket.is_continued = False
        ticket.result = Result()
        record_of(request).ticket = ticket.key
        self._open[ticket.key] = ticket
        if ticket.source:
            self.sources.add(ticket.source)

    def close(self, ticket: Ticket) -> None:
        self._open.pop(ticket.key, None)
        if ticket.result:
            ticket.result.found = ticket.result.found or record_of(ticket.request).found

    def ticket_of(self, request: Request) -> Ticket | None:
        """None for a copy of the request, such as a link that was given its page's `meta`."""
        ticket = self._open.get(record_of(request).ticket)
        return ticket if ticket and ticket.request is request else None

    def parent_of(self, request: Request) -> Ticket | None:
        return self._open.get(record_of(request).parent)

    def continued_by(self, request: Request) -> Ticket | None:
        """Until the downloader has answered, a request that bears a ticket is its retry or its redirect."""
        ticket = self._open.get(record_of(request).ticket)
        if ticket is None or ticket.is_answered:
            return None
        status = request.meta.get("redirect_reasons", [None])[-1]
        ticket.result = Result(status if isinstance(status, int) else 200, found="redirect")
        return ticket

    def answered(self, request: Request, status: int, validators: dict[str, str] | None) -> None:
        """After all retries."""
        is_good = status < 300 or (status == 304 and record_of(request).is_conditional)
        self._end(
            request, Result(status, validators=validators) if is_good else Result(status, explain_status(status).reason)
        )

    def unanswered(self, request: Request, error: Exception) -> None:
        is_final = isinstance(error, IgnoreRequest | DownloadCancelledError)
        is_transient = isinstance(error, Skipped) and error.reason in TRANSIENT
        self._end(request, Result(problem=explain(error).reason, is_skipped=is_final and not is_transient))

    def unread(self, response: Response | Failure | None, problem: str) -> None:
        self._result_of(response).problem = problem

    def forget_validators(self, response: Response) -> None:
        self._result_of(response).validators = None

    def _end(self, request: Request, result: Result) -> None:
        if ticket := self.ticket_of(request):
            ticket.is_answered, ticket.result = True, result

    def _result_of(self, response: Response | Failure | None) -> Result:
        ticket = self._open.get(record_of(getattr(response, "request", None)).ticket)
        return (ticket and ticket.result) or Result()

    def _downloaded(self, response: Response, request: Request) -> None:
        """This stands if a middleware refuses the response: Scrapy then tells no other middleware."""
        if ticket := self.ticket_of(request):
            ticket.result = Result(response.status, _REFUSED)

    def _scraped(self, item: Any, response: Response | Failure | None) -> None:
        if isinstance(item, Notice):
            result = self._result_of(response)
            result.notices.append(item)
            if item.page and (item.page.is_partial or item.page.obstacle) and not result.is_skipped:
                result.problem = result.problem or Reason("result/partial")
            if item.lacks_pictures:
                result.problem = result.problem or Reason("result/pictures")
            if isinstance(response, Failure) and response.value and is_too_large(response.value):
                result.problem, result.is_skipped = explain(response.value).reason, True

    def _dropped(self, exception: BaseException, response: Response | Failure | None) -> None:
        if isinstance(exception, NotStored):
            self.unread(response, exception.args[0])

    def _raised(self, failure: Failure, response: Response | Failure | None) -> None:
        if not isinstance(failure.value, CloseSpider):
            self.unread(response, Reason("result/raised", error=type(failure.value).__name__))
