"""XLSX, as Excel, WPS and LibreOffice save it."""

import re
import warnings
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import MAX_ROW, REL_NS
from openpyxl.xml.functions import iterparse

from racecrawl.items import InputError
from racecrawl.reasons import Reason
from racecrawl.sheets.cells import MAX_COLUMNS, Cell, Line, cell_value, fill_merged

MAX_UNPACKED_BYTES = 100 * 1024 * 1024

_LINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)


def read_workbook(data: bytes, origin: str, *, fills_merged: bool = False) -> dict[str, list[Line]]:
    """The visible sheets, by name."""
    try:
        with ZipFile(BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(Reason("file/unpacks", file=origin, most=MAX_UNPACKED_BYTES >> 20))
            reader = ExcelReader(BytesIO(data), read_only=True, data_only=True, keep_links=False)
            reader.read()
            paths = {sheet.name: part.target for sheet, part in reader.parser.find_sheets()}
            visible = [sheet for sheet in reader.wb.worksheets if sheet.sheet_state == "visible"]
            sheets = {sheet.title: list(_lines(sheet, _links(archive, paths[sheet.title]))) for sheet in visible}
            for name, lines in sheets.items() if fills_merged else ():
                fill_merged(lines, _merged(archive, paths[name]))
            return sheets
    except InputError:
        raise
    except Exception:  # openpyxl lets through whatever its zip and XML readers raise
        raise InputError(Reason("file/damaged", file=origin)) from None


def _lines(sheet: Any, links: dict[int, dict[int, str]]) -> Iterator[Line]:
    sheet.reset_dimensions()  # some programs declare a wrong size
    for number, values in enumerate(sheet.iter_rows(max_row=MAX_ROW, max_col=MAX_COLUMNS, values_only=True), 1):
        linked = links.get(number, {})
        if linked or values.count(None) < len(values):
            width = max([*linked, *(column for column, value in enumerate(values, 1) if value is not None)])
            yield number, [Cell(cell_value(each), linked.get(column)) for column, each in enumerate(values[:width], 1)]


def _merged(archive: ZipFile, path: str) -> Iterator[tuple[int, int, int]]:
    for _, element in iterparse(archive.open(path)):
        if element.tag.endswith("}mergeCell"):
            merged = CellRange(element.get("ref"))
            yield merged.min_row, merged.min_col, merged.max_row
        element.clear()


def _links(archive: ZipFile, path: str) -> dict[int, dict[int, str]]:
    """By row and column. openpyxl gives links only in a mode that builds every cell of every range it meets."""
    has_targets = get_rels_path(path) in archive.namelist()
    targets = {each.Id: each.Target for each in get_dependents(archive, get_rels_path(path))} if has_targets else {}
    links: dict[int, dict[int, str]] = {}
    for _, element in iterparse(archive.open(path)):
        tag, place, target = element.tag.rpartition("}")[2], None, None
        if tag == "hyperlink":
            place, target = element.get("ref"), targets.get(element.get(f"{{{REL_NS}}}id"))
        elif tag == "c" and (formula := _LINK_FORMULA.match(element.findtext("{*}f") or "")):
            place, target = element.get("r"), formula[1]
        elif tag == "row":
            element.clear()
        if place and target:
            row, column = coordinate_to_tuple(place.partition(":")[0])
            links.setdefault(row, {})[column] = target
    return links
