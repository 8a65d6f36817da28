import argparse
import json
import sys
from datetime import UTC, date, datetime, time, timedelta
from typing import TYPE_CHECKING

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand, complain
from racecrawl.items import InputError, to_record

if TYPE_CHECKING:
    from racecrawl.exchange.digest import Digest
    from racecrawl.exchange.digest.text import DigestText
    from racecrawl.store.database import Database

_MAX_DAYS = 36500


class Command(PlainCommand):
    def short_desc(self) -> str:
        return "Print or send what is new, changed, closing soon and broken"

    def syntax(self) -> str:
        return "[options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        period = parser.add_mutually_exclusive_group()
        period.add_argument("--since", metavar="DATE", help="default: since the last digest that was sent")
        period.add_argument("--days", metavar="N", type=int, help="the last N days")
        parser.add_argument("--lang", type=str.lower, choices=("zh", "en"), default="zh")
        parser.add_argument("--json", action="store_true", help="print it as JSON")
        parser.add_argument("--send", action="store_true", help="send it to the URLs in RACECRAWL_NOTIFY")
        parser.add_argument("--to", metavar="URL", action="append", help="send it to this Apprise URL instead")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.exchange.digest.notify import last_sent
        from racecrawl.store.sql import utc_now

        if args:
            raise UsageError("digest takes only options. An address follows --to.")
        if opts.json and (opts.send or opts.to):
            raise UsageError("--json prints the digest, so it does not go with --send or --to.")
        since = _since(opts)
        with self.database() as database:
            if opts.send or opts.to:
                self._send(database, since, opts)
                return
            digest = self._digest(database, since or database.read(last_sent), utc_now() + timedelta(seconds=1))
        if opts.json:
            print(json.dumps(to_record(digest), ensure_ascii=False, indent=2))
        else:
            text = self._text(digest, opts.lang)
            print(text.title, text.body(), sep="\n\n")

    def _send(self, database: "Database", since: datetime | None, opts: argparse.Namespace) -> None:
        from racecrawl.exchange.digest.notify import begin_sending, recipients, send_digest

        everyone = recipients(opts.to or [self.settings["RACECRAWL_NOTIFY"] or ""])
        until = database.write(begin_sending, everyone)

        def write(start: datetime) -> "DigestText":
            return self._text(self._digest(database, start, until), opts.lang)

        for recipient in everyone:
            try:
                send_digest(database, recipient, since, until, write)
                print(f"Sent to {recipient.label}.", file=sys.stderr)
            except InputError as error:
                complain(error)
                self.exitcode = 1

    def _digest(self, database: "Database", since: datetime, until: datetime) -> "Digest":
        from racecrawl.exchange.digest import make_digest

        return database.read(make_digest, since, until, date.today(), self.settings["RACECRAWL_SITE_URL"])

    def _text(self, digest: "Digest", lang: str) -> "DigestText":
        from racecrawl.exchange.digest.text import DigestText

        return DigestText(digest, self.settings["RACECRAWL_SITE_NAME"] or "racecrawl", lang)


def _since(opts: argparse.Namespace) -> datetime | None:
    """In UTC. A date is the user's own, so it begins at local midnight."""
    from racecrawl.exchange.cell_dates import read_option
    from racecrawl.store.sql import utc_now

    if opts.days is not None:
        if not 1 <= opts.days <= _MAX_DAYS:
            raise InputError(f"--days is a number from 1 to {_MAX_DAYS}.")
        return utc_now() - timedelta(days=opts.days)
    if opts.since is None:
        return None
    day, clock = read_option("--since", opts.since)
    moment = datetime.combine(day, time.fromisoformat(min(clock or "00:00", "23:59"))).astimezone(UTC)
    if moment > datetime.now(UTC):
        raise InputError("--since lies in the future.")
    return moment.replace(tzinfo=None)
