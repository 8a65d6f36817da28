import argparse
import json

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand
from racecrawl.cli.terminal import printable
from racecrawl.items import InputError


class Command(PlainCommand):
    def short_desc(self) -> str:
        return "Say what happened to a URL, and which rule decided"

    def syntax(self) -> str:
        return "[options] URL"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print JSON")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.crawl.skips import dropped_suffixes
        from racecrawl.operations.why import explain_url
        from racecrawl.scope.seeds import seed_url

        if len(args) != 1:
            raise UsageError("give one URL")
        try:
            url = seed_url(args[0].strip())
        except ValueError as error:
            raise InputError(f"No crawl fetches that: {error}.") from None
        with self.database() as database:
            lines = database.read(explain_url, url, dropped_suffixes(self.settings))
        if opts.json:
            findings = [{"topic": topic, "text": text} for topic, text in lines]
            print(json.dumps({"url": url, "findings": findings}, ensure_ascii=False, indent=2))
        else:
            print(url, *(f"  {topic:<12} {printable(text)}" for topic, text in lines), sep="\n")
