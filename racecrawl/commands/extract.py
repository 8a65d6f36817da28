import argparse
import json
from pathlib import Path

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand, complain
from racecrawl.items import InputError, Notice, to_record


class Command(PlainCommand):
    def short_desc(self) -> str:
        return "Read saved pages or texts, and print one JSON record for each"

    def syntax(self) -> str:
        return "[options] <page, text or .jsonl file>..."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--explain", action="store_true", help="show a person every date found, and why one won")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.exchange.notice_files import read_input
        from racecrawl.extract import complete
        from racecrawl.extract.explain import explain
        from racecrawl.extract.lexicon import load_lexicon

        if not args:
            raise UsageError("name at least one file")
        lexicon = load_lexicon(self.settings["RACECRAWL_WORDS_DIR"])
        for name in args:
            for notice in read_input(Path(name)):
                if isinstance(notice, InputError):
                    complain(notice)
                    self.exitcode = 1
                    if not opts.explain:  # an empty record keeps the output in step with the input
                        print(json.dumps(to_record(Notice())))
                    continue
                facts = complete(notice, lexicon)
                print(explain(notice, facts) if opts.explain else json.dumps(to_record(notice), ensure_ascii=False))
