"""Keeps a run's true outcome. Scrapy itself calls a run finished even when everything in it failed."""

import logging
from dataclasses import dataclass
from datetime import date

from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, IgnoreRequest
from twisted.python.failure import Failure

from racecrawl import signals
from racecrawl.crawl.arguments import check_settings
from racecrawl.crawl.component import Component
from racecrawl.crawl.failures import BadNotice
from racecrawl.discover.health import Trouble
from racecrawl.items import Notice
from racecrawl.reasons import Reason

logger = logging.getLogger(__name__)

INTERRUPTED = Reason("run/interrupted")

_SHOWN = 50


@dataclass
class NewContest:
    title: str
    deadline: date | None
    category: str | None


class Outcome(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        check_settings(crawler.settings)  # here, since this is the first of our components
        self.failures: list[str] = []
        self.advice: list[str] = []
        self.sources_ok = 0
        self.broken: dict[str, Trouble] = {}
        self.new_contests: list[NewContest] = []
        self.left_hosts: dict[str, int] = {}  # each with the run that works on it
        self.waits_for: int | None = None  # the run that has the hosts of all that is left to do
        self.capped_sources: set[str] = set()
        self._is_complete = False
        crawler.signals.connect(self._stored, signals.notice_stored)
        self._has_lost_items = False
        crawler.signals.connect(self._dropped, scrapy_signals.item_dropped)
        crawler.signals.connect(self._raised, scrapy_signals.item_error)
        crawler.signals.connect(self._raised, scrapy_signals.spider_error)
        crawler.signals.connect(self._closed, scrapy_signals.spider_closed)

    @property
    def word(self) -> str:
        """The next run of the same command carries on an interrupted one."""
        return "interrupted" if not self._is_complete else "failed" if self.failures else "ok"

    def leave_host(self, host: str, run_id: int) -> None:
        if host not in self.left_hosts:
            logger.warning("Another crawl (run %d) is already working on %s, so this one leaves it", run_id, host)
        self.left_hosts[host] = run_id

    def cap_source(self, source: str, cap: int) -> None:
        if source not in self.capped_sources:
            logger.warning("Source %s reached its cap of %d pages (RACECRAWL_MAX_PAGES). The rest waits.", source, cap)
        self.capped_sources.add(source)

    def fail(self, message: str) -> None:
        if message not in self.failures and len(self.failures) < _SHOWN:
            self.failures.append(message)

    def advise(self, message: str) -> None:
        self.advice.append(message)
        logger.info(message)

    def source_answered(self, source: str, trouble: Trouble | None) -> None:
        if trouble is None:
            self.sources_ok += 1
        elif source not in self.broken:
            self.broken[source] = trouble
            what = "was read in part" if trouble.state == "partial" else "failed"
            logger.warning("Source %s %s: %s", source, what, trouble.reason)

    def _stored(self, notice: Notice, outcome: str, is_new_contest: bool) -> None:
        self.crawler.stats.inc_value(f"racecrawl/notices/{outcome}")
        self._note_contest(notice, is_new_contest)

    def read_further(self, notice: Notice, is_new_contest: bool) -> None:
        """For what a notice has gained since it was stored."""
        for each in self.new_contests:
            if each.title == notice.title and not each.deadline:
                each.deadline = notice.deadline
        self._note_contest(notice, is_new_contest)

    def _note_contest(self, notice: Notice, is_new_contest: bool) -> None:
        if is_new_contest:
            self.crawler.stats.inc_value("racecrawl/contests/new")
            logger.info("New contest: %s (deadline %s)", notice.title, notice.deadline or "unknown")
            self.new_contests.append(NewContest(notice.title or str(notice.url), notice.deadline, notice.category))
            if len(self.new_contests) > 2 * _SHOWN:
                self.new_contests = self.latest_contests()

    def _dropped(self, exception: BaseException, response: object) -> None:
        if isinstance(exception, BadNotice):
            self._lose(response, str(exception))

    def _raised(self, failure: Failure, response: object) -> None:
        if not isinstance(failure.value, CloseSpider | IgnoreRequest):
            error = f"{type(failure.value).__name__}: {str(failure.value)[:200]}"
            self._lose(response, Reason("result/raised", error=error))

    def _lose(self, response: object, why: str) -> None:
        if not self._has_lost_items:
            self._has_lost_items = True
            self.fail(Reason("run/lost", url=getattr(getattr(response, "request", None), "url", "start()"), why=why))

    def latest_contests(self) -> list[NewContest]:
        return sorted(self.new_contests, key=lambda each: each.deadline or date.min, reverse=True)[:_SHOWN]

    def _closed(self, reason: str) -> None:
        self._is_complete = reason in ("finished", "start_error")
        failed = [each for each in self.broken.items() if each[1].state != "partial"]
        if failed and not self.sources_ok:
            source, trouble = failed[0]
            self.fail(Reason("run/all failed", source=source, why=trouble.reason))
        if reason == "start_error":
            self.fail(Reason("run/start failed"))
        if reason == "shutdown":
            self.fail(INTERRUPTED)
        count = self.crawler.stats.get_value
        had_seeds = self.sources_ok or self.broken or self.left_hosts or count("racecrawl/frontier/elsewhere")
        if count("racecrawl/bad_seed_lines") and not had_seeds:
            self.fail(Reason("run/bad seeds"))


def outcome_of(crawler: Crawler) -> Outcome:
    outcome = crawler.get_extension(Outcome)
    assert outcome, "EXTENSIONS must keep racecrawl's Outcome"
    return outcome
