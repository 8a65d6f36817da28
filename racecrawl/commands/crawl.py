import argparse
import asyncio
import logging
import sys
from collections.abc import Iterator
from typing import Any

from scrapy import signals
from scrapy.commands import crawl
from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.exceptions import UsageError

from racecrawl.cli import ProjectCommand, switch
from racecrawl.crawl.running import feed_problem, load_spider, run_crawl, run_in_turn, warn_of_unused_feeds
from racecrawl.items import InputError

logger = logging.getLogger(__name__)


class Command(ProjectCommand, crawl.Command):
    """Scrapy's `crawl`, with progress on a terminal, plain messages, and an exit code that tells the truth."""

    summary = "Run a spider of the current project, by name"
    usage = "[options] <spider> | --all"
    options = (
        switch("--all", help="the daily run: each spider that has saved sources or start_urls, in turn"),
        switch("--paused", help="fetch nothing until `racecrawl resume`"),
    )
    _is_midway = False

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        if opts.paused:
            self.settings.set("RACECRAWL_START_PAUSED", True, priority="cmdline")
        wants_log = opts.loglevel or opts.logfile or opts.pdb
        if sys.stderr.isatty() and not wants_log:
            quiet = {"RACECRAWL_PROGRESS": True, "LOG_LEVEL": "WARNING", "LOG_FORMAT": "%(levelname)s: %(message)s"}
            self.settings.setdict(quiet, priority="project")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.extensions.outcome import INTERRUPTED

        if len(args) != (0 if opts.all else 1):
            raise UsageError("name one spider, such as: crawl race. Or pass --all, and name none")
        process = self.crawler_process
        assert process
        self.fail(*filter(None, map(feed_problem, self.settings.getdict("FEEDS"))))
        if self.exitcode:
            return
        if opts.all:
            run_in_turn(process, self._in_turn(process, self._daily(process, opts), opts.spargs))
            if self._is_midway:
                self.fail(INTERRUPTED)
        else:
            run_crawl(process, crawler := self._create(process, args[0]), opts.spargs, INTERRUPTED)
            self._report(crawler)

    def _daily(self, process: CrawlerProcessBase, opts: argparse.Namespace) -> list[str]:
        from racecrawl.operations.daily import daily_spiders, spider_classes

        if "seeds" in opts.spargs:
            raise UsageError("seeds= is for one spider, such as: crawl race -a seeds=URL", print_help=False)
        if any("%(name)s" not in str(uri) for uri in opts.overwrite_output or ()):
            raise UsageError("each spider would overwrite the feed: put %(name)s in its name", print_help=False)
        classes = spider_classes(process.spider_loader)
        if not self.settings.getbool("RACECRAWL_STORE"):
            return daily_spiders(None, classes)
        with self.database() as database:
            return database.read(daily_spiders, classes)

    def _in_turn(self, process: CrawlerProcessBase, names: list[str], arguments: dict[str, str]) -> Iterator[Any]:
        """One spider's failure does not keep the others from running, but Ctrl-C and Stop do."""
        from racecrawl.extensions.outcome import INTERRUPTED, outcome_of

        for name in names:
            self._is_midway = True
            try:
                yield (task := process.crawl(crawler := self._create(process, name), **arguments))
                assert isinstance(task, asyncio.Task)
                if task.cancelled():
                    return
                task.result()
                self._report(crawler)
                if INTERRUPTED in outcome_of(crawler).failures:
                    break
            except InputError as error:
                self.fail(error)
            except Exception as error:
                logger.exception("The spider %s could not run", name)
                self.fail(f"The spider {name} could not run: {error!r}")
        self._is_midway = False

    def _create(self, process: CrawlerProcessBase, name: str) -> Crawler:
        crawler = process.create_crawler(load_spider(process.spider_loader, name))
        crawler.signals.connect(warn_of_unused_feeds, signals.engine_started)
        return crawler

    def _report(self, crawler: Crawler) -> None:
        from racecrawl.extensions.outcome import outcome_of

        self.fail(*outcome_of(crawler).failures)
        if any(name.startswith("feedexport/failed_count") for name in crawler.stats.get_stats()):
            self.fail("A feed could not be written. The log says why.")

    def fail(self, *problems: object) -> None:
        super().fail(*problems)
        if self.settings["LOG_FILE"]:  # all that Scrapyd keeps of a job
            for problem in problems:
                logger.error(problem)
