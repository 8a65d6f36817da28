"""Who did what, and undoing it."""

from typing import Any

from flask import flash, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import current_user
from sqlalchemy import Connection, Row

from racecrawl.catalog.editing import review
from racecrawl.store.actions import batch_rows, recent_actions
from racecrawl.web.context import site
from racecrawl.web.desk import excel, excel_lists, steps

pages = steps.blueprint("activity")


def load_steps(
    connection: Connection, race_id: int | None, offset: int, limit: int
) -> list[tuple[Row[Any], list[Row[Any]]]]:
    """Each step's row, with its rows for other contests."""
    firsts = recent_actions(connection, race_id=race_id, offset=offset, limit=limit)
    others: dict[str, list[Row[Any]]] = {row.batch: [] for row in firsts}
    for row in batch_rows(connection, *others):
        others[row.batch].append(row)
    return [(row, [each for each in others[row.batch] if each.id != row.id]) for row in firsts]


@pages.get("/activity")
def index() -> ResponseReturnValue:
    page, size = steps.page_number(), steps.PAGE_SIZE
    race_id = next(iter(steps.numbers(request.args.getlist("contest"))), None)
    if excel.is_wanted():
        return excel_lists.activity(race_id)
    found = site().database.read(load_steps, race_id, (page - 1) * size, size + 1)
    return render_template(
        "desk/activity.html", history=found[:size], race_id=race_id, page=page, has_next=len(found) > size
    )


@pages.post("/undo")
def undo() -> ResponseReturnValue:
    site().database.write(review.undo, current_user.name, request.form.get("batch", ""))
    flash(_("Undone."), "good")
    return steps.go_back()
