import argparse
from contextlib import closing

from racecrawl.cli import PlainCommand, refuse_arguments


class Command(PlainCommand):
    summary = "Run the current extractor over the stored pages and pictures, offline"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.catalog.reextract import read_pictures, reextract
        from racecrawl.crawl.workers.scans import Scanner, can_scan

        refuse_arguments(args)
        summary = reextract(self.store, self.lexicon)
        counts = summary.counts
        print(
            f"Notices: {counts['read']} read again, {counts['differ']} differ, {counts['deadlines']} in the deadline."
        )
        assert self.settings
        if can_scan(self.settings):
            with closing(Scanner(self.settings.getfloat("RACECRAWL_OCR_TIMEOUT"))) as scanner:
                pages = self.settings.getint("RACECRAWL_OCR_PAGES")
                read_pictures(self.store, self.lexicon, scanner.scan, pages, summary)
        if any(pictures := [counts[name] for name in ("pictures", "failed pictures", "picture deadlines")]):
            print("Pictures: {} read, {} unreadable, {} deadlines found.".format(*pictures))
        print(f"Contests: {counts['added']} added, {counts['removed']} removed.")
        if counts["without page"]:
            print(f"Left as they were, with no stored page: {counts['without page']}.")
        self.fail(*summary.problems)
