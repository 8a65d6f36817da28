"""Keeps the scheduler's requests in the database, so that any later run can carry on.

A request is recorded as pending before it is fetched. It is recorded as done after its links and its notices,
which the writer commits in order. Whenever the process dies, all that is unfinished is therefore still pending.
"""

import asyncio
import json
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import lru_cache, partial

from scrapy import Request, Spider
from scrapy.crawler import Crawler

from racecrawl.crawl.arguments import read_arguments
from racecrawl.crawl.paging import row_key
from racecrawl.crawl.record import Record, record_of
from racecrawl.crawl.results import Results, Ticket
from racecrawl.crawl.skips import Skipped, report_skip
from racecrawl.crawl.sources import scope_of
from racecrawl.discover import Row
from racecrawl.extensions.outcome import outcome_of
from racecrawl.extensions.storage import Storage
from racecrawl.scheduler.codec import encode
from racecrawl.scope.revisits import Plan, Visit, after
from racecrawl.scope.rules import earliest_day, rules_for
from racecrawl.store.admission import Admission, Offer, Verdict, forget_ended, row_differs, save_ended
from racecrawl.store.database import StoreError
from racecrawl.store.health import record_shortfalls
from racecrawl.store.runs import claim_only
from racecrawl.store.sql import key_of, utc_now
from racecrawl.store.visits import HANDED_OVER, find_visits, unfinished_visits

logger = logging.getLogger(__name__)


class Frontier:
    """Calls `on_verdict` for every ticket that it is offered, and `on_recall` for each stored request that is due."""

    def __init__(
        self,
        crawler: Crawler,
        spider: Spider,
        storage: Storage,
        on_verdict: Callable[[Ticket, str], None],
        on_recall: Callable[[Visit], None],
    ) -> None:
        self._crawler, self._spider, self._writer, self._run = crawler, spider, storage.writer, storage.run
        self._on_verdict, self._on_recall = on_verdict, on_recall
        arguments = read_arguments(spider)
        self._shard, self._only_leftovers = arguments.shard, arguments.only_leftovers
        self._plan = Plan(arguments.revisit, arguments.since, self._run.round_id, utc_now())
        self._claimed: set[str] = set()
        admission = Admission(spider.name, self._run.id, self._plan, bool(self._shard), self._only_leftovers)
        self._admit = partial(Admission.decide, admission)
        self._save, self._forget = partial(save_ended, spider.name), partial(forget_ended, spider.name)
        self._rules_key = lru_cache(1024)(lambda source: key_of(rules_for(spider, source).reading))
        self.waits_for_hosts = crawler.settings.getbool("RACECRAWL_WAIT_FOR_HOSTS") and not self._shard
        self._awaited: set[str] = set()
        self._held_open: list[Ticket] = []
        self._swept: set[str] = set()
        self._since: dict[str | None, date] = {}  # by source
        self.undecided = 0
        if self._run.is_resumed:
            logger.info("Carrying on from the interrupted run %d", self._run.round_id)

    def offer(self, ticket: Ticket) -> bool:
        """False if it cannot be recorded."""
        offer = self._describe(ticket)
        if offer:
            self.undecided += 1
            self._writer.submit(self._admit, offer).add_done_callback(partial(self._decided, ticket))
        return offer is not None

    def _describe(self, ticket: Ticket) -> Offer | None:
        # A host that no source names, such as WeChat's, goes to the first shard that needs it.
        is_ours = (
            not self._shard or self._shard.holds(ticket.host) or not scope_of(self._spider).names_host(ticket.host)
        )
        request, is_claimed = ticket.request, ticket.host in self._claimed
        if request is None:
            assert ticket.visit
            row_date = _row_date(ticket.visit)
            return Offer(ticket.visit, ticket.host, is_ours, is_claimed, is_recalled=True, row_date=row_date)
        text = encode(request, self._spider)
        if text is None and not ticket.is_seed:
            return None
        record, round_id, rules_key = record_of(request), self._run.round_id, self._rules_key(ticket.source)
        # Every run yields its seeds again, so one that JSON cannot hold loses nothing.
        text = text or json.dumps({"url": request.url})
        visit = Visit(
            ticket.key, request.url, ticket.source, record.via, text, rules_key, ticket.is_seed, round_id, round_id
        )
        listed = record.take_listed()
        if listed and rules_for(self._spider, ticket.source).json_fields.get("order"):
            listed = []  # in a list that is in any order, known or old rows say nothing of the next page
        return Offer(
            visit,
            ticket.host,
            is_ours,
            is_claimed,
            is_forced=ticket.is_forced,
            is_redirect=bool(record.redirect_urls),
            row_date=record.row_age,
            is_next_page=record.role == "next",
            listed=None if listed is None else [row_key(each) for each in listed],
            is_exploring=ticket.is_exploring,
            since=self._since.get(ticket.source) if ticket.is_seed else self._since_of(ticket.source),
        )

    def _since_of(self, source: str | None) -> date | None:
        """A seed does not keep the day that its rule gives, which moves on."""
        by_rule = earliest_day(rules_for(self._spider, source).months, self._plan.now.date())
        return max(filter(None, [by_rule, self._since.get(source)]), default=None)

    def _decided(self, ticket: Ticket, future: asyncio.Future[Verdict]) -> None:
        self.undecided -= 1
        if future.exception():
            ticket.visit = None
            self._on_verdict(ticket, "unrecorded" if self._writer.is_down else "fetch")
            return
        verdict = future.result()
        ticket.visit = verdict.visit
        if ticket.is_recalled and ticket.request:  # renewed while it waited for a verdict on yesterday's request
            self.renew(ticket, ticket.request)
        if verdict.visit.since:
            self._since[ticket.source] = verdict.visit.since
        if verdict.word == "fetch":
            self._claimed.add(ticket.host)
            if record_of(ticket.request).role != "next":
                ticket.is_exploring |= verdict.visit.found is None
        elif verdict.word == "old":
            since = self._plan.since or self._since_of(ticket.source)
            report_skip(self._crawler, verdict.visit.url, Skipped.because("since", day=str(since)))
        else:
            self._crawler.stats.inc_value(f"racecrawl/frontier/{verdict.word}")
            if verdict.holder and ticket.is_seed and self.waits_for_hosts:
                self._awaited.add(ticket.host)
            if verdict.holder and (ticket.is_seed or not self._shard) and ticket.host not in self._awaited:
                outcome_of(self._crawler).leave_host(ticket.host, verdict.holder)
        self._on_verdict(ticket, verdict.word)
        for visit in verdict.recalled:
            self._on_recall(visit)

    async def claim_only(self, hosts: set[str]) -> dict[str, int]:
        """Returns those that another run still holds."""
        self._claimed.clear()
        holders = await self._writer.call(claim_only, self._run.id, hosts)
        self._awaited = set(holders)
        return holders

    async def turns_page(self, source: str | None, rows: list[Row], is_exploring: bool) -> bool:
        """As for a link to a next page, but for a list whose pages are turned before its rows are offered."""
        plan = replace(self._plan, since=self._plan.since or self._since_of(source))
        keys = [row_key(row.url) for row in rows]
        known = await self._writer.call(find_visits, self._spider.name, keys)
        visits = []
        for key, row in zip(keys, rows, strict=True):
            visit = known.get(key) or Visit(key, row.url, source, None, "", "", False, plan.round_id, plan.round_id)
            is_old = plan.is_too_old(row.date.isoformat() if row.date else None)
            visits.append(replace(visit, state="old" if is_old else "pending"))
        return plan.turns_page(visits, is_exploring)

    def renew(self, ticket: Ticket, request: Request) -> bool:
        """Give a recalled ticket today's request for its page, if the list now says something else of it."""
        text = encode(request, self._spider)
        if not ticket.visit or not text:
            return False
        fresh = replace(ticket.visit, request=text, via=record_of(request).via, validators=None)
        is_now_secure = request.url.startswith("https:") and not fresh.url.startswith("https:")
        if not is_now_secure and not row_differs(ticket.visit, fresh):
            return False
        fresh.url = request.url
        ticket.visit, ticket.request = fresh, request
        self._writer.send(self._save, fresh)
        return True

    def finish(self, ticket: Ticket) -> None:
        if ticket.has_unrecorded_links:  # only fetching it again would bring them back
            self._held_open.append(ticket)
        elif ticket.visit and ticket.result:
            if not ticket.is_recalled and ticket.result.status in (404, 410) and ticket.visit.found == "later list":
                ticket.visit.found = None  # the list has not shrunk, since it links there today
            visit = after(ticket.visit, ticket.result, utc_now())
            self._writer.send(self._forget if ticket.is_once else self._save, visit)
            ticket.result.notices.clear()

    def drop(self, ticket: Ticket) -> None:
        """For a stored request that can no longer be made."""
        if ticket.visit:
            self._writer.send(self._forget, ticket.visit)

    async def leftovers(self, is_seen: Callable[[str], bool], is_source: Callable[[str], bool]) -> list[Visit]:
        """Pending requests that no seed brought: this round's own, and those that another shard left for this one."""
        keys = [
            row.url_key
            for row in await self._writer.call(unfinished_visits, self._spider.name)
            if row.url_key not in self._swept
            and not is_seen(row.url_key)
            and (row.reason == HANDED_OVER or not self._only_leftovers)
            and (row.round_id == self._run.round_id or (self._shard and row.source and is_source(row.source)))
        ]
        self._swept.update(keys)
        return list((await self._writer.call(find_visits, self._spider.name, keys)).values()) if keys else []

    async def close(self, is_complete: bool) -> None:
        for ticket in self._held_open if is_complete else ():
            ticket.has_unrecorded_links = False
            self.finish(ticket)
        results = Results.of(self._crawler)
        outcome, cap = outcome_of(self._crawler), self._crawler.settings.getint("RACECRAWL_MAX_PAGES")
        caps = {each: cap if each in outcome.capped_sources else None for each in results.sources}
        with suppress(StoreError):  # reported already
            found = await self._writer.call(
                record_shortfalls, self._spider.name, self._run.round_id, caps, results.turned, is_complete
            )
            for source, trouble in found.items():
                outcome.source_answered(source, trouble)


def _row_date(visit: Visit) -> str | None:
    return Record(json.loads(visit.request).get("meta", {})).row_age if visit.state == "old" else None
