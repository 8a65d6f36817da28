import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from racecrawl.cli import PlainCommand, switch
from racecrawl.cli.terminal import print_json, print_table
from racecrawl.items import InputError

if TYPE_CHECKING:
    from racecrawl.training.examples import Example

_MEANINGS = {
    "kind": "the kind was right",
    "found": "contests told from other notices (F1)",
    "missed": "contests that were set aside",
    "false call": "notices taken for contests that were none",
    "reached": "contests shown in the queue or under Maybe",
    "noise": "other notices shown there",
    "deadline": "the deadline was right",
    "wrong deadline": "a date was given, and was wrong",
    "organizers": "the organisers were right (F1)",
    "category": "the category was right",
    "sure": "contests with a deadline that were marked sure",
    "sure but wrong": "sure ones with a wrong kind or deadline",
}
_BY_SITE = ("kind", "missed", "false call", "deadline", "sure but wrong")


class Command(PlainCommand):
    summary = "Show how the reader has done, by the editor's decisions or on folders of labels"
    usage = "[options] [FOLDER ...]"
    options = (switch("--json", help="print a JSON object"),)

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.extract.trained import read_trained
        from racecrawl.training.evaluation import ENOUGH, evaluate_decisions, evaluate_examples

        weights = Path(self.settings["RACECRAWL_WEIGHTS"] or "").expanduser()
        trained_on = set(read_trained(weights).seen if weights.is_file() else ())
        if args:
            report = evaluate_examples(self._examples(args), self.lexicon, trained_on)
        else:
            report = self.store.read(evaluate_decisions, trained_on)
        if opts.json:
            print_json(report)
            return
        if report["labels"]:
            _print_scores(report, ENOUGH)
        if not report["is_enough"]:
            what = "labels" if args else "decisions"
            print(f"Too few {what} to judge the reader by: {report['labels']}, where it takes {ENOUGH}.")
        if not args:
            print(*_decision_notes(report), sep="\n")
            return
        if count := report["trained_on"]["labels"]:
            print(f"Counted apart, since `train` learnt from them and they score too well: {count}.\n")
            _print_scores(report["trained_on"], ENOUGH)
        print("Any label that the shipped weights learnt from scores too well, and cannot be told apart.")

    def _examples(self, folders: list[str]) -> Iterator["Example"]:
        from racecrawl.training.examples import read_folder

        for folder in dict.fromkeys(Path(each).expanduser() for each in folders):
            for example in read_folder(folder, self.lexicon):
                if isinstance(example, InputError):
                    self.fail(example)
                else:
                    yield example


def _print_scores(report: dict[str, Any], enough: int) -> None:
    def cell(summary: dict[str, Any], name: str) -> str | None:
        if not (each := summary["measures"].get(name)):
            return None
        if each["count"] is None:
            return f"{each['score']:.3f} on {each['of']}" if each["of"] >= enough else f"too few: {each['of']}"
        return f"{each['count']} of {each['of']}" + (f" ({each['score']:.1%})" if each["of"] >= enough else "")

    print_table(
        ["Measure", "All sites", "Meaning"],
        ([name, cell(report, name), _MEANINGS[name]] for name in report["measures"]),
    )
    names = [name for name in _BY_SITE if name in report["measures"]]
    rows = ([site, each["labels"], *(cell(each, name) for name in names)] for site, each in report["sites"].items())
    print()
    print_table(["Site", "Labels", *map(str.capitalize, names)], rows)
    print()


def _decision_notes(report: dict[str, Any]) -> Iterator[str]:
    if report["labels"]:
        yield "Decisions: " + ", ".join(f"{count} {name}" for name, count in report["decisions"].items()) + "."
        yield "Each is scored by what the reader said before it, so `train` and `reextract` change no figure here."
        if count := report["trained_on_since"]:
            yield f"The weights in use have since been trained on {count} of them."
        yield "A mistake that nobody corrected counts as right, and a contest that nobody rescued is not counted."
    else:
        yield "Publish, correct, reject or rescue contests at the desk, or give a folder of labels."
    if count := report["rejected_without_reason"]:
        sure = report["sure_but_rejected"]
        yield f"Not scored, since they may be true contests: {count} rejected with no reason, {sure} of them sure."
    if count := report["published_unread"]:
        yield f"Not scored: {count} published unread, as sure or automatically."
