"""Notices that were set aside as a result or as other."""

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import current_user

from racecrawl.catalog.editing import review
from racecrawl.store.browse import set_aside_notices
from racecrawl.store.contests import load_notices, membership, source_names
from racecrawl.web.context import site
from racecrawl.web.desk import steps

pages = steps.blueprint("notices")


@pages.get("/notices")
def index() -> str:
    page, size = steps.page_number(), steps.PAGE_SIZE
    with site().database.reading() as connection:
        rows = set_aside_notices(
            connection, steps.read_filters(), request.args.get("kind"), (page - 1) * size, size + 1
        )
        sources = source_names(connection, {row.source for row in rows})
    return render_template("desk/notices.html", rows=rows[:size], page=page, has_next=len(rows) > size, sources=sources)


@pages.get("/notices/<int:notice_id>")
def show(notice_id: int) -> str:
    with site().database.reading() as connection:
        notice = load_notices(connection, [notice_id]).get(notice_id) or abort(404)
        race_id = membership(connection, ids=[notice_id]).get(notice_id)
        sources = source_names(connection, [notice.source])
    return render_template("desk/notice.html", notice=notice, notice_id=notice_id, race_id=race_id, sources=sources)


@pages.post("/notices/<int:notice_id>/rescue")
def rescue(notice_id: int) -> ResponseReturnValue:
    step = site().database.write(review.rescue, current_user.name, notice_id)
    steps.tell(step, _("It is now a contest in the queue."))
    if "stay" in request.form:
        return steps.go_back()
    return redirect(url_for("desk.contests.show", race_id=step.added), 303)


@pages.post("/notices/<int:notice_id>/dismiss")
def dismiss(notice_id: int) -> ResponseReturnValue:
    step = site().database.write(review.dismiss_notice, current_user.name, notice_id)
    steps.tell(step, _("Dismissed. It stays under Set aside."))
    return steps.go_back()
