"""Old .xls workbooks, which xlwt writes."""

import struct
from datetime import date, datetime, time
from io import BytesIO
from uuid import UUID

import xlwt
from xlwt.CompoundDoc import XlsDoc

_FORMATS = {datetime: "yyyy-mm-dd hh:mm", date: "yyyy-mm-dd", time: "hh:mm"}
_STANDARD_LINK, _URL = (UUID(f"79eac9{each}-baf9-11ce-8c82-00aa004ba90b").bytes_le for each in ("d0", "e0"))


def xls(rows, links=(), merged=(), hidden=(), dates_1904=False):
    """`links` are (row, column, URL), `merged` (top, bottom, left, right), and `hidden` the rows of a hidden sheet."""
    book = xlwt.Workbook()
    book.dates_1904 = dates_1904
    concealed, sheet = book.add_sheet("旧"), book.add_sheet("表1", cell_overwrite_ok=True)
    concealed.visibility = 1
    for each in merged:
        sheet.merge(*each)
    for target, content in ((concealed, hidden), (sheet, rows)):
        for number, row in enumerate(content):
            for column, value in enumerate(row):
                target.write(number, column, value, xlwt.easyxf(num_format_str=_FORMATS.get(type(value), "General")))
    records = book.get_biff_data()  # the last sheet's end is its last four bytes
    return container(records[:-4] + b"".join(_link(*each) for each in links) + records[-4:])


def container(records):
    XlsDoc().save(file := BytesIO(), records)
    return file.getvalue()


def _link(row, column, url):
    """An HLINK record, which xlwt lacks."""
    target = f"{url}\0".encode("utf-16-le")
    body = struct.pack("<4H16s2I16sI", row, row, column, column, _STANDARD_LINK, 2, 3, _URL, len(target)) + target
    return struct.pack("<2H", 0x01B8, len(body)) + body
