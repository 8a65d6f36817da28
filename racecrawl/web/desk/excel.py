"""Any list at the desk as a workbook: the list's own address, with `format=xlsx`.

So the view reads its filters once, for the page and the sheet alike. Its template calls `excel_button()`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from io import BytesIO
from itertools import count
from typing import IO, Any, NamedTuple, TypeVar

from flask import Blueprint, Response, request, send_file
from flask_babel import gettext as _
from markupsafe import Markup
from sqlalchemy import Connection

from racecrawl.sheets.excel import Value, fit_cell, write_xlsx
from racecrawl.web.context import now, site
from racecrawl.web.wording import here

T = TypeVar("T")

_MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_AT_ONCE = 500

pages = Blueprint("excel", __name__)


class Column(NamedTuple):
    heading: str
    width: int
    value: Callable[[Any], Value]  # of a row


def is_wanted() -> bool:
    return request.args.get("format") == "xlsx"


@pages.app_template_global()
def excel_button() -> Markup:
    link = Markup('<a class="button" href="{}" title="{}">{}</a>')
    return link.format(here(page=None, format="xlsx"), _("Every page of this list, as filtered"), _("Export to Excel"))


def every_page(read: Callable[[Connection, int, int], Sequence[T]]) -> Iterator[T]:
    """`read` takes an offset and a limit."""
    for offset in count(0, _AT_ONCE):
        if not (rows := site().database.read(read, offset, _AT_ONCE)):
            return
        yield from rows


def table(name: str, columns: Sequence[Column], rows: Iterable[Any]) -> Response:
    headings = [(str(each.heading), each.width) for each in columns]
    cells = ([_fit(each.value(row)) for each in columns] for row in rows)
    return download(name, lambda file: write_xlsx(file, str(name), headings, cells))


def _fit(value: Value) -> Value:
    return fit_cell(value)[0] if isinstance(value, str) else value


def download(name: str, write: Callable[[IO[bytes]], None]) -> Response:
    write(file := BytesIO())
    file.seek(0)
    return send_file(file, _MEDIA_TYPE, as_attachment=True, download_name=f"{name} {now():%Y-%m-%d}.xlsx")
