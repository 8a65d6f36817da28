"""What each model learns from, and how firmly its weights are held."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from racecrawl.extract.lexicon import Lexicon
from racecrawl.training.deadline import deadline_choices, made_up_choices
from racecrawl.training.examples import Example
from racecrawl.training.fitting import Choice
from racecrawl.training.kind import category_choices, kind_choices, made_up_categories, made_up_kinds


@dataclass(frozen=True)
class Lesson:
    choices: Callable[[Example, Lexicon], Iterable[Choice]]  # must not depend on any model's weights
    penalty: float
    smallest: float = 0.005
    made_up: Callable[[Lexicon], Iterable[Choice]] | None = None  # learnt in every fold, as the group MADE_UP
    levelling: float = 0  # at 1, all large institutions count the same


# By the model's name, which is that of its file in extract/weights/.
LESSONS: dict[str, Lesson] = {
    "deadline": Lesson(deadline_choices, penalty=0.2, smallest=0.02, made_up=made_up_choices),
    "kind": Lesson(kind_choices, penalty=1, smallest=0.03, made_up=made_up_kinds, levelling=0.5),
    "category": Lesson(category_choices, penalty=1, smallest=0.05, made_up=made_up_categories, levelling=0.5),
}
