"""Tables as people save them: CSV, TSV, XLSX and XLS, with titles, blank rows and headings in their own words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from racecrawl.items import InputError
from racecrawl.reasons import Reason
from racecrawl.scope.text_files import decode
from racecrawl.sheets.cells import Cell, Line
from racecrawl.sheets.delimited import read_delimited, write_csv

__all__ = ["Cell", "Columns", "Sheet", "SheetRow", "is_sheet", "read_sheets", "read_text_sheet", "write_csv"]

MAX_BYTES = 64 * 1024 * 1024

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".et")
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_HEADER_WITHIN = 30
_DECORATION = re.compile(r"\(.*\)|[\s_*:-]")


class Columns:
    """Each column's name with its other headings, the surest first. A header is a row with the `key` column.

    `foreign` headings belong to another kind of sheet, which is refused with `advice`.
    """

    def __init__(
        self, headings: Mapping[str, Iterable[str]], key: str, foreign: Iterable[str] = (), advice: str = ""
    ) -> None:
        self._key, self._foreign, self._advice = key, set(map(_fold, foreign)), advice
        self._names = {_fold(each): name for name, others in headings.items() for each in (name, *others)}

    def find(self, cells: list[Cell]) -> dict[str, int]:
        """Where each column lies, or nothing if this row is no header."""
        headings = [_fold(cell.text[:100]) for cell in cells]
        places: dict[str, int] = {}
        for heading, name in self._names.items():
            if heading in headings:
                places.setdefault(name, headings.index(heading))
        return places if self._key in places else {}

    def refuse_foreign(self, cells: list[Cell], origin: str) -> None:
        if foreign := [cell.text for cell in cells if _fold(cell.text[:100]) in self._foreign]:
            raise InputError(f"{origin} has the column {foreign[0][:100]!r}. {self._advice}")


def _fold(heading: str) -> str:
    return _DECORATION.sub("", unicodedata.normalize("NFKC", heading)).casefold()


@dataclass(slots=True)
class SheetRow:
    number: int
    cells: list[Cell]
    named: dict[str, Cell]  # those that are not blank, by column name
    is_too_wide: bool = False  # an unquoted separator has shifted its cells


@dataclass
class Sheet:
    origin: str  # for messages
    rows: Iterator[SheetRow]  # without titles, headers and blank rows
    columns: dict[str, str] = field(default_factory=dict)  # each one's heading, folded; none where it has no header
    unknown: list[str] = field(default_factory=list)  # its other headings
    header: list[Cell] = field(default_factory=list)
    _: KW_ONLY
    titles: list[list[Cell]] = field(default_factory=list)  # the rows above the header
    name: str = ""  # of a workbook's sheet


def is_sheet(path: Path, data: bytes) -> bool:
    return path.suffix.lower() in SUFFIXES or data.startswith((_ZIP, _OLD_OFFICE))


def is_workbook(path: Path) -> bool:
    """Whatever it is called, and without reading all of a file that may be a large archive."""
    try:
        with path.open("rb") as file:
            if not (start := file.read(4)).startswith(_ZIP):
                return start == _OLD_OFFICE
            return any(name.startswith("xl/") for name in ZipFile(file).namelist())
    except (OSError, BadZipFile, NotImplementedError, ValueError):
        return False


def read_sheets(data: bytes, origin: str, columns: Columns, *, fills_merged: bool = False) -> list[Sheet]:
    """The content decides the format, whatever the file is called. `fills_merged` gives each row its merged cells."""
    if len(data) > MAX_BYTES:
        raise InputError(f"{origin} is larger than {MAX_BYTES >> 20} MiB. Split it.")
    if data.startswith(_OLD_OFFICE):
        from racecrawl.sheets.old_workbook import read_old_workbook as read_workbook
    elif data.startswith(_ZIP):
        from racecrawl.sheets.workbook import read_workbook  # openpyxl is slow to import
    else:
        return [read_text_sheet(decode(data, origin), origin, columns)]
    sheets = read_workbook(data, origin, fills_merged=fills_merged)
    return [
        replace(_sheet(Reason("file/sheet", file=origin, name=name), lines, columns), name=name)
        for name, lines in sheets.items()
    ]


def read_text_sheet(text: str, origin: str, columns: Columns) -> Sheet:
    if re.match(r"\s*<(?:!doctype|html|table|\?xml|meta)", text, re.IGNORECASE):
        raise InputError(Reason("file/markup", file=origin))
    return _sheet(origin, read_delimited(text, origin, lambda cells: len(columns.find(cells))), columns, is_text=True)


def _sheet(origin: str, lines: Iterable[Line], columns: Columns, *, is_text: bool = False) -> Sheet:
    filled = (line for line in lines if any(line[1]))
    top = list(islice(filled, _HEADER_WITHIN))
    headers = [columns.find(cells) for _, cells in top]
    if not any(headers):
        for _, cells in top:
            columns.refuse_foreign(cells, origin)
        return Sheet(origin, (SheetRow(number, cells, {}) for number, cells in chain(top, filled)))
    places = max(headers, key=len)  # a title may be one of the headings
    start = headers.index(places)
    header = top[start][1]
    columns.refuse_foreign(header, origin)
    rows = (
        SheetRow(
            number,
            cells,
            {name: cells[at] for name, at in places.items() if at < len(cells) and cells[at]},
            is_text and any(cells[len(header) :]),
        )
        for number, cells in chain(top[start + 1 :], filled)
        if cells != header  # repeated for each printed page
    )
    unknown = [cell.text for at, cell in enumerate(header) if cell and at not in places.values()]
    headings = {name: _fold(header[at].text) for name, at in places.items()}
    return Sheet(origin, rows, headings, unknown, header, titles=[cells for _, cells in top[:start]])
