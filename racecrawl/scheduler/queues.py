"""Waiting requests, one queue for each host, so that no host can hold up another."""

import heapq
from collections import deque
from dataclasses import dataclass, field
from itertools import count

from racecrawl.scheduler.tickets import Ticket

# Pages of one host that may wait for extraction, pictures or their commit while the next one downloads.
_BEING_PROCESSED = 8


@dataclass(slots=True)
class _Host:
    waiting: list[tuple[int, int, Ticket]] = field(default_factory=list)
    downloading: int = 0
    unfinished: int = 0
    in_turn: bool = False


class HostQueues:
    """Hosts take turns. Within one, the highest priority goes first, then the oldest.

    A request that waits for its host's delay inside Scrapy's downloader takes up one of CONCURRENT_REQUESTS,
    so each host is given only as many as it may download at once.
    """

    def __init__(self, downloads_per_host: int) -> None:
        self._downloads_per_host = downloads_per_host
        self._hosts: dict[str, _Host] = {}
        self._turns: deque[_Host] = deque()
        self._order = count()
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def push(self, ticket: Ticket) -> None:
        host = self._hosts.get(ticket.host) or self._hosts.setdefault(ticket.host, _Host())
        heapq.heappush(host.waiting, (-ticket.priority, next(self._order), ticket))
        self._size += 1
        self._offer(host)

    def pop(self) -> Ticket | None:
        if not self._turns:
            return None
        host = self._turns.popleft()
        host.in_turn = False
        host.downloading += 1
        host.unfinished += 1
        self._size -= 1
        ticket = heapq.heappop(host.waiting)[2]
        self._offer(host)
        return ticket

    def downloaded(self, name: str) -> None:
        self._hosts[name].downloading -= 1
        self._offer(self._hosts[name])

    def finished(self, name: str) -> None:
        host = self._hosts[name]
        host.unfinished -= 1
        if host.waiting or host.unfinished:
            self._offer(host)
        else:
            del self._hosts[name]

    def _offer(self, host: _Host) -> None:
        has_room = host.downloading < self._downloads_per_host and host.unfinished - host.downloading < _BEING_PROCESSED
        if host.waiting and has_room and not host.in_turn:
            host.in_turn = True
            self._turns.append(host)
