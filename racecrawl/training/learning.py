"""Fits every model to the same examples, whole or with a fold left out."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.model import Model
from racecrawl.items import Notice
from racecrawl.training.examples import Example
from racecrawl.training.fitting import MADE_UP, Choices
from racecrawl.training.folds import FOLDS, folds_of
from racecrawl.training.lessons import LESSONS
from racecrawl.training.names import names_in

# The notices of one institution are alike, so those beyond this many count for less.
_PLENTY = 100
# Weights that were learnt from thousands of labels give way less than a mere zero does.
_PRIOR_FIRMNESS = 2


class Learner:
    """With `priors`, it adjusts those weights. `groups` are left out whole, and are as a rule the institutions."""

    def __init__(
        self,
        examples: Sequence[Example],
        lexicon: Lexicon,
        priors: dict[str, Model] | None = None,
        groups: Sequence[str] | None = None,
    ) -> None:
        self._examples, self._lexicon, self._priors = examples, lexicon, priors or {}
        self._groups = groups or [each.institution for each in examples]
        sizes = Counter(self._groups)
        names = names_in([each.body for each in examples])
        self._choices = {}
        for name, lesson in LESSONS.items():
            grouped = [(MADE_UP, choice) for choice in (lesson.made_up(lexicon) if lesson.made_up else ())]
            for group, example in zip(self._groups, examples, strict=True):
                share = min(1, _PLENTY / sizes[group]) ** lesson.levelling
                grouped += [
                    (group, replace(each, weight=each.weight * share)) for each in lesson.choices(example, lexicon)
                ]
            self._choices[name] = Choices(grouped, names)

    def fit(self, without: Collection[str] = ()) -> dict[str, Model]:
        return {
            name: self._choices[name].fit(
                lesson.penalty * (_PRIOR_FIRMNESS if self._priors else 1),
                self._priors.get(name),
                without=without,
                smallest=lesson.smallest,
            )
            for name, lesson in LESSONS.items()
        }

    def left_out(self, folds: int = FOLDS) -> Iterator[tuple[Example, Notice]]:
        """Each example, as read with weights that never saw its group."""
        for fold in folds_of(self._groups, folds):
            lexicon = self._lexicon.with_models(self.fit(fold))
            for group, example in zip(self._groups, self._examples, strict=True):
                if group in fold:
                    yield example, example.read(lexicon)
