"""How well notices were read, against their labels. docs/extraction.md defines the measures."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from racecrawl.extract.doubts import MAYBE
from racecrawl.items import Notice

MEASURES = (
    "kind", "found", "reached", "noise", "deadline", "wrong deadline", "organizers", "category", "sure",
    "sure but wrong",
)  # fmt: skip


def scores_of(readings: Iterable[tuple[dict[str, Any], Notice]]) -> dict[str, float]:
    """Takes labels, each with its notice as read. A measure that no label tells of is left out."""
    won: Counter[str] = Counter()
    possible: Counter[str] = Counter()
    for label, notice in readings:
        for measure, points, out_of in compare(label, notice):
            won[measure] += points
            possible[measure] += out_of
    return {measure: won[measure] / possible[measure] for measure in MEASURES if possible[measure]}


def compare(label: dict[str, Any], notice: Notice) -> Iterator[tuple[str, int, int]]:
    """Measure, points won and points possible. A hit as 2 of 2 and an error as 0 of 1 make the sums an F1."""
    is_wanted, is_found = label["kind"] == "contest", notice.kind == "contest"
    is_right = str(notice.deadline or "") in (label.get("deadline") or [""])
    yield "kind", notice.kind == label["kind"], 1
    yield "found", 2 * (is_wanted and is_found), is_wanted + is_found
    yield "reached" if is_wanted else "noise", is_found or (notice.contest_probability or 0) >= MAYBE, 1
    if is_wanted and label.get("deadline"):
        yield "sure", notice.is_sure, 1
    if notice.is_sure and (not is_wanted or "deadline" in label):
        yield "sure but wrong", not (is_wanted and is_right), 1
    if "deadline" in label:
        yield "deadline", is_right, 1
        yield "wrong deadline", bool(notice.deadline) and not is_right, 1
    if "organizers" in label:
        wanted, found = (set(map(_plain, names or ())) for names in (label["organizers"], notice.organizers))
        yield "organizers", 2 * len(wanted & found), len(wanted) + len(found)
    if label.get("category"):
        yield "category", notice.category in label["category"], 1


def _plain(name: str) -> str:
    return "".join(
        unicodedata.normalize("NFKC", name).translate(str.maketrans("“”‘’–—", "\"\"''--")).casefold().split()
    )
