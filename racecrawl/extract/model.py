"""Learnt weights for named features: a score is their sum, so each share of it can be shown."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from operator import mul

Features = Mapping[str, float]
_MAX_WEIGHT = 1000


@dataclass(frozen=True)
class Model:
    """A column of weights for each answer, as for kinds. Candidates that differ in features share the column ""."""

    columns: dict[str, dict[str, float]] = field(default_factory=dict)

    def score(self, features: Features, column: str = "") -> float:
        total: float = sum(map(mul, map(self.columns.get(column, {}).get, features, repeat(0.0)), features.values()))
        return total

    def scores(self, features: Features, columns: Iterable[str]) -> list[float]:
        """Sooner than one by one, since most words have no weight in any column."""
        known = list(filter(self._known.__contains__, features))
        values = list(map(features.__getitem__, known))
        return [sum(map(mul, map(self.columns.get(each, {}).get, known, repeat(0.0)), values)) for each in columns]

    @cached_property
    def _known(self) -> set[str]:
        return set().union(*self.columns.values())

    def contributions(self, features: Features, column: str = "", limit: int | None = None) -> list[tuple[str, float]]:
        """What each feature adds to the score or takes from it, the largest first."""
        weights = self.columns.get(column, {})
        shares = [(name, weights[name] * value) for name, value in features.items() if name in weights]
        return sorted(shares, key=lambda each: (-abs(each[1]), each[0]))[:limit]

    def plus(self, other: "Model", times: float = 1) -> "Model":
        columns = {name: dict(weights) for name, weights in self.columns.items()}
        for name, changes in other.columns.items():
            weights = columns.setdefault(name, {})
            for feature, change in changes.items():
                if weight := round(weights.pop(feature, 0) + times * change, 3):
                    weights[feature] = weight
        return Model(columns)

    def dumps(self) -> str:
        """A weight on each line, so that two versions can be compared."""
        return json.dumps(self.columns, ensure_ascii=False, indent=0, sort_keys=True, separators=(",", ":")) + "\n"

    @classmethod
    def loads(cls, data: str | bytes) -> "Model":
        return cls.checked(json.loads(data))

    @classmethod
    def checked(cls, columns: object) -> "Model":
        if not isinstance(columns, dict) or not all(map(_is_column, columns.values())):
            raise ValueError("it must be tables of numbers")
        return cls(columns)


def _is_column(weights: object) -> bool:
    if not isinstance(weights, dict) or not set(map(type, weights.values())) <= {int, float}:
        return False
    return all(-_MAX_WEIGHT < each < _MAX_WEIGHT for each in weights.values())


def probabilities(scores: Sequence[float]) -> list[float]:
    """Of answers that exclude each other."""
    best = max(scores)
    odds = [math.exp(score - best) for score in scores]
    total = sum(odds)
    return [each / total for each in odds]
