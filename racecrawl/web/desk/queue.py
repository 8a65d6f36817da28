"""The queue, the list of all contests, and what is done to the rows of either."""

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
from racecrawl.store.browse import (
    LIVE,
    QUEUE,
    Filters,
    count_contests,
    count_maybe,
    count_unrated,
    find_contests,
    maybe_notices,
    sure_among,
)
from racecrawl.store.contests import contest_rows, source_names
from racecrawl.web.context import now, site
from racecrawl.web.desk import excel, excel_lists, merging, steps
from racecrawl.web.desk.jobs import jobs_of
from racecrawl.web.search import searched
from racecrawl.web.wording import reason

TABS = {"open": "open", "sure": "open", "expired": "closed"}  # those that hold contests

pages = steps.blueprint("queue")


def queue_filters(tab: str) -> Filters:
    return steps.read_filters(state=TABS[tab], is_sure=tab == "sure", **QUEUE)


def _listing(connection: Connection, filters: Filters) -> dict[str, Any]:
    paging, offset = steps.paging(count_contests(connection, filters))
    ids = find_contests(connection, filters, "urgent", offset, steps.PAGE_SIZE)
    rows = contest_rows(connection, ids)
    shown = [shown_of(rows[each]) for each in ids if each in rows]
    return paging | {
        "rows": shown,
        "sure": sure_among(connection, ids, now()),
        "suggestions": suggestions_for(connection, ids),
        "sources": source_names(connection, {each.contest.source for each in shown}),
    }


def _maybe_listing(connection: Connection, filters: Filters) -> dict[str, Any]:
    paging, offset = steps.paging(count_maybe(connection, filters))
    rows = maybe_notices(connection, filters, offset, steps.PAGE_SIZE)
    sources = source_names(connection, {row.source for row in rows})
    return paging | {"rows": rows, "sources": sources, "unrated": count_unrated(connection)}


@pages.get("")
@pages.get("/")
def show() -> ResponseReturnValue:
    tab = request.args["queue"] if request.args.get("queue") in (*TABS, "maybe") else "open"
    aside = searched(Filters.at(now(), request.args.get("q")))
    if excel.is_wanted():
        return excel_lists.contests(_("Queue"), queue_filters(tab)) if tab in TABS else excel_lists.maybe(aside)
    with site().database.reading() as connection:
        listing = _listing(connection, queue_filters(tab)) if tab in TABS else _maybe_listing(connection, aside)
        counts = {name: count_contests(connection, queue_filters(name)) for name in TABS if name != tab}
        counts |= {"maybe": count_maybe(connection, aside)} if tab in TABS else {}
    return render_template("desk/queue.html", tab=tab, counts=counts | {tab: listing["total"]}, **listing)


@pages.get("/contests")
def everything() -> ResponseReturnValue:
    status, filters = request.args.get("status", ""), steps.read_filters()
    if status in (*LIVE, "deleted"):
        filters = replace(filters, statuses=(status,))
    elif status == "muted":
        filters = replace(filters, is_muted=True)
    if excel.is_wanted():
        return excel_lists.contests(_("Contests"), filters)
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
        return merging.begin(ids, is_from_list=True)
    seen = {each: request.form.get(f"version-{each}", "") for each in ids}
    return _tell(site().database.write(review.decide, current_user.name, verb, seen), verb, len(seen))


@pages.post("/sure")
def publish_sure() -> ResponseReturnValue:
    """The form names those that its page showed, so one that has come since stays in the queue."""
    seen = {each: request.form.get(f"version-{each}", "") for each in steps.numbers(request.form.getlist("sure"))}
    if not 0 < len(seen) <= steps.PAGE_SIZE:
        abort(400)
    step = site().database.write(review.publish_sure, current_user.name, seen, now())
    return _tell(step, "publish", len(seen))


@pages.post("/read-again")
def read_again() -> ResponseReturnValue:
    """Runs `reextract`. Pressed once more after a failure, it first says what went wrong."""
    jobs = jobs_of("rereadings")
    if (before := jobs.all()) and before[-1].problem:
        flash(_("The last try failed: %(why)s", why=reason(before[-1].problem)[:300]), "warn")
    jobs.start("notices", lambda job, folder: ["reextract"])
    flash(_("The stored notices are being read again, which may take some minutes. You can go on working."), "good")
    return steps.go_back()


def _tell(step: review.Step, verb: str, asked: int) -> ResponseReturnValue:
    if step.rows:
        steps.tell_decision(step, verb)
    if left := asked - len(step.rows):
        one = "%(num)s contest changed after this page was shown, and was left as it is. Look at it again."
        many = "%(num)s contests changed after this page was shown, and were left as they are. Look at them again."
        flash(ngettext(one, many, left), "warn")
    return steps.go_back()
