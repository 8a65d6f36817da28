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

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.extract import complete
        from racecrawl.extract.lexicon import load_lexicon
        from racecrawl.inputs import read_input

        if not args:
            raise UsageError("name at least one file")
        lexicon = load_lexicon(self.settings["RACECRAWL_WORDS_DIR"])
        for name in args:
            for notice in read_input(Path(name)):
                if isinstance(notice, InputError):
                    complain(notice)
                    self.exitcode = 1
                    notice = Notice()
                else:
                    complete(notice, lexicon)
                print(json.dumps(to_record(notice), ensure_ascii=False))
