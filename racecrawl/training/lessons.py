"""What each model learns from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from racecrawl.extract.lexicon import Lexicon
from racecrawl.training.examples import Example
from racecrawl.training.fitting import Choice


@dataclass(frozen=True)
class Lesson:
    choices: Callable[[Example, Lexicon], Iterable[Choice]]  # must not depend on any model's weights
    penalty: float
    smallest: float = 0.005


# By the model's name, which is that of its file in extract/weights/.
LESSONS: dict[str, Lesson] = {}
