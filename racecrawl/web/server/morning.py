"""What the server's timer does: it crawls, sends the digest and makes a backup, and sends the round-up."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from flask import Flask

from racecrawl.exchange.digest.notify import send_digests
from racecrawl.exchange.roundup.notify import send_roundup
from racecrawl.operations.daily import own_sources
from racecrawl.operations.office import Office
from racecrawl.operations.runs import run_records
from racecrawl.operations.timer.routines import REACHED_NOBODY
from racecrawl.operations.timer.runner import Outcome, Timer
from racecrawl.reasons import Reason
from racecrawl.store.backups import backups_of
from racecrawl.store.sources import active_spiders
from racecrawl.store.values import get_value
from racecrawl.web.context import Site
from racecrawl.web.desk import runs
from racecrawl.web.desk.jobs import Job, Jobs

Spiders = Callable[[], Mapping[str, type]]  # loads their classes, by name

_RUNS_READ = 100


def timer_of(app: Flask, spiders: Spiders = dict) -> Timer:
    site: Site = app.extensions["racecrawl"]
    steps = _Steps(site, app.extensions["crawls"], spiders)
    work = {"crawl": steps.crawl, "digest": steps.digest, "backup": steps.backup, "roundup": steps.roundup}
    return Timer(site.database, site.given, work, lambda: site.clock("UTC"))


@dataclass
class _Steps:
    site: Site
    crawls: Jobs
    spiders: Spiders

    def crawl(self, _office: Office) -> Outcome:
        """As the desk's own crawl of all sources, so that the desk shows it, and the two never run side by side."""
        database = self.site.database
        if not (database.read(active_spiders) or any(map(own_sources, self.spiders().values()))):
            return "skipped", [Reason("timer/no sources")]  # and not the sample site
        arguments = _dispatch if self.site.environment.get("RACECRAWL_NODES") else partial(runs.crawl_arguments, [])
        job = self.crawls.run(runs.Crawl(), arguments)
        if job.was_stopped:
            return "stopped", []
        return (
            ("failed", runs.failures_of(job, database.read(run_records, _RUNS_READ))) if job.problem else ("done", [])
        )

    def digest(self, office: Office) -> Outcome:
        if not office.digest_to:
            return "skipped", [Reason("timer/nobody")]
        time.sleep(1)  # a digest leaves the current second to the next, and the crawl has only just ended
        return _of_sending(send_digests(self.site.database, office, zone=self.site.clock(office.zone).tzinfo))

    def roundup(self, office: Office) -> Outcome:
        database = self.site.database
        before = database.read(get_value, "roundup")  # when any mailbox or chat was last told
        state, reasons = _of_sending(send_roundup(database, office, self.site.lexicon))
        is_unsent = state == "failed" and database.read(get_value, "roundup") == before
        return state, [*reasons, REACHED_NOBODY] if is_unsent else reasons

    def backup(self, office: Office) -> Outcome:
        if not (backups := backups_of(self.site.database, self.site.environment)):
            return "skipped", [Reason("timer/no backups")]
        backups.make(self.site.clock(office.zone).date())
        return "done", []


def _dispatch(_job: Job, _folder: Path) -> list[str]:
    return ["dispatch", "--all"]  # the nodes stay in the environment, since their addresses hold passwords


def _of_sending(outcomes: list[tuple[bool, str]]) -> Outcome:
    failures = [said for is_well, said in outcomes if not is_well]
    return ("failed", failures) if failures else ("done", [said for _, said in outcomes])
