"""Previews and crawls. Each is a `racecrawl` process of its own, since the site never imports Scrapy."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast
from uuid import uuid4

from flask import current_app

from racecrawl.items import InputError
from racecrawl.reasons import Reason

_KEPT = 50
_LOG_BYTES = 4000
_GRACE_SECONDS = 30


@dataclass
class Job:
    subject: Any  # what the page that started it wants to remember
    id: str = field(default_factory=lambda: uuid4().hex)
    process: subprocess.Popen[bytes] | None = None
    is_done: bool = False
    was_stopped: bool = False
    output: str = ""
    problem: str | None = None  # why it failed


class Jobs:
    """At most `most` at a time, each for at most `seconds`. The last few that have ended are remembered."""

    def __init__(self, environment: Mapping[str, str], most: int, seconds: float) -> None:
        self._environment, self._most, self._seconds = environment, most, seconds
        self._lock = threading.Condition()  # told when a job ends
        self._jobs: list[Job] = []

    def all(self) -> list[Job]:
        return list(self._jobs)

    def find(self, job_id: str | None) -> Job | None:
        return next((job for job in self._jobs if job.id == job_id), None)

    def start(self, subject: Any, arguments: Callable[[Job, Path], list[str]]) -> Job:
        """`arguments` is given a folder that lasts as long as the job. One that runs already is not started twice."""
        with self._lock:
            running = [job for job in self._jobs if not job.is_done]
            if same := next((job for job in running if job.subject == subject), None):
                return same
            if len(running) >= self._most:
                raise InputError(Reason("job/too many", count=self._most))
            # Windows cannot delete the log while a killed crawl's worker still has it open.
            job, scratch = Job(subject), TemporaryDirectory(prefix="racecrawl-", ignore_cleanup_errors=True)
            try:
                self._spawn(job, arguments(job, Path(scratch.name)), Path(scratch.name))
            except (OSError, ValueError) as error:
                scratch.cleanup()
                raise InputError(Reason("job/not started", error=error)) from None
            threading.Thread(target=self._watch, args=(job, scratch), daemon=True).start()
            self._jobs = [*[each for each in self._jobs if each not in running][-_KEPT:], *running, job]
            return job

    def run(self, subject: Any, arguments: Callable[[Job, Path], list[str]]) -> Job:
        """Waits for room, starts it, and waits for its end."""
        with self._lock:
            self._lock.wait_for(
                lambda: sum(not (job.is_done or job.subject == subject) for job in self._jobs) < self._most
            )
            job = self.start(subject, arguments)
            self._lock.wait_for(lambda: job.is_done)
        return job

    def _spawn(self, job: Job, arguments: list[str], folder: Path) -> None:
        # Files and not pipes, so that a crawl outlives the server.
        with (folder / "output").open("wb") as output, (folder / "log").open("wb") as log:
            job.process = subprocess.Popen(
                [sys.executable, "-m", "racecrawl", *arguments],
                env={**os.environ, **self._environment, "PYTHONIOENCODING": "utf-8"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=log,
            )

    def _watch(self, job: Job, scratch: TemporaryDirectory[str]) -> None:
        assert job.process
        try:
            with scratch as folder:
                if not _ends_within(job.process, self._seconds):
                    job.problem = Reason("job/overdue", seconds=f"{self._seconds:g}")
                    job.process.terminate()
                    if not _ends_within(job.process, _GRACE_SECONDS):
                        job.process.kill()
                if (code := job.process.wait()) and not job.problem:
                    job.problem = _last_words(Path(folder, "log")) or Reason("job/exit code", status=code)
                job.output = Path(folder, "output").read_text("utf-8", "replace")
        finally:
            with self._lock:
                job.is_done = True
                self._lock.notify_all()


def jobs_of(kind: str) -> Jobs:
    return cast(Jobs, current_app.extensions[kind])


def _ends_within(process: subprocess.Popen[bytes], seconds: float) -> bool:
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        return False
    return True


def _last_words(log: Path) -> str:
    """Its own complaints, or else the log's last line, which after a crash names the exception."""
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _LOG_BYTES))
        lines = file.read().decode(errors="replace").strip().splitlines()
    complaints = [line.removeprefix("racecrawl: ") for line in lines if line.startswith("racecrawl: ")]
    return "\n".join(complaints or lines[-1:])
