"""Parts of the examples that are left out in turn."""

from collections import Counter
from collections.abc import Iterable

FOLDS = 10


def folds_of(groups: Iterable[str], count: int = FOLDS) -> list[set[str]]:
    """Whole groups, in folds of about the same size. `groups` names the group of each example."""
    sizes = Counter(groups)
    folds: list[set[str]] = [set() for _ in range(min(count, len(sizes)))]
    for group in sorted(sizes, key=lambda each: (-sizes[each], each)):
        min(folds, key=lambda fold: sum(sizes[each] for each in fold)).add(group)
    return folds
