"""Keeps what `report` and `why` tell: each skipped URL, and the run's summary."""

import time
from collections import Counter, defaultdict
from functools import partial
from typing import Any

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from racecrawl import signals
from racecrawl.crawl.component import Component
from racecrawl.crawl.record import record_of
from racecrawl.extensions.outcome import outcome_of
from racecrawl.extensions.storage import storage_of
from racecrawl.items import Notice
from racecrawl.scope.urls import host_of
from racecrawl.store.runs import save_summary
from racecrawl.store.skips import Skip, save_skips

# A summary names this many seeds and hosts, and only counts the rest.
_NAMED = 1000


class Journal(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._started = time.monotonic()
        self._seeds: dict[str | None, Counter[str]] = {}
        self._seed_statuses: dict[str | None, int] = {}
        self._hosts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._statuses: Counter[str] = Counter()
        self._seed_count = 0
        crawler.signals.connect(self._opened, scrapy_signals.spider_opened)
        crawler.signals.connect(self._seed_added, signals.seed_added)
        crawler.signals.connect(self._downloaded, scrapy_signals.response_downloaded)
        crawler.signals.connect(self._stored, signals.notice_stored)
        crawler.signals.connect(self._closed, scrapy_signals.spider_closed)

    def _opened(self) -> None:
        if storage := storage_of(self.crawler):
            self._record_skip = partial(storage.writer.send, partial(save_skips, run_id=storage.run.id))
            self.crawler.signals.connect(self._skipped, signals.url_skipped)

    def _seed_added(self, url: str) -> None:
        self._seed_count += 1
        if len(self._seeds) < _NAMED:
            self._seeds.setdefault(url, Counter())

    def _skipped(self, url: str, reason: str, detail: str, request: Request | None) -> None:
        self._record_skip(Skip(url, reason, detail, record_of(request).via))

    def _downloaded(self, response: Response, request: Request) -> None:
        self._statuses[str(response.status)] += 1
        host, record = host_of(request.url), record_of(request)
        counts = self._hosts[host if host in self._hosts or len(self._hosts) < _NAMED else "others"]
        counts["requests"] += 1
        counts["bytes"] += len(response.body)
        counts["errors"] += response.status >= 400 and not record.reads_robots
        if (source := record.source) in self._seeds:
            self._seeds[source]["pages"] += 1
            if record.is_start_request:
                self._seed_statuses[source] = response.status

    def _stored(self, notice: Notice, outcome: str) -> None:
        if notice.source in self._seeds:
            self._seeds[notice.source][outcome] += 1

    def _closed(self, reason: str) -> None:
        summary = self._summary(reason)
        if storage := storage_of(self.crawler):
            storage.writer.send(save_summary, (storage.run.id, summary))
        self.crawler.signals.send_catch_log(signals.run_summary, summary=summary)

    def _summary(self, reason: str) -> dict[str, Any]:
        outcome, stats = outcome_of(self.crawler), self.crawler.stats.get_stats()

        def under(prefix: str) -> dict[str, int]:
            return {name.removeprefix(prefix): count for name, count in stats.items() if name.startswith(prefix)}

        notices, frontier = under("racecrawl/notices/"), under("racecrawl/frontier/")
        return {
            "finish_reason": reason,
            "failures": outcome.failures,
            "seconds": round(time.monotonic() - self._started, 1),
            "requests": stats.get("downloader/request_count", 0),
            **{name: notices.get(name, 0) for name in ("new", "changed", "unchanged")},
            "not_modified": stats.get("racecrawl/pages/not_modified", 0),
            "new_contests": stats.get("racecrawl/contests/new", 0),
            "seed_count": self._seed_count,
            "broken_count": len(outcome.broken),
            "seeds": [self._seed(url, counts) for url, counts in self._seeds.items() if url],
            "hosts": {host: dict(counts) for host, counts in sorted(self._hosts.items())},
            "statuses": dict(sorted(self._statuses.items())),
            "no_answer": stats.get("downloader/exception_count", 0),
            "skipped": under("racecrawl/skipped/"),
            "not_due": frontier.get("resting", 0) + stats.get("deltafetch/skipped", 0),
            "capped_sources": sorted(outcome.capped_sources)[:_NAMED],
            "left_hosts": sorted(outcome.left_hosts)[:_NAMED],
        }

    def _seed(self, url: str, counts: Counter[str]) -> dict[str, Any]:
        trouble = outcome_of(self.crawler).broken.get(url)
        status = self._seed_statuses.get(url)
        return {
            "source": url,
            "status": status,
            "reason": trouble and trouble.reason,
            **{name: counts[name] for name in ("pages", "new", "changed", "unchanged")},
        }
