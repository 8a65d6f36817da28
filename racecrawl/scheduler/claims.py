"""Keeps the sources whose host another crawl has claimed, until that host is free."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from scrapy.crawler import Crawler

from racecrawl.crawl.internals import wake
from racecrawl.crawl.results import Ticket
from racecrawl.extensions.outcome import outcome_of
from racecrawl.scheduler.frontier import Frontier
from racecrawl.store.database import StoreError

logger = logging.getLogger(__name__)


class HeldSeeds:
    def __init__(self, crawler: Crawler, frontier: Frontier, on_free: Callable[[Ticket], None]) -> None:
        self._crawler, self._frontier, self._on_free = crawler, frontier, on_free
        self.tickets: list[Ticket] = []
        self._task: asyncio.Task[None] | None = None

    def try_again(self) -> None:
        """For a crawl that has nothing else to do."""
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._claim())

    async def _claim(self) -> None:
        with suppress(StoreError):  # it ends the crawl
            holders = await self._frontier.claim_only({each.host for each in self.tickets})
            free = [each for each in self.tickets if each.host not in holders]
            self.tickets = [each for each in self.tickets if each.host in holders]
            outcome = outcome_of(self._crawler)
            before, outcome.waits_for = outcome.waits_for, None if free else min(holders.values(), default=None)
            if outcome.waits_for not in (None, before):
                logger.warning("Waiting for run %d, which is working on the same host", outcome.waits_for)
            for ticket in free:
                outcome.left_hosts.pop(ticket.host, None)
                self._on_free(ticket)
            if not free:
                await asyncio.sleep(1)
            self._task = None
            wake(self._crawler)

    def close(self) -> None:
        if self._task:
            self._task.cancel()
