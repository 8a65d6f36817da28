import argparse
import json
from datetime import date

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand


class Command(PlainCommand):
    def short_desc(self) -> str:
        return "Print the stored contests, or notices"

    def syntax(self) -> str:
        return "[options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--notices", action="store_true", help="every notice, instead of every contest")
        parser.add_argument("--format", type=str.lower, choices=["table", "jsonl"], default="table")
        parser.add_argument("-q", "--query", metavar="WORDS", help="only those with these words in the title")
        parser.add_argument("--category", type=str.lower, help="only this category")
        parser.add_argument("--open", action="store_true", help="only those whose deadline is today or later")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.catalog.export import contest_records, notice_records
        from racecrawl.store.contests import Filters
        from racecrawl.terminal import print_table

        if args:
            raise UsageError(f"unknown argument: {args[0]}")
        filters = Filters(opts.query, opts.category, date.today() if opts.open else None)
        with self.database() as database, database.reading() as connection:
            records = (notice_records if opts.notices else contest_records)(connection, filters)
            if opts.format == "jsonl":
                for record in records:
                    print(json.dumps(record, ensure_ascii=False))
            else:
                names = ["kind", "published"] if opts.notices else ["id", "status"]
                names += ["deadline", "category", "title", "url"]
                print_table([name.title() for name in names], ([each[name] for name in names] for each in records))
