"""A ticket follows one request through its retries, callbacks and pipelines, and collects how it ended."""

from dataclasses import dataclass
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from twisted.python.failure import Failure

from racecrawl.crawl.failures import NotStored
from racecrawl.items import Notice
from racecrawl.scope.revisits import Result, Visit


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
    is_forced: bool = False  # fetched whether it is due or not
    has_heirs: bool = False  # it led to requests that are not recorded
    is_answered: bool = False
    is_continued: bool = False  # a retry waits in the queue
    result: Result | None = None  # from when it is first sent


class OpenTickets:
    def __init__(self, crawler: Crawler) -> None:
        self._by_key: dict[str, Ticket] = {}
        crawler.signals.connect(self._downloaded, signals.response_downloaded)
        crawler.signals.connect(self._scraped, signals.item_scraped)
        crawler.signals.connect(self._dropped, signals.item_dropped)
        crawler.signals.connect(self._raised, signals.item_error)
        crawler.signals.connect(self._raised, signals.spider_error)

    def open(self, ticket: Ticket, request: Request) -> None:
        ticket.is_answered = ticket.is_continued = False
        ticket.result = Result()
        request.meta["ticket"] = ticket.key  # not the ticket itself, since spiders copy `meta`
        self._by_key[ticket.key] = ticket

    def close(self, ticket: Ticket) -> None:
        self._by_key.pop(ticket.key, None)

    def of(self, request: Request | None, name: str = "ticket") -> Ticket | None:
        return self._by_key.get(request.meta.get(name, "")) if request else None

    def fail(self, response: Response | Failure | None, problem: str) -> None:
        self._result_of(response).problem = problem

    def _result_of(self, response: Response | Failure | None) -> Result:
        ticket = self.of(getattr(response, "request", None))
        return (ticket and ticket.result) or Result()

    def _downloaded(self, response: Response, request: Request) -> None:
        """This stands if a middleware refuses the response: Scrapy then tells no other middleware."""
        if (ticket := self.of(request)) and ticket.request is request:
            ticket.result = Result(response.status, "it led to a login page or a dead end")

    def _scraped(self, item: Any, response: Response | Failure | None) -> None:
        if isinstance(item, Notice):
            result = self._result_of(response)
            result.notices.append(item)
            if item.page and (item.page.is_partial or item.page.obstacle) and not result.is_skipped:
                result.problem = result.problem or "some or all of the notice could not be read"

    def _dropped(self, exception: BaseException, response: Response | Failure | None) -> None:
        if isinstance(exception, NotStored):
            self.fail(response, str(exception))

    def _raised(self, failure: Failure, response: Response | Failure | None) -> None:
        if not isinstance(failure.value, CloseSpider):
            self.fail(response, f"its callback or a pipeline raised {type(failure.value).__name__}")
