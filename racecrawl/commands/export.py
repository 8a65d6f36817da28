import argparse
import json
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from datetime import date
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TextIO

from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from racecrawl.cli import PlainCommand, complain
from racecrawl.items import InputError

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from racecrawl.exchange.export_sheet import ExportSheet
    from racecrawl.extract.lexicon import Lexicon
    from racecrawl.store.browse import Filters
    from racecrawl.store.database import Database


@dataclass
class Export:
    """What each format is given."""

    connection: "Connection"
    records: Iterator[dict[str, Any]]
    of_notices: bool
    output: Path | None
    lang: str
    lexicon: "Lexicon"
    settings: Settings

    @contextmanager
    def writing(self) -> Iterator[BinaryIO]:
        """The output file is replaced only once the new one is whole."""
        if self.output is None:
            yield sys.stdout.buffer
            return
        try:
            if self.output.exists() and not self.output.is_file():  # such as a pipe
                with self.output.open("wb") as file:
                    yield file
            else:
                yield from _replacing(self.output.resolve())
        except OSError as error:
            hint = " Is it open in a spreadsheet?" if isinstance(error, PermissionError) else ""
            raise InputError(f"Cannot write {self.output}: {error.strerror or error}.{hint}") from None

    @contextmanager
    def printing(self) -> Iterator[TextIO]:
        """`print` goes to the output too."""
        with self.writing() as file:
            text = TextIOWrapper(file, "utf-8", "replace", newline="", write_through=True)
            try:
                with redirect_stdout(text):
                    yield text
            finally:
                text.detach()

    @contextmanager
    def sheet(self) -> Iterator["ExportSheet"]:
        from racecrawl.exchange.export_sheet import ExportSheet

        yield (sheet := ExportSheet(self.records, self.lexicon, self.lang, of_notices=self.of_notices))
        if sheet.cut:
            complain(f"Cells cut to the length that Excel holds: {sheet.cut}. --format json keeps them whole.")


def _replacing(path: Path) -> Iterator[BinaryIO]:
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _table(export: Export) -> None:
    from racecrawl.cli.terminal import print_table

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


def _json(export: Export) -> None:
    with export.printing() as file:
        file.write("[")
        for number, record in enumerate(export.records):
            file.write(f"{',' if number else ''}\n{json.dumps(record, ensure_ascii=False)}")
        file.write("\n]\n")


def _csv(export: Export) -> None:
    with export.sheet() as sheet, export.printing() as file:
        sheet.write_csv(file)


def _xlsx(export: Export) -> None:
    with export.sheet() as sheet, export.writing() as file:
        if file.isatty():
            raise InputError("A workbook cannot be shown on a terminal. Name a file: -o contests.xlsx")
        sheet.write_xlsx(file)


def _ics(export: Export) -> None:
    from racecrawl.exchange.export import calendar_parts

    name, site_url = export.settings["RACECRAWL_SITE_NAME"] or "racecrawl", export.settings["RACECRAWL_SITE_URL"]
    with export.writing() as file:
        file.writelines(calendar_parts(export.records, name, site_url, export.lang))


def _files(export: Export) -> None:
    from racecrawl.exchange.export import write_files

    if export.output is None:
        raise InputError("--format files writes a folder. Name it with --output DIR.")
    count = write_files(export.connection, export.records, export.output)
    print(f"Wrote {count} to {export.output / 'news'}, and their pictures beside it.", file=sys.stderr)


FORMATS: dict[str, Callable[[Export], None]] = {
    "table": _table,
    "csv": _csv,
    "xlsx": _xlsx,
    "ics": _ics,
    "json": _json,
    "jsonl": _jsonl,
    "files": _files,
}
_SUFFIXES = {"txt": "table", "ndjson": "jsonl", "jl": "jsonl", "ical": "ics"}


class Command(PlainCommand):
    def short_desc(self) -> str:
        return "Print or save the stored contests, or notices"

    def syntax(self) -> str:
        return "[options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--notices", action="store_true", help="every notice, instead of every contest")
        add("--format", type=str.lower, choices=FORMATS, help="default: by the output's suffix, or else a table")
        add("-o", "--output", metavar="PATH", help="the file to write, or the folder for `files`")
        add("--lang", type=str.lower, choices=("zh", "en"), default="zh", help="of headings and labels")
        add("-q", "--query", metavar="WORDS", help="only those with all of these words")
        add("--category", help="only this category, by its key or its label")
        add("--level", help="only this level, by its key or its label")
        add("--state", type=str.lower, choices=("open", "closing", "closed"), help="closing is within 7 days")
        add("--open", dest="state", action="store_const", const="open", help="the same as --state open")
        add("--from", dest="due_from", metavar="DATE", help="only those whose deadline is this day or later")
        add("--until", dest="due_until", metavar="DATE", help="only those whose deadline is this day or earlier")
        add("--status", type=str.lower, choices=("new", "published", "rejected"), action="append", help="may repeat")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.exchange.export import contest_records, notice_records
        from racecrawl.extract.lexicon import load_lexicon

        if args:
            raise UsageError(f"unknown argument: {args[0]}. A file's name follows -o.")
        lexicon = load_lexicon(self.settings["RACECRAWL_WORDS_DIR"])
        filters = _filters(opts, lexicon)
        output = Path(opts.output).expanduser() if opts.output not in (None, "-") else None
        write = FORMATS[opts.format or _format_of(output)]
        with self.database() as database, database.engine.connect() as connection:
            records = (notice_records if opts.notices else contest_records)(connection, filters)
            write(
                Export(connection, _plainly(database, records), opts.notices, output, opts.lang, lexicon, self.settings)
            )


def _plainly(database: "Database", records: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Around the reading alone, or a closed pipe would be blamed on the database."""
    with database.plain_errors("read"):
        yield from records


def _format_of(output: Path | None) -> str:
    suffix = output.suffix.lower().removeprefix(".") if output else ""
    name = _SUFFIXES.get(suffix, suffix) or "table"
    if name not in FORMATS:
        raise InputError(f"No format goes by .{suffix}. Name a .csv, .xlsx, .ics or .json file, or give --format.")
    return name


def _filters(opts: argparse.Namespace, lexicon: "Lexicon") -> "Filters":
    from racecrawl.catalog.editing.fields import LEVEL_LABELS, FieldError, clean_fields
    from racecrawl.exchange.cell_dates import read_option
    from racecrawl.extract.facts.category import category_labels
    from racecrawl.store.browse import LIVE, Filters

    if opts.status and opts.notices:
        raise InputError("--status is a contest's, so it does not go with --notices.")
    try:
        chosen = clean_fields({"category": opts.category or "", "level": opts.level or ""}, lexicon)
    except FieldError as error:
        labels = LEVEL_LABELS if error.name == "level" else category_labels(lexicon)
        choices = ", ".join(f"{key} ({zh})" for key, (zh, _) in labels.items())
        raise InputError(f"--{error.name} is one of {choices}.") from None
    first = read_option("--from", opts.due_from)[0] if opts.due_from else None
    last = read_option("--until", opts.due_until)[0] if opts.due_until else None
    if first and last and last < first:
        raise InputError("--until lies before --from.")
    statuses = tuple(opts.status or LIVE)
    return Filters(
        date.today(), opts.query, **chosen, state=opts.state, due_from=first, due_until=last, statuses=statuses
    )
