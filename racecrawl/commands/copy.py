import argparse
import sys

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand
from racecrawl.items import InputError


class Command(PlainCommand):
    summary = "Copy the whole database into an empty one, such as from SQLite to MySQL"
    usage = "TARGET_URL"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.store.copying import check_source, copy_database
        from racecrawl.store.database import Database

        if len(args) != 1 or not args[0].strip():
            raise UsageError("name one target, such as: copy mysql://USER:PASSWORD@HOST/racecrawl")
        check_source(self.store)
        try:
            target = Database(args[0])
        except InputError as error:
            raise InputError(str(error).replace("RACECRAWL_DATABASE_URL", "The target")) from None
        with target:
            try:
                copy_database(self.store, target, lambda name, rows: print(f"{name}: {rows}", file=sys.stderr))
            except KeyboardInterrupt:
                raise InputError("Interrupted. Run the same command again.") from None
        print(f"Copied {self.store.name} to {target.name}. To use the copy, set RACECRAWL_DATABASE_URL to it.")
