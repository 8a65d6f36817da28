import argparse
from dataclasses import replace
from datetime import timedelta

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand, choice, option, refuse_arguments, switch


class Command(PlainCommand):
    summary = "Print or send the students' round-up of new and closing contests"
    options = (
        choice("--by", choices=("category", "grade", "level"), help="default: as saved at the desk, or category"),
        choice("--format", choices=("text", "html"), default="text", help="html has inline styles, for an article"),
        choice("--lang", choices=("zh", "en"), help="default: as saved at the desk, or zh"),
        option("--days", metavar="N", type=int, help="new is what was published in the last N days; default 7"),
        switch("--send", help="send it to the round-up's addresses, with what is new since their last"),
        option("--to", metavar="URL", action="append", help="send it to this Apprise URL instead"),
    )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.exchange.digest import read_since
        from racecrawl.exchange.roundup import NEW_FOR, make_roundup
        from racecrawl.exchange.roundup.text import RoundupText
        from racecrawl.extract.dates.instants import now_in
        from racecrawl.store.sql import utc_now

        refuse_arguments(args, ". An address follows --to.")
        is_sending = opts.send or opts.to
        if is_sending and opts.format == "html":
            raise UsageError("--format is for printing. A mailbox is sent HTML, and a chat text.")
        since = read_since(opts.days, None)
        given = {"language": opts.lang, "roundup_by": opts.by, "roundup_to": tuple(opts.to or ())}
        office = replace(self.office, **{name: value for name, value in given.items() if value})
        if is_sending:
            from racecrawl.exchange.roundup.notify import send_roundup

            self.report(send_roundup(self.store, office, self.lexicon, since=since))
            return
        period = since or utc_now() - NEW_FOR, utc_now() + timedelta(seconds=1)
        roundup = self.store.read(make_roundup, *period, now_in(office.zone), self.lexicon, office.roundup_by)
        text = RoundupText(roundup, office.name, office.url, office.language)
        print(f'<meta charset="utf-8">\n{text.html()}' if opts.format == "html" else text.text())
