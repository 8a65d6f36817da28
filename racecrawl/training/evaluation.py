"""Scores with the counts behind them, overall and by site, for `evaluate`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import Connection

from racecrawl.catalog.labels import labelled_readings
from racecrawl.extract.lexicon import Lexicon, load_lexicon
from racecrawl.items import Notice
from racecrawl.store.contests import count_published_unread
from racecrawl.training.examples import Example, digest_of, example_of
from racecrawl.training.scoring import MEASURES, compare

# With fewer, one notice moves a share by over five points.
ENOUGH = 20
F1_MEASURES = ("found", "organizers")
# An editor does not tell results from other notices, and decides on few of those that were rightly set aside.
_OF_DECISIONS = (
    "found", "missed", "false call", "deadline", "wrong deadline", "organizers", "category", "sure", "sure but wrong",
)  # fmt: skip

Reading = tuple[dict[str, Any], Notice]


def evaluate_examples(examples: Iterable[Example], lexicon: Lexicon, trained_on: Collection[str]) -> dict[str, Any]:
    """Of today's reader. Those that it was trained on, by their digests, are scored apart."""
    readings: dict[bool, list[Reading]] = {False: [], True: []}
    for example in examples:
        readings[digest_of(example) in trained_on].append((example.label, example.read(lexicon)))
    return evaluate(readings[False]) | {"trained_on": evaluate(readings[True])}


def evaluate_decisions(connection: Connection, trained_on: Collection[str] = ()) -> dict[str, Any]:
    """Of what the reader had said when the editor decided, which no later training can have improved."""
    readings = list(labelled_readings(connection))
    telling = [each for each in readings if not each[0].get("doubtful")]
    unclear = [notice for label, notice in readings if label.get("doubtful")]
    examples = (example_of(label | {"site": label["site"] or "unknown"}, load_lexicon()) for label, _ in telling)
    return evaluate(telling, _OF_DECISIONS) | {
        "trained_on_since": sum(digest_of(each) in trained_on for each in examples if each),
        "decisions": dict(Counter(label["decision"] for label, _ in telling).most_common()),
        "rejected_without_reason": len(unclear),
        "sure_but_rejected": sum(each.is_sure for each in unclear),
        "published_unread": count_published_unread(connection),
    }


def evaluate(readings: Iterable[Reading], measures: Sequence[str] = MEASURES) -> dict[str, Any]:
    """The site with the most labels comes first."""
    by_site: defaultdict[str, list[dict[str, tuple[int, int]]]] = defaultdict(list)
    for label, notice in readings:
        points = {measure: (won, out_of) for measure, won, out_of in _compare(label, notice) if out_of}
        by_site[label["site"]].append(points)
    ranked = sorted(by_site, key=lambda site: (-len(by_site[site]), site))
    overall = _summary([each for site in ranked for each in by_site[site]], measures)
    return overall | {"sites": {site: _summary(by_site[site], measures) for site in ranked}}


def _compare(label: dict[str, Any], notice: Notice) -> Iterator[tuple[str, int, int]]:
    yield from compare(label, notice)
    is_wanted, is_found = label["kind"] == "contest", notice.kind == "contest"
    yield "missed", not is_found, is_wanted
    yield "false call", not is_wanted, is_found


def _summary(labels: list[dict[str, tuple[int, int]]], measures: Sequence[str]) -> dict[str, Any]:
    scores = {}
    for measure in measures:
        if points := [each[measure] for each in labels if measure in each]:
            won, possible = map(sum, zip(*points, strict=True))
            scores[measure] = {
                "score": round(won / possible, 3),
                "count": None if measure in F1_MEASURES else won,
                "of": len(points),
            }
    return {"labels": len(labels), "is_enough": len(labels) >= ENOUGH, "measures": scores}
