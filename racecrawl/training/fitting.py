"""Finds the weights that make the acceptable answers likeliest: a conditional logit, held near a prior."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from racecrawl.extract.model import Features, Model
from racecrawl.training.names import holds_a_name

# A word that fewer institutions use is as a rule one of their own names, and no part of the language.
MIN_INSTITUTIONS = 3
MADE_UP = "made up"  # the group of our own sentences, which name nobody and are never scored
_MAX_STEPS = 150
_TOLERANCE = 1e-4
_MEMORY = 10

_Array = NDArray[Any]


class Option(NamedTuple):
    """One answer. A yes or no is a choice between the features and none."""

    features: Features
    column: str = ""
    offset: float = 0  # a part of its score that is not learnt
    own: Features | None = None  # more features, weighed by the column ""


@dataclass
class Choice:
    options: Sequence[Option]
    acceptable: Collection[int]  # places in `options`
    weight: float = 1


class Choices:
    """Choices as arrays, made once and fitted for each fold. A `group` is as a rule an institution."""

    def __init__(self, grouped: Sequence[tuple[str, Choice]], names: Collection[str] = ()) -> None:
        """A feature that holds one of `names` gets no weight, unless it has one in the prior."""
        grouped = [(group, choice) for group, choice in grouped if choice.acceptable]
        options = [option for _, choice in grouped for option in choice.options]
        groups = [group for group, choice in grouped for _ in choice.options]
        terms = [(at, option.features, option.column) for at, option in enumerate(options)]
        terms += [(at, option.own, "") for at, option in enumerate(options) if option.own]
        # The options of a kind or a category have the same features, which are kept once.
        rows = {id(features): (groups[at], features) for at, features, _ in terms}
        users: defaultdict[str, set[str]] = defaultdict(set)
        for group, features in rows.values():
            users[group].update(features)
        self._users = users
        self._names = sorted(set().union(*users.values()))
        self._barred = {each for each in self._names if holds_a_name(each, names)}
        self._columns = sorted({column for _, _, column in terms})
        place, row_of = ({key: index for index, key in enumerate(keys)} for keys in (self._names, rows))
        self._feature = np.array([place[name] for _, features in rows.values() for name in features], int)
        self._value = np.array([value for _, features in rows.values() for value in features.values()], float)
        self._row = np.repeat(np.arange(len(rows)), np.array([len(features) for _, features in rows.values()], int))
        self._rows = len(rows)
        self._term_option = np.array([at for at, _, _ in terms], int)
        self._term_row = np.array([row_of[id(features)] for _, features, _ in terms], int)
        self._term_column = np.array([self._columns.index(column) for _, _, column in terms], int)
        self._offset = np.array([option.offset for option in options], float)
        self._is_right = np.array([at in each.acceptable for _, each in grouped for at in range(len(each.options))])
        self._sizes = np.array([len(choice.options) for _, choice in grouped], int)
        self._groups = [group for group, _ in grouped]
        self._weight = np.array([choice.weight for _, choice in grouped], float)

    def fit(
        self,
        penalty: float = 1,
        prior: Model | None = None,
        *,
        without: Collection[str] = (),
        min_groups: int = MIN_INSTITUTIONS,
        smallest: float = 0.005,
    ) -> Model:
        """`penalty` holds each weight to the prior's, or to 0. A weight below `smallest` is dropped."""
        before = prior.columns if prior else {}
        weight = self._weight * [group not in without for group in self._groups]
        if not weight.any():
            return Model(before)
        counts = Counter(name for group, names in self._users.items() if group not in without for name in names)
        for name in self._barred:
            del counts[name]
        known = set().union(*before.values(), self._users.get(MADE_UP, ()))
        is_kept = np.array([counts[name] >= min_groups or name in known for name in self._names], bool)
        names = [name for name, kept in zip(self._names, is_kept.tolist(), strict=True) if kept]
        start = np.array([[before.get(column, {}).get(name, 0) for name in names] for column in self._columns], float)
        found = self._solve(is_kept, weight, start, penalty).round(3)
        columns = dict(before)
        for column, values in zip(self._columns, found.tolist(), strict=True):
            merged = before.get(column, {}) | dict(zip(names, values, strict=True))
            columns[column] = {name: value for name, value in merged.items() if abs(value) >= smallest}
        return Model(columns)

    def _solve(self, is_kept: _Array, weight: _Array, start: _Array, penalty: float) -> _Array:
        share = np.repeat(weight, self._sizes)[self._term_option]
        is_used = is_kept[self._feature] & (np.bincount(self._term_row, share, self._rows) > 0)[self._row]
        row, value = self._row[is_used], self._value[is_used]
        feature = (np.cumsum(is_kept) - 1)[self._feature[is_used]]
        filled, row_starts, lengths = np.unique(row, return_index=True, return_counts=True)
        firsts = np.cumsum(self._sizes) - self._sizes
        cell = self._term_column * self._rows + self._term_row
        # Common features take smaller steps, which shortens the search several times.
        scale = (penalty + 0.05 * np.bincount(feature, value**2, start.shape[1])) ** -0.5

        def spread(scores: _Array) -> tuple[_Array, _Array]:
            total = np.logaddexp.reduceat(scores, firsts)
            return total, np.exp(scores - np.repeat(total, self._sizes))

        def loss(point: _Array) -> tuple[float, _Array]:
            change = point.reshape(start.shape) * scale
            sums = np.zeros((len(start), self._rows))
            for column, weights in zip(sums, start + change, strict=True):
                column[filled] = np.add.reduceat(weights.take(feature) * value, row_starts)
            scores = np.bincount(self._term_option, sums.take(cell)) + self._offset
            (total, chances), (right, wanted) = spread(scores), spread(np.where(self._is_right, scores, -np.inf))
            errors = np.bincount(cell, (chances - wanted)[self._term_option] * share, sums.size).reshape(sums.shape)
            slope = np.array(
                [np.bincount(feature, each[filled].repeat(lengths) * value, len(scale)) for each in errors]
            )
            cost = weight @ (total - right) + penalty / 2 * (change**2).sum()
            return float(cost), ((slope + penalty * change) * scale).ravel()

        found: _Array = start + _minimise(loss, np.zeros(start.size)).reshape(start.shape) * scale
        return found


def _minimise(loss: Callable[[_Array], tuple[float, _Array]], point: _Array) -> _Array:
    """L-BFGS, with steps that are halved until the loss falls."""
    cost, slope = loss(point)
    history: deque[tuple[_Array, _Array]] = deque(maxlen=_MEMORY)
    for _ in range(_MAX_STEPS):
        step = -_newton_step(slope, history)
        while (tried := loss(point + step))[0] > cost + 1e-4 * (slope @ step):
            step /= 2
        if step @ (tried[1] - slope) > 1e-12:
            history.append((step, tried[1] - slope))
        gain, point, (cost, slope) = cost - tried[0], point + step, tried
        if gain <= _TOLERANCE * cost:
            break
    return point


def _newton_step(slope: _Array, history: Sequence[tuple[_Array, _Array]]) -> _Array:
    if not history:
        return slope / max(1.0, float(np.linalg.norm(slope)))
    step, shares = slope.copy(), []
    for moved, bent in reversed(history):
        shares.append((moved @ step) / (moved @ bent))
        step -= shares[-1] * bent
    moved, bent = history[-1]
    step *= (moved @ bent) / (bent @ bent)
    for (moved, bent), share in zip(history, reversed(shares), strict=True):
        step += (share - (bent @ step) / (moved @ bent)) * moved
    return step
