import argparse
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand
from racecrawl.items import InputError

if TYPE_CHECKING:
    from sqlalchemy import Connection


@dataclass
class Export:
    """What each format is given."""

    connection: "Connection"
    records: Iterator[dict[str, Any]]
    of_notices: bool
    output: Path | None

    @contextmanager
    def printing(self) -> Iterator[None]:
        """`print` goes to the output file, if there is one."""
        if self.output is None:
            yield
        else:
            with self.output.open("w", encoding="utf-8", errors="replace") as file, redirect_stdout(file):
                yield


def _table(export: Export) -> None:
    from racecrawl.terminal import print_table

    names = [
        *(["kind", "published"] if export.of_notices else ["id", "status"]),
        "deadline",
        "category",
        "title",
        "url",
    ]
    with export.printing():
        print_table([name.title() for name in names], ([each[name] for name in names] for each in export.records))


def _jsonl(export: Export) -> None:
    with export.printing():
        for record in export.records:
            print(json.dumps(record, ensure_ascii=False))


def _files(export: Export) -> None:
    from racecrawl.catalog.export import write_files

    if export.output is None:
        raise InputError("--format files writes a folder. Name it with --output DIR.")
    count = write_files(export.connection, export.records, export.output)
    print(f"Wrote {count} to {export.output / 'news'}, and their pictures beside it.", file=sys.stderr)


FORMATS: dict[str, Callable[[Export], None]] = {"table": _table, "jsonl": _jsonl, "files": _files}


class Command(PlainCommand):
    def short_desc(self) -> str:
        return "Print or save the stored contests, or notices"

    def syntax(self) -> str:
        return "[options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--notices", action="store_true", help="every notice, instead of every contest")
        parser.add_argument("--format", type=str.lower, choices=FORMATS, default="table")
        parser.add_argument("-o", "--output", metavar="PATH", help="the file to write, or the folder for `files`")
        parser.add_argument("-q", "--query", metavar="WORDS", help="only those with these words in the title")
        parser.add_argument("--category", type=str.lower, help="only this category")
        parser.add_argument("--open", action="store_true", help="only those whose deadline is today or later")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.catalog.export import contest_records, notice_records
        from racecrawl.store.browse import Filters

        if args:
            raise UsageError(f"unknown argument: {args[0]}")
        filters = Filters(date.today(), opts.query, opts.category, state="open" if opts.open else None)
        output = Path(opts.output).expanduser() if opts.output not in (None, "-") else None
        with self.database() as database, database.reading() as connection:
            records = (notice_records if opts.notices else contest_records)(connection, filters)
            FORMATS[opts.format](Export(connection, records, opts.notices, output))
