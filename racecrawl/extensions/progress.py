"""On a terminal: one live line while the crawl runs, then a summary and the new contests."""

import sys
import time

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.log import get_scrapy_root_handler

from racecrawl.cli.terminal import plain_table
from racecrawl.crawl.component import Component
from racecrawl.extensions.heartbeat import progress_of
from racecrawl.extensions.outcome import outcome_of


class Progress(Component):
    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("RACECRAWL_PROGRESS"):
            raise NotConfigured
        super().__init__(crawler)
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._spinner = Spinner("dots")
        self._started = time.monotonic()
        self._live: Live | None = None
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._finish, signals.engine_stopped)

    def _counts(self) -> str:
        counts = progress_of(self.crawler)
        return (
            f"{counts['fetched']} fetched in {time.monotonic() - self._started:.0f} s"
            f" · notices: {counts['new']} new, {counts['changed']} changed · new contests: {counts['contests']}"
        )

    def _line(self) -> Spinner:
        waiting = progress_of(self.crawler)["waiting"]
        self._spinner.update(text=Text(f"{self._counts()} · {waiting} waiting"))
        return self._spinner

    def _start(self) -> None:
        # Not earlier: it draws its line at once, which needs the other extensions.
        self._live = Live(console=self._console, get_renderable=self._line, transient=True, redirect_stdout=False)
        self._live.start()
        self._redirect_log()

    def _redirect_log(self) -> None:
        """Rich replaces sys.stderr while the line is live, to print above it."""
        handler = get_scrapy_root_handler()
        if handler and not self.crawler.settings["LOG_FILE"] and hasattr(handler, "setStream"):
            handler.setStream(sys.stderr)

    def _finish(self) -> None:
        if self._live:
            self._live.stop()
        self._redirect_log()
        outcome = outcome_of(self.crawler)
        self._console.print(self._counts(), style="bold")
        self._console.print(f"Sources: {outcome.sources_ok} answered, {len(outcome.broken)} failed")
        if contests := outcome.latest_contests():
            rows = [(each.deadline, each.category, each.title) for each in contests]
            self._console.print(plain_table(["Deadline", "Category", "New contest"], rows))
            if (more := progress_of(self.crawler)["contests"] - len(contests)) > 0:
                self._console.print(f"… and {more} more. `racecrawl export` lists them all.")
        for advice in outcome.advice:
            self._console.print(advice, style="yellow", soft_wrap=True)
