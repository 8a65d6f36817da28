"""Adjusts the shipped weights to an office's labels, and tells whether that reads better."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from racecrawl.extract.lexicon import Lexicon, shipped_model
from racecrawl.extract.trained import MODELS, Trained
from racecrawl.items import Notice
from racecrawl.training.examples import Example, digest_of
from racecrawl.training.fitting import MIN_INSTITUTIONS
from racecrawl.training.learning import Learner
from racecrawl.training.scoring import compare, scores_of

_FOLDS = 5
_PARTS = 20
_ENOUGH_INSTITUTIONS = MIN_INSTITUTIONS + 2
_MISSED = ("kind", "reached", "deadline", "category")
_COMMITTED = ("wrong deadline", "sure but wrong")


@dataclass
class Result:
    scores: dict[str, float]
    mistakes: int


@dataclass
class Trial:
    before: Result
    after: Result
    is_by_institution: bool
    trained: Trained | None  # only if it is better


def try_training(examples: Sequence[Example], lexicon: Lexicon, current: Trained | None) -> Trial:
    """No notice is scored by weights that saw it: where the current ones did, the shipped ones stand in."""
    shipped = {name: shipped_model(name) for name in MODELS}
    plain = lexicon.with_models(shipped)
    now = plain.with_models(
        {name: shipped[name].plus(each) for name, each in current.changes.items()} if current else {}
    )
    seen = set(current.seen if current else ())
    before = _result((each, each.read(plain if digest_of(each) in seen else now)) for each in examples)
    is_by_institution = len({each.institution for each in examples}) >= _ENOUGH_INSTITUTIONS
    learner = Learner(examples, plain, shipped, None if is_by_institution else list(map(_part_of, examples)))
    after = _result(learner.left_out(_FOLDS))
    if after.mistakes >= before.mistakes:
        return Trial(before, after, is_by_institution, None)
    changes = {name: model.plus(shipped[name], -1) for name, model in learner.fit().items()}
    return Trial(before, after, is_by_institution, Trained(changes, sorted(map(digest_of, examples))))


def _part_of(example: Example) -> str:
    """Yearly editions of a notice differ in their numbers, and must be left out together."""
    words = "".join(filter(str.isalpha, example.title or example.body))
    return str(int(_digest(words), 16) % _PARTS)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _result(readings: Iterable[tuple[Example, Notice]]) -> Result:
    pairs: list[tuple[dict[str, Any], Notice]] = []
    for example, notice in readings:
        is_as_labelled = example.is_vague and notice.kind != "contest"
        pairs.append((example.label, replace(notice, kind=example.label["kind"]) if is_as_labelled else notice))
    mistakes = sum(
        out_of - points if measure in _MISSED else points
        for label, notice in pairs
        for measure, points, out_of in compare(label, notice)
        if measure in _MISSED + _COMMITTED
    )
    return Result(scores_of(pairs), mistakes)
