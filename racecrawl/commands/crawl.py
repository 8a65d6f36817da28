import argparse
import logging
import sys

from scrapy import signals
from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from racecrawl.cli import ProjectCommand, switch
from racecrawl.crawl.running import feed_problem, load_spider, run_crawl, warn_of_unused_feeds

logger = logging.getLogger(__name__)


class Command(ProjectCommand, crawl.Command):
    """Scrapy's `crawl`, with progress on a terminal, plain messages, and an exit code that tells the truth."""

    summary = "Run a spider of the current project, by name"
    usage = "[options] <spider>"
    options = (switch("--paused", help="fetch nothing until `racecrawl resume`"),)

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        if opts.paused:
            self.settings.set("RACECRAWL_START_PAUSED", True, priority="cmdline")
        wants_log = opts.loglevel or opts.logfile or opts.pdb
        if sys.stderr.isatty() and not wants_log:
            quiet = {"RACECRAWL_PROGRESS": True, "LOG_LEVEL": "WARNING", "LOG_FORMAT": "%(levelname)s: %(message)s"}
            self.settings.setdict(quiet, priority="project")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.extensions.outcome import INTERRUPTED, outcome_of

        if len(args) != 1:
            raise UsageError("name one spider, such as: crawl race")
        process = self.crawler_process
        assert process
        spider = load_spider(process.spider_loader, args[0])
        self.fail(*filter(None, map(feed_problem, self.settings.getdict("FEEDS"))))
        if self.exitcode:
            return
        crawler = process.create_crawler(spider)
        crawler.signals.connect(warn_of_unused_feeds, signals.engine_started)
        run_crawl(process, crawler, opts.spargs, INTERRUPTED)
        self.fail(*outcome_of(crawler).failures)
        if any(name.startswith("feedexport/failed_count") for name in crawler.stats.get_stats()):
            self.fail("A feed could not be written. The log says why.")

    def fail(self, *problems: object) -> None:
        super().fail(*problems)
        if self.settings["LOG_FILE"]:  # all that Scrapyd keeps of a job
            for problem in problems:
                logger.error(problem)
