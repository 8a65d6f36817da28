"""What every kind of sheet is read into."""

from dataclasses import dataclass
from datetime import date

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
