import argparse
import asyncio
import logging
import os
import sys
from pathlib import Path

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from racecrawl.cli import complain
from racecrawl.items import InputError

logger = logging.getLogger(__name__)


class Command(crawl.Command):
    """Scrapy's `crawl`, with progress on a terminal, plain messages, and an exit code that tells the truth."""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--paused", action="store_true", help="fetch nothing until `racecrawl resume`")

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings
        if opts.paused:
            self.settings.set("RACECRAWL_START_PAUSED", True, priority="cmdline")
        wants_log = opts.loglevel or opts.logfile or opts.pdb
        if sys.stderr.isatty() and not wants_log:
            quiet = {"RACECRAWL_PROGRESS": True, "LOG_LEVEL": "WARNING", "LOG_FORMAT": "%(levelname)s: %(message)s"}
            self.settings.setdict(quiet, priority="project")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            raise UsageError("name one spider, such as: crawl race")
        for failure in self._crawl(args[0], opts.spargs):
            complain(failure)
            if self.settings and self.settings["LOG_FILE"]:  # all that Scrapyd keeps of a job
                logger.error(failure)
            self.exitcode = 1

    def _crawl(self, spider: str, arguments: dict[str, str]) -> list[str]:
        from racecrawl.extensions.outcome import INTERRUPTED, outcome_of

        process = self.crawler_process
        assert process
        if spider not in (known := process.spider_loader.list()):
            return [f"There is no spider named {spider!r}. There are: {', '.join(sorted(known))}"]
        if problems := list(filter(None, map(_feed_problem, process.settings.getdict("FEEDS")))):
            return problems
        crawler = self._create_crawler(spider)
        task = process.crawl(crawler, **arguments)
        process.start()
        if isinstance(task, asyncio.Task):
            if not task.done() or task.cancelled():
                return [INTERRUPTED]
            try:
                task.result()
            except InputError as error:
                return [str(error)]
        if process.bootstrap_failed:
            return ["The crawl could not start. The log says why."]
        lost_feed = any(name.startswith("feedexport/failed_count") for name in crawler.stats.get_stats())
        return outcome_of(crawler).failures + ["A feed could not be written. The log says why."] * lost_feed


def _feed_problem(uri: object) -> str | None:
    """Scrapy would open the file only at the first item, and carry on without it."""
    if "://" in str(uri) or "%(" in str(uri) or str(uri) == "stdout:":
        return None
    path = Path(str(uri))
    nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
    is_writable = nearest.is_dir() != (nearest == path) and os.access(nearest, os.W_OK)
    return None if is_writable else f"Cannot write the feed {path}."
