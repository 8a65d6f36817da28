"""The office's own list of graded contests, uploaded as a sheet."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import current_user

from racecrawl.exchange.series_files import MAX_ROWS, import_series
from racecrawl.items import InputError
from racecrawl.web.context import site
from racecrawl.web.wording import reason

pages = Blueprint("series_import", __name__)


@pages.route("/series/import", methods=["GET", "POST"])
def upload() -> ResponseReturnValue:
    if request.method != "POST":
        return _page()
    if not (file := request.files.get("file")):
        return _page(problem=_("Choose a file first.")), 400
    try:
        return _page(done=import_series(site().database, file.read(), str(file.filename)[-100:], current_user.name))
    except InputError as error:
        return _page(problem=reason(error)), 400


def _page(**outcome: object) -> str:
    return render_template("desk/series_import.html", most=MAX_ROWS, **outcome)
