import argparse

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand, switch
from racecrawl.cli.terminal import print_json, printable
from racecrawl.items import InputError


class Command(PlainCommand):
    summary = "Say what happened to a URL, and which rule decided"
    usage = "[options] URL"
    options = (switch("--json", help="print JSON"),)

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.crawl.filtering import dropped_suffixes
        from racecrawl.operations.why import explain_url
        from racecrawl.scope.seeds import seed_url

        if len(args) != 1:
            raise UsageError("give one URL")
        try:
            url = seed_url(args[0].strip())
        except ValueError as error:
            raise InputError(f"No crawl fetches that: {error}.") from None
        lines = self.store.read(explain_url, url, dropped_suffixes(self.settings))
        if opts.json:
            print_json({"url": url, "findings": [{"topic": topic, "text": text} for topic, text in lines]})
        else:
            print(url, *(f"  {topic:<12} {printable(text)}" for topic, text in lines), sep="\n")
