"""The dispatcher's progress: a live table on a terminal, and otherwise a line for each change."""

import sys
import time
from contextlib import ExitStack

from rich.console import Console
from rich.live import Live

from racecrawl.cli.terminal import plain_table
from racecrawl.cluster.dispatcher import Job

_COUNTS = ("fetched", "waiting", "new", "changed")
_REPEAT_SECONDS = 30


class Display(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        live = Live(console=Console(stderr=True), auto_refresh=False)
        self._live = self.enter_context(live) if sys.stderr.isatty() else None
        self._told: dict[str, tuple[str, float]] = {}

    def show(self, jobs: list[Job]) -> None:
        if self._live:
            rows = ([_name(job), job.node.url, job.state, *map(job.progress.get, _COUNTS)] for job in jobs)
            self._live.update(plain_table(["Shard", "Node", "State", *map(str.title, _COUNTS)], rows), refresh=True)
            return
        for job in jobs:
            state, when = self._told.get(job.id, ("", 0))
            if state != job.state or (not job.is_over and time.monotonic() - when > _REPEAT_SECONDS):
                self._told[job.id] = job.state, time.monotonic()
                counts = "".join(f", {job.progress[name]} {name}" for name in _COUNTS if name in job.progress)
                print(f"Shard {_name(job)} on {job.node.url}: {job.state}{counts}", file=sys.stderr)


def _name(job: Job) -> str:
    return f"{job.shard} (leftovers)" if job.only_leftovers else str(job.shard)


def totals(jobs: list[Job]) -> str:
    def total(name: str) -> int:
        return sum(job.progress.get(name, 0) for job in jobs)

    broken = sum(job.summary.get("broken_count", 0) for job in jobs if job.state != "lost")
    return (
        f"{total('fetched')} fetched · notices: {total('new')} new, {total('changed')} changed"
        f" · new contests: {total('contests')} · failed sources: {broken}"
    )
