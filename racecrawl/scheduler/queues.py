"""A queue for each host, which every fetch passes and which keeps the host's pace, so that none holds up another.

A page waits here as a ticket until its host is due. Then it takes its turn on the wire with the host's pictures, files
and robots.txt. None waits in Scrapy's download slots: a slot forgets its delay when idle, AutoThrottle overwrites it,
and a request that is queued in one can no longer be called back.
"""

import asyncio
import heapq
import math
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count
from time import monotonic

from scrapy import Request
from scrapy.crawler import Crawler

from racecrawl.crawl.component import Component
from racecrawl.crawl.internals import is_closing, is_crowded, slot_key, slot_pace, wake
from racecrawl.crawl.record import record_of
from racecrawl.crawl.results import Ticket
from racecrawl.scope.urls import host_of

# Pages of one host that may wait for extraction, pictures or their commit while the next one downloads.
_BEING_PROCESSED = 8
_GRACE = 2  # seconds in which a stopping crawl may still finish its notices
_POLL = 0.25  # how soon a waiting request learns that the crawl is stopping


@dataclass(slots=True, eq=False)
class Host:
    """Or a download slot of another name, such as the browser's, which uses only the part on the wire."""

    name: str
    # Its pace.
    crawl_delay: float = 0
    source_delay: float = 0
    answered: float = -math.inf
    not_before: float = -math.inf
    is_left: bool = False  # its pages are skipped, which needs no pause
    # Its pages.
    tickets: list[tuple[int, int, Ticket]] = field(default_factory=list)
    downloading: int = 0
    unfinished: int = 0
    is_ready: bool = False
    # On the wire.
    waiting: list[tuple[Request, asyncio.Future[bool]]] = field(default_factory=list)
    sending: int = 0
    timer: asyncio.TimerHandle | None = None


class HostQueues(Component):
    """Hosts take turns. Within one, the page with the highest priority goes first, then the oldest."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._downloads_per_host = crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._hosts: dict[str, Host] = {}
        self._ready: deque[Host] = deque()
        self._sending: dict[Request, Host] = {}
        self._order = count()
        self._stop_by = math.inf
        self.size = 0

    def host(self, name: str) -> Host:
        return self._hosts.get(name) or self._hosts.setdefault(name, Host(name))

    def push(self, ticket: Ticket) -> None:
        host = self.host(ticket.host)
        heapq.heappush(host.tickets, (-ticket.priority, next(self._order), ticket))
        self.size += 1
        self._advance(host)

    def pop(self) -> Ticket | None:
        if not self._ready:
            return None
        host = self._ready.popleft()
        host.is_ready = False
        host.downloading += 1
        host.unfinished += 1
        self.size -= 1
        ticket = heapq.heappop(host.tickets)[2]
        self._advance(host)
        return ticket

    def remove_sources(self, sources: Collection[str]) -> list[Ticket]:
        """Takes their waiting pages out, and returns them."""
        removed = []
        for host in self._hosts.values():
            if unwanted := [entry[2] for entry in host.tickets if entry[2].source in sources]:
                removed += unwanted
                host.tickets = sorted(entry for entry in host.tickets if entry[2].source not in sources)
                host.is_ready &= bool(host.tickets)
        self._ready = deque(host for host in self._ready if host.is_ready)
        self.size -= len(removed)
        return removed

    def downloaded(self, name: str) -> None:
        self._hosts[name].downloading -= 1
        self._advance(self._hosts[name])

    def finished(self, name: str) -> None:
        self._hosts[name].unfinished -= 1
        self._advance(self._hosts[name])

    async def take_turn(self, request: Request) -> bool:
        """False if it is sent away, because the crawl is stopping or its site has been left."""
        slot = self.host(slot_key(self.crawler, request))
        turn: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        slot.waiting.append((request, turn))
        self._advance(slot)
        return await turn

    def has_turn(self, request: Request) -> bool:
        return request in self._sending

    def end_turn(self, request: Request) -> None:
        slot = self._sending.pop(request)
        slot.sending -= 1
        self.host(host_of(request.url)).answered = monotonic()
        self._advance(slot)

    def send_away(self, name: str) -> None:
        """For all that wait for a host, to look again whether they are still wanted."""
        host = self.host(name)
        for _, turn in host.waiting:
            if not turn.done():
                turn.set_result(False)
        self._advance(host)

    def _advance(self, host: Host) -> None:
        """Lets go whatever may go now, and sets a timer for what may not."""
        wait = min(self._offer_page(host), self._give_turns(host))
        if wait < math.inf:
            loop = asyncio.get_running_loop()
            if host.timer is None or loop.time() + wait < host.timer.when() - 0.001:
                if host.timer:
                    host.timer.cancel()
                host.timer = loop.call_later(wait, self._ring, host)

    def _ring(self, host: Host) -> None:
        host.timer = None
        self._advance(host)

    def _offer_page(self, host: Host) -> float:
        """Seconds until its next page is due, if only time holds that back."""
        if not host.tickets or host.is_ready or host.downloading >= self._downloads_per_host:
            return math.inf
        # Pages that wait for a slow host's pictures must not fill the scraper, which would stop every host.
        if host.unfinished - host.downloading >= (1 if is_crowded(self.crawler) else _BEING_PROCESSED):
            return math.inf
        if not host.is_left and (wait := self._pace(host, host)[0]) > 0:
            return wait
        host.is_ready = True
        self._ready.append(host)
        wake(self.crawler)
        return math.inf

    def _give_turns(self, slot: Host) -> float:
        while slot.waiting:
            request, turn = slot.waiting[0]
            if not turn.done():
                wait, most = self._pace(slot, self.host(host_of(request.url)), record_of(request).for_browser)
                if wait <= 0 and slot.sending < most:
                    slot.sending += 1
                    self._sending[request] = slot
                    turn.set_result(True)
                elif self._is_too_late(wait):
                    turn.set_result(False)
                else:
                    return min(wait, _POLL) if wait > 0 else _POLL
            del slot.waiting[0]
        return math.inf

    def _pace(self, slot: Host, host: Host, for_browser: bool = False) -> tuple[float, int]:
        """Seconds until the next request is due, and how many may be sent at once."""
        delay = 0 if for_browser else max(host.crawl_delay, host.source_delay)
        due, most = slot_pace(self.crawler, slot.name)
        return max(due, host.not_before, host.answered + delay) - monotonic(), 1 if delay else most

    def _is_too_late(self, wait: float) -> bool:
        if is_closing(self.crawler):
            self._stop_by = min(self._stop_by, monotonic() + _GRACE)
        return monotonic() + max(wait, 0) > self._stop_by
