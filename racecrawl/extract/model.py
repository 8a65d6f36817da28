"""Learnt weights for named features: a score is their sum, so each share of it can be shown."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

Features = Mapping[str, float]
_MAX_WEIGHT = 1000


@dataclass(frozen=True)
class Model:
    """A column of weights for each answer, as for kinds. Candidates that differ in features share the column ""."""

    columns: dict[str, dict[str, float]] = field(default_factory=dict)

    def score(self, features: Features, column: str = "") -> float:
        return math.fsum(self._shares(features, column).values())

    def contributions(self, features: Features, column: str = "", limit: int | None = None) -> list[tuple[str, float]]:
        """What each feature adds to the score or takes from it, the largest first."""
        return sorted(self._shares(features, column).items(), key=lambda each: (-abs(each[1]), each[0]))[:limit]

    def _shares(self, features: Features, column: str) -> dict[str, float]:
        weights = self.columns.get(column, {})
        return {name: weights[name] * features[name] for name in filter(weights.__contains__, features)}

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
