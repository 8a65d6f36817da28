import argparse

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand, switch
from racecrawl.cli.terminal import print_json, printable
from racecrawl.items import to_record


class Command(PlainCommand):
    summary = "Show a notice's revisions, and what each changed"
    usage = "[options] <url>"
    options = (switch("--json", help="a list of every version's record, with its changes"),)

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.operations.history import describe, history_of

        if len(args) != 1:
            raise UsageError("name one URL")
        history = self.store.read(history_of, args[0])
        if opts.json:
            print_json([{**to_record(version), "changes": to_record(changes)} for version, changes in history])
        else:
            latest, _ = history[-1]
            print(printable(latest.title), printable(latest.url), sep="\n")
            for version, changes in history:
                print("", *map(printable, describe(version, changes)), sep="\n")
