"""Notices that were set aside as a result or as other."""

import re
from typing import Any

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import current_user
from sqlalchemy import Row

from racecrawl.catalog.editing import review
from racecrawl.store.browse import count_set_aside, set_aside_notices
from racecrawl.store.contests import load_notices, membership, source_names
from racecrawl.web.context import site
from racecrawl.web.desk import excel, excel_lists, steps

_QUOTED = re.compile("“[^“”]{2,}”")
_MOST_QUOTED = 3

pages = steps.blueprint("notices")


@pages.get("/notices")
def index() -> ResponseReturnValue:
    filters, kind = steps.read_filters(), request.args.get("kind")
    if excel.is_wanted():
        return excel_lists.set_aside(filters, kind)
    with site().database.reading() as connection:
        paging, offset = steps.paging(count_set_aside(connection, filters, kind))
        rows = set_aside_notices(connection, filters, kind, offset, steps.PAGE_SIZE)
        sources = source_names(connection, {row.source for row in rows})
    return render_template("desk/notices.html", rows=rows, sources=sources, why=_why, **paging)


def _why(row: Row[Any]) -> str:
    """The reader's own account is in English and names its cues, so only the words that it quotes are shown."""
    account = row.details.get("kind_reason")
    words = " ".join(list(dict.fromkeys(_QUOTED.findall(account or "")))[:_MOST_QUOTED])
    if row.is_dismissed:
        return str(_("An editor said that it is no contest."))
    if row.kind == "contest":
        return str(_("It belongs to no contest at present."))
    if not account:
        return str(_("Its spider or its file said that it is no call for entries."))
    if row.kind == "result":
        return str(_("It reads as results: %(words)s", words=words) if words else _("It reads as results."))
    if words:
        return str(_("It reads as other news: %(words)s", words=words))
    return str(_("Too little in it speaks of a call for entries."))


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
