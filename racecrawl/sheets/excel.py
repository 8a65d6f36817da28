"""Writes XLSX, within Excel's limits."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from tempfile import TemporaryDirectory
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

Value = str | int | date | None

MAX_ROWS = 1_048_576
MAX_CELL = 32_767  # in UTF-16 units
_FIRST_DAY = date(1900, 3, 1)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def fit_cell(text: str) -> tuple[str, bool]:
    """The text as a cell can hold it, and whether it was cut. In a CSV, the rest would spill into further rows."""
    text = _CONTROL.sub("", text)
    units = text.encode("utf-16-le")
    if len(units) <= 2 * MAX_CELL:
        return text, False
    return units[: 2 * (MAX_CELL - 2)].decode("utf-16-le", "ignore") + "…", True  # room for a CSV's apostrophe


def write_xlsx(file: IO[bytes], name: str, columns: Sequence[tuple[str, int]], rows: Iterable[Sequence[Value]]) -> None:
    """`columns` are headings and widths. Rows past the limit go to a further sheet."""
    with TemporaryDirectory() as scratch:
        book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        day, text = book.add_format({"num_format": "yyyy-mm-dd"}), book.add_format({"num_format": "@"})
        minute = book.add_format({"num_format": "yyyy-mm-dd hh:mm"})
        sheet, number = _add_sheet(book, name, columns), 0
        for row in rows:
            if (number := number + 1) == MAX_ROWS:
                sheet, number = _add_sheet(book, f"{name} {len(book.worksheets()) + 1}", columns), 1
            for column, value in enumerate(row):
                if isinstance(value, date) and value.toordinal() >= _FIRST_DAY.toordinal():
                    sheet.write_datetime(number, column, value, minute if isinstance(value, datetime) else day)
                elif isinstance(value, int):
                    sheet.write_number(number, column, value)
                elif isinstance(value, str) and value.startswith("<r>") and value.endswith("</r>"):
                    # write_string would take it for its own markup.
                    sheet.write_rich_string(number, column, value[0], value[1], value[2:])
                elif value:
                    # Excel shows a long cell that is formatted as text as ####.
                    sheet.write_string(number, column, str(value), text if len(str(value)) < 256 else None)
            sheet.autofilter(0, 0, number, len(columns) - 1)
        try:
            book.close()
        except FileCreateError as error:
            raise OSError(error) from None


def _add_sheet(book: Workbook, name: str, columns: Sequence[tuple[str, int]]) -> Any:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True, "bottom": 1})
    for column, (heading, width) in enumerate(columns):
        sheet.set_column(column, column, width)
        sheet.write_string(0, column, heading, bold)
    sheet.freeze_panes(1, 0)
    return sheet
