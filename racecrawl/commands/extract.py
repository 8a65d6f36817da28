import argparse
import json
from contextlib import closing
from itertools import chain
from pathlib import Path

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand, option, switch
from racecrawl.items import InputError, Notice, to_record


class Command(PlainCommand):
    summary = "Read saved pages, files, pictures or texts, and print one JSON record for each"
    usage = "[options] <page, text, document, picture or .jsonl file>..."
    options = (
        switch("--explain", help="show a person every date found, and why one won"),
        option("--order", type=Path, help=argparse.SUPPRESS),  # what the desk was given at "Add a contest"
    )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.crawl.workers.scans import Scanner
        from racecrawl.exchange.notice_files import read_input, scan_file
        from racecrawl.extract import add_scans, complete
        from racecrawl.extract.explain import explain

        if opts.order:
            return self._read_for_desk(opts.order)
        if not args:
            raise UsageError("name at least one file")
        assert self.settings
        lexicon = self.lexicon
        with closing(Scanner(self.settings.getfloat("RACECRAWL_OCR_TIMEOUT"))) as scanner:
            for notice in chain.from_iterable(read_input(Path(name)) for name in args):
                if isinstance(notice, InputError):
                    self.fail(notice)
                    if not opts.explain:  # an empty record keeps the output in step with the input
                        print(json.dumps(to_record(Notice())))
                    continue
                facts = complete(notice, lexicon)
                facts = add_scans(notice, scan_file(notice, scanner, self.settings), lexicon) or facts
                print(explain(notice, facts) if opts.explain else json.dumps(to_record(notice), ensure_ascii=False))
        return None

    def _read_for_desk(self, path: Path) -> None:
        from racecrawl.dryruns.intake import read_order

        reading = read_order(self.settings, self.store, self.lexicon, path.parent, json.loads(path.read_bytes()))
        print(json.dumps(reading.to_record()))
