"""What our commands share. It lies outside `commands`, where Scrapy takes every class for a command.

Scrapy imports all commands to run any one, so each imports its heavy libraries inside `execute`.
"""

import argparse
import io
import os
import sys
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand
from scrapy.settings import Settings

from racecrawl.items import InputError

if TYPE_CHECKING:
    from racecrawl.store.database import Database


def complain(problem: object) -> None:
    print(f"racecrawl: {problem}", file=sys.stderr)


def run_number(args: list[str]) -> int | None:
    if len(args) > 1 or (args and not (args[0].isdecimal() and len(args[0]) < 19)):
        raise InputError("Give at most one run, by its number. `racecrawl report --list` shows them.")
    return int(args[0]) if args else None


class PlainCommand(ScrapyCommand):
    """A command that runs no crawl, writes UTF-8, and reports the user's mistakes without a traceback."""

    requires_crawler_process = False
    default_settings = {"LOG_ENABLED": False}
    settings: Settings

    @abstractmethod
    def execute(self, args: list[str], opts: argparse.Namespace) -> None: ...

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        try:
            self.execute(args, opts)
            sys.stdout.flush()
        except BrokenPipeError:
            # The reader, such as `head`, has seen enough. Python must not try to flush again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (InputError, OSError) as error:
            complain(error)
            self.exitcode = 1

    @contextmanager
    def database(self) -> Iterator["Database"]:
        from racecrawl.store.database import Database

        with Database(self.settings["RACECRAWL_DATABASE_URL"]) as database:
            yield database
