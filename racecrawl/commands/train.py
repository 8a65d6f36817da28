import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand, switch
from racecrawl.cli.terminal import print_table
from racecrawl.items import InputError

if TYPE_CHECKING:
    from racecrawl.extract.lexicon import Lexicon
    from racecrawl.training.examples import Example
    from racecrawl.training.office import Trial


class Command(PlainCommand):
    summary = "Teach the reader from the editor's decisions and from folders of labels"
    usage = "[options] [FOLDER ...]"
    options = (
        switch("--dry-run", help="score the new weights, and keep nothing"),
        switch("--drop", help="delete the trained weights, and go back to the shipped ones"),
    )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.extract.trained import read_trained

        if not self.settings["RACECRAWL_WEIGHTS"]:
            raise InputError("RACECRAWL_WEIGHTS must name the file for the weights.")
        if opts.drop and (args or opts.dry_run):
            raise UsageError("--drop takes no folder, and no --dry-run")
        path = Path(self.settings["RACECRAWL_WEIGHTS"]).expanduser()
        current = read_trained(path) if path.exists() else None  # so no other file is ever replaced or deleted
        if opts.drop:
            path.unlink(missing_ok=True)
            print(f"Deleted {path}. The shipped weights are in use." if current else "The shipped weights are in use.")
            return

        from racecrawl.archive.files import replacing
        from racecrawl.training.evaluation import ENOUGH
        from racecrawl.training.examples import digest_of
        from racecrawl.training.office import try_training

        # A notice counts once, by its last label, and the editor's come last.
        examples = list({digest_of(each): each for each in self._examples(args, self.lexicon)}.values())
        if len(examples) < ENOUGH:
            raise InputError(
                f"Too few labels to train on: {len(examples)}, where it takes {ENOUGH}. "
                "Publish, correct, reject or rescue contests at the desk, or give a folder of labels."
            )
        trial = try_training(examples, self.lexicon, current)
        _print_scores(trial, len(examples))
        if not trial.trained:
            print("The new weights are no better, so nothing has changed.")
        elif opts.dry_run:
            print("The new weights are better. This was a dry run, so nothing has changed.")
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(trial.trained.dumps().encode())
            print(f"The new weights are better, and are kept in {path}.")
            print("The next crawl uses them, and `racecrawl reextract` applies them to the stored notices.")

    def _examples(self, folders: list[str], lexicon: "Lexicon") -> Iterator["Example"]:
        from racecrawl.catalog.labels import editor_labels
        from racecrawl.training.examples import example_of, read_folder

        for folder in folders:
            for example in read_folder(Path(folder).expanduser(), lexicon):
                if isinstance(example, InputError):
                    self.fail(example)
                else:
                    yield example
        for label in self.store.read(editor_labels):
            if found := example_of(label | {"site": label["site"] or "unknown"}, lexicon):
                yield found


def _print_scores(trial: "Trial", count: int) -> None:
    before, after = trial.before, trial.after
    rows = [
        [name, *(f"{side.scores[name]:.3f}" if name in side.scores else None for side in (before, after))]
        for name in before.scores | after.scores
    ]
    print_table(["Measure", "Before", "After"], [*rows, ["mistakes", str(before.mistakes), str(after.mistakes)]])
    what = "its institution" if trial.is_by_institution else "it (there are too few institutions to leave out whole)"
    print(f"\nEach of {count} labels was scored by weights that were trained without {what}.")
