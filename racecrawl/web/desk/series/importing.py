"""The office's own list of graded contests, uploaded as a sheet."""

from flask import Blueprint
from flask.typing import ResponseReturnValue
from flask_login import current_user

from racecrawl.exchange.series_files import MAX_ROWS, import_series
from racecrawl.web.context import site
from racecrawl.web.desk.sheet_upload import upload_page

pages = Blueprint("series_import", __name__)


@pages.route("/series/import", methods=["GET", "POST"])
def upload() -> ResponseReturnValue:
    return upload_page("desk/series_import.html", _import, most=MAX_ROWS)


def _import(data: bytes, name: str) -> dict[str, object]:
    return {"done": import_series(site().database, data, name, current_user.name)}
