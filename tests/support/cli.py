"""Runs `racecrawl` as a user does: in a process and a folder of its own."""

import json
import subprocess

import pytest

from tests.support.processes import plain_environment, python

IMPATIENT = ["-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=False"]


class Racecrawl:
    def __init__(self, folder):
        self.folder = folder
        self.env = plain_environment()
        self._started = []

    def use_database(self, url):
        self.env["RACECRAWL_DATABASE_URL"] = url

    @property
    def database_url(self):
        return self.env.get("RACECRAWL_DATABASE_URL", f"sqlite:///{self.folder}/data/racecrawl.db")

    def start(self, *args, env=None, **options):
        """Takes Popen's options, and `fresh=True` for an interpreter that has imported nothing yet."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.folder, **options}
        self._started.append(python("-m", "racecrawl", *args, env=self.env | (env or {}), encoding="utf-8", **options))
        return self._started[-1]

    def __call__(self, *args, **options):
        process = self.start(*args, **options)
        stdout, stderr = process.communicate(timeout=240)
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    def ok(self, *args, **options):
        result = self(*args, **options)
        assert result.returncode == 0, result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def refused(self, *args, **options):
        """The message of a command that must fail without a traceback."""
        result = self(*args, **options)
        assert result.returncode != 0, result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        return result.stderr

    def crawl(self, seeds=None, *args, spider="race", **options):
        return self.ok("crawl", spider, *(["-a", f"seeds={seeds}"] if seeds else []), *IMPATIENT, *args, **options)

    def contests(self):
        return [json.loads(line) for line in self.ok("export", "--format", "jsonl").stdout.split("\n") if line]

    def notices(self):
        """By URL."""
        lines = self.ok("export", "--notices", "--format", "jsonl").stdout.split("\n")
        return {record["url"]: record for record in map(json.loads, filter(None, lines))}

    def stop_all(self):
        for process in self._started:
            if process.poll() is None:
                process.kill()
                process.wait()


@pytest.fixture
def racecrawl(tmp_path):
    runner = Racecrawl(tmp_path)
    yield runner
    runner.stop_all()
