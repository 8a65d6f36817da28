import argparse
from dataclasses import replace
from datetime import timedelta

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand
from racecrawl.cli.terminal import print_json
from racecrawl.items import to_record


class Command(PlainCommand):
    summary = "Print or send what is new, changed, waiting, closing soon and broken"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        period = parser.add_mutually_exclusive_group()
        period.add_argument("--since", metavar="DATE", help="default: since the last digest that was sent")
        period.add_argument("--days", metavar="N", type=int, help="the last N days")
        parser.add_argument("--lang", type=str.lower, choices=("zh", "en"), help="default: as saved at the desk, or zh")
        parser.add_argument("--json", action="store_true", help="print it as JSON")
        parser.add_argument("--send", action="store_true", help="send it to RACECRAWL_NOTIFY, or where the desk says")
        parser.add_argument("--to", metavar="URL", action="append", help="send it to this Apprise URL instead")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.exchange.digest import make_digest, notify, read_since
        from racecrawl.exchange.digest.text import DigestText
        from racecrawl.extract.dates.instants import now_in
        from racecrawl.store.sql import utc_now

        if args:
            raise UsageError("digest takes only options. An address follows --to.")
        if opts.json and (opts.send or opts.to):
            raise UsageError("--json prints the digest, so it does not go with --send or --to.")
        since = read_since(opts.days, opts.since)
        given = {"language": opts.lang, "digest_to": tuple(opts.to or ())}
        office = replace(self.office, **{name: value for name, value in given.items() if value})
        if opts.send or opts.to:
            self.report(notify.send_digests(self.store, office, since=since))
            return
        period = since or self.store.read(notify.last_sent), utc_now() + timedelta(seconds=1)
        digest = self.store.read(make_digest, *period, now_in(office.zone), office.url)
        if opts.json:
            print_json(to_record(digest))
        else:
            text = DigestText(digest, office.name or "racecrawl", office.language)
            print(text.title, text.body(), sep="\n\n")
