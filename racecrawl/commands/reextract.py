import argparse

from racecrawl.cli import PlainCommand, refuse_arguments


class Command(PlainCommand):
    summary = "Run the current extractor over the stored pages, offline"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.catalog.reextract import reextract

        refuse_arguments(args)
        summary = reextract(self.store, self.lexicon)
        counts = summary.counts
        print(
            f"Notices: {counts['read']} read again, {counts['differ']} differ, {counts['deadlines']} in the deadline."
        )
        print(f"Contests: {counts['added']} added, {counts['removed']} removed.")
        if counts["without page"]:
            print(f"Left as they were, with no stored page: {counts['without page']}.")
        self.fail(*summary.problems)
