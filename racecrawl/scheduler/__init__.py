"""Filters requests, records them in the frontier, and hands them to the engine as their hosts' queues allow."""

import asyncio
import json
import logging
from collections import Counter
from typing import Self, cast
from uuid import uuid4

from scrapy import Request, Spider
from scrapy import signals as scrapy_signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from racecrawl import signals
from racecrawl.crawl.arguments import read_arguments
from racecrawl.crawl.filtering import UrlRules
from racecrawl.crawl.fingerprints import url_fingerprint
from racecrawl.crawl.internals import unfinished_requests, wake
from racecrawl.crawl.record import Record, record_of
from racecrawl.crawl.results import Results, Ticket
from racecrawl.crawl.skips import Skipped, report_skip
from racecrawl.crawl.sources import sources_of
from racecrawl.extensions.outcome import outcome_of
from racecrawl.extensions.storage import storage_of
from racecrawl.scheduler.claims import HeldSeeds
from racecrawl.scheduler.codec import decode
from racecrawl.scheduler.frontier import Frontier
from racecrawl.scheduler.queues import HostQueues
from racecrawl.scope.revisits import Visit
from racecrawl.scope.urls import host_of, identity
from racecrawl.store.database import StoreError

logger = logging.getLogger(__name__)

_ONCE = "once-"  # begins the key of a request that is exempt from the duplicates filter
# In a longer queue, our own spiders' requests wait as JSON alone, to save memory.
_KEPT_WHOLE = 2000
# Verdicts that another link to the same page may overturn.
_FOR_NOW = ("resting", "last page", "held", "withdrawn")
_WITHDRAWN = Skipped.because("withdrawn")


class Scheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        assert crawler.spider
        self._crawler, self._spider = crawler, crawler.spider
        self._filters, self._queues, self._results = UrlRules.of(crawler), HostQueues.of(crawler), Results.of(crawler)
        self._cap = crawler.settings.getint("RACECRAWL_MAX_PAGES")
        self._shard = read_arguments(self._spider).shard
        self._sources = sources_of(self._spider)
        self._pages: Counter[str] = Counter()
        self._seen: set[int] = set()
        self._seeds: set[int] = set()
        self._recalled_rows: dict[str, Ticket] = {}
        self._sites: set[str] = set()
        self._downloading: set[Request] = set()
        self._unfinished: dict[Request, Ticket] = {}
        self._sweep: asyncio.Task[bool] | None = None
        self.waiting_seeds = 0
        storage = storage_of(crawler) if crawler.settings.getbool("RACECRAWL_FRONTIER") else None
        self.frontier = storage and Frontier(crawler, self._spider, storage, self._decided, self._recall)
        waits = self.frontier and self.frontier.waits_for_hosts
        self._held = HeldSeeds(crawler, self.frontier, self._offer_again) if self.frontier and waits else None
        crawler.signals.connect(self._idle, scrapy_signals.spider_idle)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def __len__(self) -> int:
        return self._queues.size

    def has_pending_requests(self) -> bool:
        return bool(self._queues.size or (self.frontier and self.frontier.undecided))

    def enqueue_request(self, request: Request) -> bool:
        if self._sources.withdrawn and record_of(request).source in self._sources.withdrawn:
            report_skip(self._crawler, request.url, _WITHDRAWN)
            return True  # a request that is dropped would count against its source's health
        cause = self._results.continued_by(request)
        if skip := self._filters.objection(request):
            report_skip(self._crawler, request.url, skip, request)
            return False
        key = self._crawler.request_fingerprinter.fingerprint(request).hex()
        is_seen = self._is_seen(key)
        if cause and (key == cause.key or cause.is_once or (is_seen and (request.dont_filter or _returns(request)))):
            self._continue(cause, request)
            return True
        record = record_of(request)
        is_seed = record.is_start_request and not record.via
        # A seed is fetched as a seed, even if a link has led to it already.
        if not request.dont_filter and (hash(key) in self._seeds if is_seed and not cause else is_seen):
            return self._repeated(key, request)
        (self._seeds if is_seed else self._seen).add(hash(key))
        ticket = Ticket(key, host_of(request.url), request.priority, record.source, is_seed, request)
        if is_seen or (request.dont_filter and not is_seed and not cause):
            ticket.key, ticket.is_once = _ONCE + uuid4().hex[len(_ONCE) :], True
        self._offer(ticket, request, cause)
        return True

    def _offer(self, ticket: Ticket, request: Request, cause: Ticket | None) -> None:
        """`cause` is the ticket of the request that redirected to this one."""
        record, parent = record_of(request), cause or self._results.parent_of(request)
        ticket.is_forced = ticket.is_seed or ticket.is_once or cause is not None or record.role == "seed"
        ticket.is_exploring = bool(parent and parent.is_exploring and (cause or record.listed is not None))
        self.waiting_seeds += ticket.is_seed
        if self.frontier and self.frontier.offer(ticket):
            return
        if parent and self.frontier:
            parent.has_unrecorded_links = True
            self._crawler.stats.inc_value("scheduler/unserializable")
        is_elsewhere = ticket.is_seed and not cause and self._shard and not self._shard.holds(ticket.host)
        self._decided(ticket, "elsewhere" if is_elsewhere else "fetch")

    def _offer_again(self, seed: Ticket) -> None:
        assert seed.request
        self._offer(seed, seed.request, None)

    def drop_withdrawn(self) -> None:
        """A paused source's pages stay pending in the frontier, for when it is resumed."""
        for ticket in self._queues.remove_sources(self._sources.withdrawn):
            self._crawler.stats.inc_value("scheduler/dequeued")
            self.waiting_seeds -= ticket.is_seed and not ticket.is_continued
            self._seen.discard(hash(ticket.key))
            if page := ticket.request or ticket.visit:
                report_skip(self._crawler, page.url, _WITHDRAWN)
        if self._held:
            self._held.tickets = [each for each in self._held.tickets if each.source not in self._sources.withdrawn]
        wake(self._crawler)

    def _is_seen(self, key: str) -> bool:
        return hash(key) in self._seen or hash(key) in self._seeds

    def _continue(self, ticket: Ticket, request: Request) -> None:
        if not ticket.is_continued:
            ticket.request, ticket.priority, ticket.host = request, request.priority, host_of(request.url)
            ticket.is_continued = True
            self._push(ticket)

    def _repeated(self, key: str, request: Request) -> bool:
        ticket = self._recalled_rows.pop(key, None)
        if ticket and self.frontier and self.frontier.renew(ticket, request):
            if ticket.result:  # it has left already, with yesterday's fields
                self._continue(ticket, request)
            return True
        self._crawler.stats.inc_value("dupefilter/filtered")
        return False

    def _recall(self, visit: Visit) -> None:
        if self.frontier and not self._is_seen(visit.url_key) and visit.source not in self._sources.withdrawn:
            self._seen.add(hash(visit.url_key))
            # What a list shows today goes before what is left from earlier runs.
            stored = json.loads(visit.request)
            priority = stored.get("priority", 0) - 1
            ticket = Ticket(visit.url_key, host_of(visit.url), priority, visit.source, False, None, visit)
            ticket.is_once, ticket.is_recalled = visit.url_key.startswith(_ONCE), True
            if (row := Record(stored.get("meta", {}))).row_fields or row.row_title:
                self._recalled_rows[visit.url_key] = ticket
            self.frontier.offer(ticket)

    def _decided(self, ticket: Ticket, verdict: str) -> None:
        if ticket.source in self._sources.withdrawn:
            verdict = "withdrawn"
        if verdict == "held" and ticket.is_seed and self._held:
            self._held.tickets.append(ticket)
        if verdict == "fetch":
            self._push(ticket)
            if ticket.request:
                self._announce(ticket, ticket.request)
                is_ours = record_of(ticket.request).role in ("row", "link")
                if self._queues.size > _KEPT_WHOLE and ticket.visit and is_ours:
                    ticket.request = None
        else:
            self.waiting_seeds -= ticket.is_seed
            if verdict in _FOR_NOW and not ticket.is_seed:
                self._seen.discard(hash(ticket.key))
            wake(self._crawler)

    def _announce(self, ticket: Ticket, request: Request) -> None:
        send = self._crawler.signals.send_catch_log
        if ticket.host not in self._sites:
            self._sites.add(ticket.host)
            send(signals.site_discovered, host=ticket.host, url=request.url)
        send(signals.url_discovered, url=request.url, request=request)

    def _push(self, ticket: Ticket) -> None:
        self._queues.push(ticket)
        self._crawler.stats.inc_value("scheduler/enqueued")

    def next_request(self) -> Request | None:
        while ticket := self._queues.pop() or self._pop_after_collecting():
            self._crawler.stats.inc_value("scheduler/dequeued")
            if request := self._release(ticket):
                self._results.open(ticket, request)
                self._downloading.add(request)
                self._unfinished[request] = ticket
                return request
            self._queues.downloaded(ticket.host)
            self._queues.finished(ticket.host)
        return None

    def _pop_after_collecting(self) -> Ticket | None:
        self._collect_finished()
        return self._queues.pop()

    def _release(self, ticket: Ticket) -> Request | None:
        if ticket.is_continued:
            return ticket.request
        self.waiting_seeds -= ticket.is_seed
        request = ticket.request or (ticket.visit and decode(ticket.visit.request, self._spider))
        if not request:
            if self.frontier:
                self.frontier.drop(ticket)
            return None
        if ticket.source and self._cap and not ticket.is_seed:
            if self._pages[ticket.source] + 1 >= self._cap:  # it stays pending, for the next run
                outcome_of(self._crawler).cap_source(ticket.source, self._cap)
                report_skip(self._crawler, request.url, Skipped.because("cap", cap=self._cap))
                return None
            self._pages[ticket.source] += 1
        if ticket.source:  # it may have passed to another since its request was stored
            record_of(request).source = ticket.source
        ticket.request = request
        return request

    def _collect_finished(self) -> None:
        for request in self._downloading - self._crawler.engine.downloader.active:
            self._downloading.remove(request)
            self._queues.downloaded(host_of(request.url))
        for request in self._unfinished.keys() - unfinished_requests(self._crawler):
            ticket = self._unfinished.pop(request)
            self._queues.finished(host_of(request.url))
            if ticket.request is request:  # and not a retry of it
                self._results.close(ticket)
                # A withdrawn source's links and notices were dropped, so its page is not done.
                if self.frontier and ticket.source not in self._sources.withdrawn:
                    self.frontier.finish(ticket)

    @property
    def is_drained(self) -> bool:
        """For a crawl that is idle: no further request will come."""
        is_swept = not self.frontier or (self._sweep and self._sweep.done() and not self._sweep.result())
        return bool(is_swept) and not (self._held and self._held.tickets)

    def _idle(self) -> None:
        """The crawl ends only when a look at the frontier's table brings nothing more."""
        if self._held and self._held.tickets:
            self._held.try_again()
            raise DontCloseSpider
        if not self.frontier or self.is_drained:
            return
        if not self._sweep or self._sweep.done():
            self._sweep = asyncio.create_task(self._take_leftovers(self.frontier))
        raise DontCloseSpider

    async def _take_leftovers(self, frontier: Frontier) -> bool:
        try:
            visits = await frontier.leftovers(self._is_seen, lambda url: self._is_seen(url_fingerprint(url).hex()))
        except StoreError:
            visits = []
        for visit in visits:
            if self._sources.covers(visit.source):
                self._recall(visit)
        wake(self._crawler)
        return bool(visits)

    def open(self, spider: Spider) -> None:
        if self._crawler.settings["JOBDIR"]:
            logger.warning("JOBDIR is not needed: waiting requests are kept in the database")

    def close(self, reason: str) -> Deferred[None] | None:
        self._collect_finished()
        if self._held:
            self._held.close()
        return deferred_from_coro(self.frontier.close(is_complete=reason == "finished")) if self.frontier else None


def _returns(request: Request) -> bool:
    """A redirect round a cookie check leads back to a URL that counts as seen."""
    return identity(request.url) in map(identity, record_of(request).redirect_urls)


def scheduler_of(crawler: Crawler) -> Scheduler | None:
    scheduler = crawler.engine.scheduler
    # To `isinstance`, Scrapy makes every scheduler an instance of every other.
    return cast(Scheduler, scheduler) if Scheduler in type(scheduler).__mro__ else None
