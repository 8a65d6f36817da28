"""The ready-made sources, to tick and add."""

from flask import Blueprint, flash, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import current_user
from sqlalchemy import Connection

from racecrawl.items import InputError
from racecrawl.operations.ready_made import add_ready_made, ready_made_records
from racecrawl.store.actions import record_action
from racecrawl.web.context import site
from racecrawl.web.desk.first_run import after_adding_sources
from racecrawl.web.languages import language
from racecrawl.web.wording import reason

pages = Blueprint("ready_made", __name__, url_prefix="/sources/ready")


@pages.route("", methods=["GET", "POST"])
def choose() -> ResponseReturnValue:
    if request.method != "POST":
        return _page()
    if not (keys := request.form.getlist("key")):
        return _page(_("Tick at least one source.")), 400
    try:
        count = site().database.write(_add, keys)
    except InputError as error:
        return _page(reason(error)), 400
    flash(_("Sources added: %(count)s. The next crawl reads them.", count=count), "good")
    return after_adding_sources()


def _page(problem: str = "") -> str:
    records = site().database.read(ready_made_records)
    return render_template("desk/ready_made.html", records=records, problem=problem, note_language=language())


def _add(connection: Connection, keys: list[str]) -> int:
    added = [each for each in add_ready_made(connection, keys) if each["added"]]
    for each in added:
        record_action(connection, current_user.name, "source added", {"subject": each["name"]})
    return len(added)
