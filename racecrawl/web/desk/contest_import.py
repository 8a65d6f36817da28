"""A sheet of contests, uploaded, with what became of each row."""

from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import current_user

from racecrawl.exchange.cell_dates import ORDERS
from racecrawl.exchange.columns import COLUMNS
from racecrawl.exchange.contest_files import SheetImport
from racecrawl.exchange.contest_rows import RowReader
from racecrawl.items import InputError
from racecrawl.reasons import Reason
from racecrawl.web.context import site
from racecrawl.web.desk.sheet_upload import upload_page
from racecrawl.web.wording import reason

MAX_ROWS = 5000

pages = Blueprint("contest_import", __name__)


@pages.route("/contests/import", methods=["GET", "POST"])
def upload() -> ResponseReturnValue:
    return upload_page("desk/contest_import.html", _import, most=MAX_ROWS, words=_words, columns=COLUMNS)


def _import(data: bytes, name: str) -> dict[str, Any]:
    warnings: list[str] = []
    order = request.form["order"] if request.form.get("order") in ORDERS else None
    reader = RowReader(site().lexicon, order, warnings.append, lambda problem: None)
    rows = reader.read_data(data, name)
    if len(rows) + reader.refused > MAX_ROWS:
        raise InputError(Reason("series/too many", file=name, most=MAX_ROWS))
    if not rows and not reader.refused:
        raise InputError(Reason("series/empty", file=name))
    status = "published" if request.form.get("publish") else "new"
    job = SheetImport(site().database, None, site().lexicon, status, warnings.append, user=current_user.name)
    counts = job.run(rows)
    return {"counts": counts, "rows": rows, "outcomes": job.outcomes, "refusals": reader.refusals, "warnings": warnings}


def _words(problem: str) -> str:
    """Where the terminal's message names a command or an option, the desk has its own."""
    if not isinstance(problem, Reason):
        return str(_(problem))
    if problem.code == "sheet/ambiguous date":
        return str(_("Its day and month could be either way round. Choose their order below, and import again."))
    if problem.code == "sheet/of sources":
        return str(
            _("This looks like a list of sources: import it under Sources. Or else head the names 标题 or Title.")
        )
    if problem.code == "sheet/of notices":
        return str(_("This is a list of notices, and not of contests."))
    return reason(problem)
