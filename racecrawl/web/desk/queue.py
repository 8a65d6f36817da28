"""The queue, the list of all contests, and what is done to the rows of either."""

import math
from dataclasses import replace
from typing import Any

from flask import abort, flash, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_babel import ngettext
from flask_login import current_user
from sqlalchemy import Connection

from racecrawl.catalog.editing import review
from racecrawl.catalog.editing.forms import shown_of
from racecrawl.catalog.suggestions import suggestions_for
from racecrawl.store.browse import LIVE, Filters, count_contests, find_contests
from racecrawl.store.contests import contest_rows, source_names
from racecrawl.web.context import site
from racecrawl.web.desk import steps

TABS = {"open": "open", "expired": "closed"}

pages = steps.blueprint("queue")


def queue_filters(tab: str) -> Filters:
    return steps.read_filters(to_review=True, statuses=("new", "published"), state=TABS[tab])


def _listing(connection: Connection, filters: Filters) -> dict[str, Any]:
    total = count_contests(connection, filters)
    page = min(steps.page_number(), math.ceil(total / steps.PAGE_SIZE) or 1)  # the last page may have been emptied
    ids = find_contests(connection, filters, "urgent", (page - 1) * steps.PAGE_SIZE, steps.PAGE_SIZE)
    rows = contest_rows(connection, ids)
    shown = [shown_of(rows[each]) for each in ids if each in rows]
    return {
        "rows": shown,
        "total": total,
        "page": page,
        "size": steps.PAGE_SIZE,
        "suggestions": suggestions_for(connection, ids),
        "sources": source_names(connection, {each.contest.source for each in shown}),
    }


@pages.get("")
@pages.get("/")
def show() -> str:
    tab = "expired" if request.args.get("queue") == "expired" else "open"
    with site().database.reading() as connection:
        listing = _listing(connection, queue_filters(tab))
        counts = {name: count_contests(connection, queue_filters(name)) for name in TABS if name != tab}
    return render_template("desk/queue.html", tab=tab, counts=counts | {tab: listing["total"]}, **listing)


@pages.get("/contests")
def everything() -> str:
    status, filters = request.args.get("status", ""), steps.read_filters()
    if status in (*LIVE, "deleted"):
        filters = replace(filters, statuses=(status,))
    return render_template("desk/contests.html", **site().database.read(_listing, filters))


@pages.post("/decide")
def decide() -> ResponseReturnValue:
    """The button's value is a verb for the chosen rows, or a verb and one row's id."""
    verb, *single = request.form.get("do", "").split(" ")
    if verb not in (*review.STATUS_AFTER, "merge"):
        abort(400)
    if not (ids := steps.numbers(single or request.form.getlist("chosen"))):
        raise review.ReviewError("Choose some contests first.")
    if verb == "merge":
        steps.tell(site().database.write(review.merge_all, current_user.name, ids), _("Merged."))
        return steps.go_back()
    seen = {each: request.form.get(f"version-{each}", "") for each in ids}
    step = site().database.write(review.decide, current_user.name, verb, seen)
    if step.rows:
        steps.tell_decision(step, verb)
    if left := len(seen) - len(step.rows):
        one = "%(num)s contest changed after this page was shown, and was left as it is. Look at it again."
        many = "%(num)s contests changed after this page was shown, and were left as they are. Look at them again."
        flash(ngettext(one, many, left), "warn")
    return steps.go_back()
