"""What every kind of sheet is read into."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time

MAX_COLUMNS = 256


@dataclass(frozen=True, slots=True)
class Cell:
    value: str | date = ""  # a datetime where the cell has a time of day
    link: str | None = None

    def __bool__(self) -> bool:
        return bool(self.value or self.link)

    @property
    def text(self) -> str:
        return str(self.value)


# A row's number as its program shows it, and its cells.
Line = tuple[int, list[Cell]]


def cell_value(value: object) -> str | date:
    """Of a workbook's cell, which may be a number."""
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    if isinstance(value, date):
        return value
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value).replace("_x000D_", "").strip()


def fill_merged(lines: list[Line], ranges: Iterable[tuple[int, int, int]]) -> None:
    """A range is its first row, first column and last row. Downwards only, so that a title stays one cell."""
    ends: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for first, column, last in ranges:
        ends[first][column - 1] = last
    above: dict[int, tuple[Cell, int]] = {}
    for number, cells in lines:
        for at, (cell, last) in above.items():
            if number <= last:
                cells += [Cell()] * (at + 1 - len(cells))
                cells[at] = cell
        above |= {at: (cells[at], last) for at, last in ends.get(number, {}).items() if at < len(cells)}
