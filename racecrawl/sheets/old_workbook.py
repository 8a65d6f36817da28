"""Excel's old .xls, which is also what WPS saves as .et."""

from collections.abc import Iterator
from datetime import time
from io import BytesIO, StringIO
from typing import Any

import xlrd
from olefile import OleFileIO

from racecrawl.items import InputError
from racecrawl.reasons import Reason
from racecrawl.sheets.cells import Cell, Line, cell_value, fill_merged

_BLANK = Cell()


def read_old_workbook(data: bytes, origin: str, *, fills_merged: bool = False) -> dict[str, list[Line]]:
    """The visible sheets, by name."""
    try:
        options = {"formatting_info": fills_merged, "ragged_rows": True, "on_demand": True}
        with xlrd.open_workbook(file_contents=_stream(data, origin), logfile=StringIO(), **options) as book:
            return {sheet.name: _read(sheet, book.datemode) for sheet in book if not sheet.visibility}
    except InputError:
        raise
    except Exception as error:  # both libraries let through whatever a short or shifted record raises
        if isinstance(error, xlrd.XLRDError) and "encrypted" in str(error):
            raise InputError(Reason("file/password", file=origin)) from None
        raise InputError(Reason("file/damaged", file=origin)) from None


def _stream(data: bytes, origin: str) -> bytes:
    """xlrd's own reader of this container refuses some files that Excel opens, and can loop on a damaged one."""
    with OleFileIO(BytesIO(data)) as container:
        if container.exists("EncryptedPackage"):  # an XLSX
            raise InputError(Reason("file/password", file=origin))
        return bytes(container.openstream("Workbook" if container.exists("Workbook") else "Book").read())


def _read(sheet: Any, epoch: int) -> list[Line]:
    lines = list(_lines(sheet, epoch))
    fill_merged(lines, ((top + 1, left + 1, bottom) for top, bottom, left, _ in sheet.merged_cells))
    return lines


def _lines(sheet: Any, epoch: int) -> Iterator[Line]:
    for row in range(sheet.nrows):
        cells = [_cell(each, sheet.hyperlink_map.get((row, at)), epoch) for at, each in enumerate(sheet.row(row))]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield row + 1, cells


def _cell(cell: Any, link: Any, epoch: int) -> Cell:
    value = cell.value
    if cell.ctype == xlrd.XL_CELL_DATE:
        value = _moment(value, epoch)
    elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    elif cell.ctype == xlrd.XL_CELL_ERROR:
        value = xlrd.error_text_from_code.get(value, "#N/A")
    elif value == "":
        return _BLANK
    url = link.url_or_path if link and link.type == "url" else None
    return Cell(cell_value(value), f"{url}#{link.textmark}" if url and link.textmark else url)


def _moment(days: float, epoch: int) -> object:
    try:
        moment = xlrd.xldate_as_datetime(days, epoch)
    except (OverflowError, ValueError):  # such as a telephone number in a column of dates
        return days
    return time(moment.hour, moment.minute, moment.second) if 0 <= days < 1 else moment
