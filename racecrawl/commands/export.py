import argparse
import codecs
import sys
from collections.abc import Iterator
from contextlib import nullcontext, redirect_stdout
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from racecrawl.cli import PlainCommand, choice, complain, option, refuse_arguments, switch
from racecrawl.cli.terminal import print_records
from racecrawl.items import InputError

if TYPE_CHECKING:
    from racecrawl.extract.lexicon import Lexicon
    from racecrawl.store.browse import Filters

_FORMATS = ("table", "csv", "xlsx", "ics", "json", "jsonl", "files")
_SUFFIXES = {"txt": "table", "ndjson": "jsonl", "jl": "jsonl", "ical": "ics"}


class Command(PlainCommand):
    summary = "Print or save the stored contests, or notices"
    options = (
        switch("--notices", help="every notice, instead of every contest"),
        choice("--format", choices=_FORMATS, help="default: by the output's suffix, or else a table"),
        option("-o", "--output", metavar="PATH", help="the file to write, or the folder for `files`"),
        choice("--lang", choices=("zh", "en"), default="zh", help="of headings and labels"),
        option("-q", "--query", metavar="WORDS", help="only those with all of these words"),
        option("--category", help="only this category, by its key or its label"),
        option("--level", help="only this level, by its key or its label"),
        option("--series", help="only this series, by its name, a short name or its id"),
        option("--grade", help="only this grade of the office's, such as A类"),
        choice("--state", choices=("open", "closing", "closed"), help="closing is within 7 days"),
        option("--open", dest="state", action="store_const", const="open", help="the same as --state open"),
        option("--from", dest="due_from", metavar="DATE", help="only those whose deadline is this day or later"),
        option("--until", dest="due_until", metavar="DATE", help="only those whose deadline is this day or earlier"),
        choice("--status", choices=("new", "published", "rejected"), action="append", help="may repeat"),
    )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.catalog.searchable import with_search
        from racecrawl.exchange import export
        from racecrawl.extract.dates.instants import now_in

        refuse_arguments(args, ". A file's name follows -o.")
        filters = _filters(opts, self.lexicon, now_in(self.office.zone))
        if opts.series or opts.grade:
            filters = self._of_series(filters, opts)
        output = Path(opts.output).expanduser() if opts.output not in (None, "-") else None
        name = opts.format or _format_of(output)
        read = export.notice_records if opts.notices else export.contest_records
        filters = self.store.read(with_search, filters, self.lexicon)
        with self.store.engine.connect() as connection:
            records = self._plainly(read(connection, filters))
            if name != "files":
                with export.writing(output) if output else nullcontext(sys.stdout.buffer) as file:
                    self._write(name, records, file, opts)
            elif output:
                count = export.write_files(connection, records, output)
                print(f"Wrote {count} to {output / 'news'}, and their pictures beside it.", file=sys.stderr)
            else:
                raise InputError("--format files writes a folder. Name it with --output DIR.")

    def _of_series(self, filters: "Filters", opts: argparse.Namespace) -> "Filters":
        from racecrawl.catalog.series.known import find_grade, find_series

        if opts.notices:
            raise InputError("--series and --grade are a contest's, so they do not go with --notices.")
        series_id = self.store.read(find_series, opts.series).id if opts.series else None
        return replace(filters, series_id=series_id, grade=opts.grade and self.store.read(find_grade, opts.grade))

    def _plainly(self, records: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        """Around the reading alone, or a closed pipe would be blamed on the database."""
        with self.store.plain_errors("read"):
            yield from records

    def _write(self, name: str, records: Iterator[dict[str, Any]], file: BinaryIO, opts: argparse.Namespace) -> None:
        from racecrawl.exchange.export import calendar_parts, json_parts
        from racecrawl.exchange.export_sheet import ExportSheet

        text: Any = codecs.getwriter("utf-8")(file, "replace")
        sheet = ExportSheet(records, self.lexicon, opts.lang, of_notices=opts.notices)
        match name:
            case "table":
                first = ["kind", "published"] if opts.notices else ["id", "status"]
                with redirect_stdout(text):
                    print_records([*first, "deadline", "category", "title", "url"], records)
            case "json" | "jsonl":
                for part in json_parts(records, as_lines=name == "jsonl"):
                    text.write(part)
            case "ics":
                office = self.office
                file.writelines(calendar_parts(records, office.name or "racecrawl", office.url, opts.lang, office.zone))
            case "csv":
                sheet.write_csv(text)
            case "xlsx" if file.isatty():
                raise InputError("A workbook cannot be shown on a terminal. Name a file: -o contests.xlsx")
            case "xlsx":
                sheet.write_xlsx(file)
        if sheet.cut:
            complain(f"Cells cut to the length that Excel holds: {sheet.cut}. --format json keeps them whole.")


def _format_of(output: Path | None) -> str:
    suffix = output.suffix.lower().removeprefix(".") if output else ""
    name = _SUFFIXES.get(suffix, suffix) or "table"
    if name not in _FORMATS:
        raise InputError(f"No format goes by .{suffix}. Name a .csv, .xlsx, .ics or .json file, or give --format.")
    return name


def _filters(opts: argparse.Namespace, lexicon: "Lexicon", now: datetime) -> "Filters":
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
    return Filters.at(now, opts.query, **chosen, state=opts.state, due_from=first, due_until=last, statuses=statuses)
