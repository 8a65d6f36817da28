import argparse
import json
from collections import Counter

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand, complain


class Command(PlainCommand):
    def short_desc(self) -> str:
        return "Show which sources work, and why the others do not"

    def syntax(self) -> str:
        return "[options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print a JSON list")
        parser.add_argument("--broken", action="store_true", help="only broken sources; exit with 1 if there are any")
        parser.add_argument("--spider", help="only this spider's sources")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.cli.terminal import local_time, print_table
        from racecrawl.operations.status import status_records

        if args:
            raise UsageError(f"unknown argument: {args[0]}")
        with self.database() as database:
            records = database.read(status_records, opts.spider)
        if not records:
            complain("There are no sources yet. Add one: racecrawl sources add URL")
        states = Counter(each["state"] for each in records)
        if opts.broken:
            records = [each for each in records if each["broken"]]
            self.exitcode = int(bool(records) or not states)  # none at all: cron may be in the wrong folder
        if opts.json:
            print(json.dumps(records, ensure_ascii=False, indent=2))
        elif records:
            rows = (
                [
                    each["id"],
                    each["state"],
                    "\n".join(filter(None, [each["name"], each["source"], each["reason"], each["advice"]])),
                    local_time(each["last_success"]),
                    local_time(each["last_new_notice"]),
                ]
                for each in records
            )
            print_table(["No.", "State", "Source and reason", "Last success", "Last new notice"], rows)
            print("Sources: " + ", ".join(f"{count} {state}" for state, count in states.items()))
