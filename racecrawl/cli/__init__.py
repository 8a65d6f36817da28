"""What our commands share. It lies outside `commands`, where Scrapy takes every class for a command.

Scrapy imports all commands to run any one, so each imports its heavy libraries inside `execute`.
"""

import argparse
import io
import os
import sys
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from operator import methodcaller
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from racecrawl.cli.terminal import printable
from racecrawl.items import InputError
from racecrawl.settings import key_variable

if TYPE_CHECKING:
    from racecrawl.extract.lexicon import Lexicon
    from racecrawl.operations.office import Office
    from racecrawl.store.database import Database

# An entry of a command's `options`, with the arguments of argparse's `add_argument`.
option = partial(methodcaller, "add_argument")
switch = partial(option, action="store_true")
choice = partial(option, type=str.lower)

# Who did it, in the desk's activity. No user can have this name.
COMMAND_LINE = "(command line)"
NO_SOURCES = "There are no sources yet. Add one: racecrawl sources add URL"


def complain(problem: object) -> None:
    print(f"racecrawl: {printable(problem)}", file=sys.stderr)


def refuse_arguments(args: list[str], advice: str = "") -> None:
    if args:
        raise UsageError(f"unknown argument: {args[0]}{advice}")


def run_number(args: list[str]) -> int | None:
    if len(args) > 1 or (args and not (args[0].isdecimal() and len(args[0]) < 19)):
        raise InputError("Give at most one run, by its number. `racecrawl report --list` shows them.")
    return int(args[0]) if args else None


class ProjectCommand(ScrapyCommand):
    """A command that writes UTF-8, and reports the user's mistakes without a traceback."""

    summary = ""
    usage = "[options]"
    options: Sequence[Callable[[argparse.ArgumentParser], object]] = ()
    settings: Settings

    def short_desc(self) -> str:
        return self.summary

    def long_desc(self) -> str:
        """A usage of several lines explains the command itself."""
        return "" if "\n" in self.usage else self.short_desc()

    def syntax(self) -> str:
        return self.usage

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        for add_to in self.options:
            add_to(parser)

    @abstractmethod
    def execute(self, args: list[str], opts: argparse.Namespace) -> None: ...

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        with self.reporting(), ExitStack() as self._opened:
            if self.settings.get(key_variable):
                raise InputError(f"Give {key_variable} in the environment: others can read a command line.")
            self.execute(args, opts)
            sys.stdout.flush()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """A mistake ends the block and fails the command, which goes on with the rest."""
        try:
            yield
        except BrokenPipeError:
            # The reader, such as `head`, has seen enough. Python must not try to flush again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (InputError, OSError) as error:
            self.fail(error)

    def fail(self, *problems: object) -> None:
        for problem in problems:
            complain(problem)
            self.exitcode = 1

    def report(self, outcomes: list[tuple[bool, str]]) -> None:
        for is_well, said in outcomes:
            if is_well:
                print(said, file=sys.stderr)
            else:
                self.fail(said)

    def database(self) -> "Database":
        from racecrawl.catalog.series.upkeep import catch_up
        from racecrawl.store.database import Database

        return catch_up(Database(self.settings["RACECRAWL_DATABASE_URL"]))

    @cached_property
    def store(self) -> "Database":
        """The database, open from its first use to the command's end."""
        return self._opened.enter_context(self.database())

    @cached_property
    def office(self) -> "Office":
        from racecrawl.operations.office import read_office

        return self.store.read(read_office, self.settings)

    @cached_property
    def lexicon(self) -> "Lexicon":
        from racecrawl.extract.lexicon import lexicon_of

        return lexicon_of(self.settings)


class PlainCommand(ProjectCommand):
    """A command that runs no crawl."""

    requires_crawler_process = False
    default_settings = {"LOG_ENABLED": False}
