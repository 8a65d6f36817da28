import argparse
import json
from pathlib import Path

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand, switch
from racecrawl.items import InputError, Notice, to_record


class Command(PlainCommand):
    summary = "Read saved pages or texts, and print one JSON record for each"
    usage = "[options] <page, text or .jsonl file>..."
    options = (switch("--explain", help="show a person every date found, and why one won"),)

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.exchange.notice_files import read_input
        from racecrawl.extract import complete
        from racecrawl.extract.explain import explain

        if not args:
            raise UsageError("name at least one file")
        lexicon = self.lexicon
        for name in args:
            for notice in read_input(Path(name)):
                if isinstance(notice, InputError):
                    self.fail(notice)
                    if not opts.explain:  # an empty record keeps the output in step with the input
                        print(json.dumps(to_record(Notice())))
                    continue
                facts = complete(notice, lexicon)
                print(explain(notice, facts) if opts.explain else json.dumps(to_record(notice), ensure_ascii=False))
