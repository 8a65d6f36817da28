import argparse

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand, complain


class Command(PlainCommand):
    def short_desc(self) -> str:
        return "Run the current extractor over the stored pages, offline"

    def syntax(self) -> str:
        return "[options]"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.catalog.reextract import reextract
        from racecrawl.extract.lexicon import load_lexicon

        if args:
            raise UsageError(f"unknown argument: {args[0]}")
        lexicon = load_lexicon(self.settings["RACECRAWL_WORDS_DIR"])
        with self.database() as database:
            summary = reextract(database, lexicon)
        counts = summary.counts
        print(
            f"Notices: {counts['read']} read again, {counts['differ']} differ, {counts['deadlines']} in the deadline."
        )
        print(f"Contests: {counts['added']} added, {counts['removed']} removed.")
        if counts["without page"]:
            print(f"Left as they were, with no stored page: {counts['without page']}.")
        for problem in summary.problems:
            complain(problem)
            self.exitcode = 1
