import argparse
from collections import Counter

from racecrawl.cli import NO_SOURCES, PlainCommand, complain, option, refuse_arguments, switch
from racecrawl.cli.terminal import print_json, print_table
from racecrawl.operations.times import local_time


class Command(PlainCommand):
    summary = "Show which sources work, and why the others do not"
    options = (
        switch("--json", help="print a JSON list"),
        switch("--broken", help="only broken sources; exit with 1 if there are any"),
        option("--spider", help="only this spider's sources"),
    )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.operations.status import status_records

        refuse_arguments(args)
        records = self.store.read(status_records, opts.spider)
        if not records:
            complain(NO_SOURCES)
        states = Counter(each["state"] for each in records)
        if opts.broken:
            records = [each for each in records if each["broken"]]
            self.exitcode = int(bool(records) or not states)  # none at all: cron may be in the wrong folder
        if opts.json:
            print_json(records)
        elif records:
            rows = (
                [
                    each["id"],
                    each["state"] + (", quiet" if each["quiet"] else ""),
                    "\n".join(
                        filter(None, [each["name"], each["source"], each["reason"] or each["quiet"], each["advice"]])
                    ),
                    local_time(each["last_success"]),
                    local_time(each["last_new_notice"]),
                ]
                for each in records
            )
            print_table(["No.", "State", "Source and reason", "Last success", "Last new notice"], rows)
            print("Sources: " + ", ".join(f"{count} {state}" for state, count in states.items()))
