"""One contest: reviewing, editing, adding by hand, merging and splitting."""

import re
import unicodedata
from functools import partial
from typing import Any

from flask import Response, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import current_user
from sqlalchemy import Connection
from werkzeug.exceptions import RequestEntityTooLarge

from racecrawl.catalog import suggestions
from racecrawl.catalog.editing import review
from racecrawl.catalog.editing.changes import changes_of
from racecrawl.catalog.editing.forms import Form, FormError, Shown, add_form, load_shown, save_form
from racecrawl.catalog.intake import add_reading
from racecrawl.catalog.scans import marks_of
from racecrawl.extract.brought import Reading
from racecrawl.items import Notice
from racecrawl.store.browse import find_contests
from racecrawl.store.contests import members_of, source_names
from racecrawl.web.content import picture_response
from racecrawl.web.context import site
from racecrawl.web.desk import intake, kept, merging, steps, uploads
from racecrawl.web.desk.activity import load_steps
from racecrawl.web.desk.contest_form import read_form, read_kept, render
from racecrawl.web.desk.queue import TABS, queue_filters

_HISTORY = 8
_THUMBNAIL = 320
_NAMED = re.compile(r"(?:.*/contests/|#)?([0-9]{1,18})(?:[/?#].*)?")

pages = steps.blueprint("contests")


@pages.get("/pictures/<sha256>")
def picture(sha256: str) -> Response:
    return picture_response(sha256, public=False, width=_THUMBNAIL if "small" in request.args else None)


@pages.post("/contests/<int:race_id>")
def save(race_id: int) -> ResponseReturnValue:
    form = read_form()
    verb = request.form.get("do") if request.form.get("do") in review.STATUS_AFTER else None
    following = _place_in_queue(race_id).get("next")
    try:
        outcome = site().database.write(save_form, current_user.name, race_id, form, site().lexicon, verb)
    except FormError as error:
        return show(race_id, form, error.problems)
    except review.ReviewError as error:
        return show(race_id, form, {"": str(error)})
    if outcome.saved and not outcome.saved.rows[race_id].crawled.get("lead_id"):
        site().database.write(suggestions.suggest_for_typed, race_id)
    if verb and outcome.decided:
        steps.tell_decision(outcome.decided, verb)
        if request.args.get("queue") in TABS:
            return redirect(steps.contest_url(following) if following else steps.queue_url(), 303)
    elif outcome.saved:
        steps.tell(outcome.saved, _("Saved."))
    elif not verb:
        flash(_("Nothing was changed."))
    if verb and not outcome.decided:
        flash(_("This contest changed while you had it open. Look at it again before you decide."), "warn")
    return redirect(steps.contest_url(race_id), 303)


@pages.route("/contests/new", methods=["GET", "POST"])
def add() -> ResponseReturnValue:
    sent = kept.take()
    reading = intake.carried(sent.form if sent else request.form)
    again = partial(intake.show, reading) if reading else partial(render, Shown())
    if request.method != "POST":
        return again(read_kept(sent) if sent else None)
    form = read_form()
    try:
        step = site().database.write(_add, reading, form, "published" if request.form.get("do") == "publish" else "new")
    except FormError as error:
        return again(form, error.problems)
    steps.tell(step, _("Added."))
    return redirect(url_for(".show", race_id=step.added), 303)


def _add(connection: Connection, reading: Reading | None, form: Form, status: str) -> review.Step:
    if reading:
        return add_reading(connection, current_user.name, reading, form, site().lexicon, status)
    step = add_form(connection, current_user.name, form, site().lexicon, status)
    assert step.added
    suggestions.suggest_for_typed(connection, step.added)
    return step


@pages.post("/contests/<int:race_id>/merge")
def merge(race_id: int) -> ResponseReturnValue:
    return merging.begin([race_id, _other()])


@pages.post("/contests/<int:race_id>/dismiss")
def dismiss(race_id: int) -> ResponseReturnValue:
    site().database.write(suggestions.dismiss, current_user.name, race_id, _other())
    flash(_("The two stay apart, and will not be suggested again."), "good")
    return steps.go_back()


@pages.post("/contests/<int:race_id>/split")
def split(race_id: int) -> ResponseReturnValue:
    notice_ids = steps.numbers(request.form.getlist("notice"))
    step = site().database.write(review.split, current_user.name, race_id, notice_ids)
    if not step.added:
        steps.tell(step, _("Split off, and set aside until you say which contest it concerns."))
        return redirect(url_for("desk.later.show", notice_id=notice_ids[0]), 303)
    if step.added in step.rows:
        steps.tell(step, _("Split. #%(id)s is a contest of its own again, with its edits.", id=step.added))
    else:
        steps.tell(step, _("Split off as contest #%(id)s, which is in the queue.", id=step.added))
    return steps.go_back()


@pages.errorhandler(RequestEntityTooLarge)
def too_large(_error: Exception) -> ResponseReturnValue:
    flash(uploads.limits() + " " + _("Nothing was saved. The browser's Back button returns to what you typed."), "bad")
    return redirect(request.script_root + request.full_path, 303)


def _other() -> int:
    """A contest's number, or the address of its page."""
    if not (named := _NAMED.fullmatch(unicodedata.normalize("NFKC", request.form.get("other", "")).strip())):
        raise review.ReviewError("No contest has that number.")
    return int(named[1])


def _place_in_queue(race_id: int) -> dict[str, Any]:
    """After the last one comes the first, which the editor may have skipped."""
    if (tab := request.args.get("queue", "")) not in TABS:
        return {}
    ids = site().database.read(find_contests, queue_filters(tab))
    place = ids.index(race_id) if race_id in ids else -1
    following = next((each for each in [*ids[place + 1 : place + 2], *ids[:1]] if each != race_id), None)
    previous = ids[place - 1] if place > 0 else None
    return {"url": steps.queue_url(), "number": place + 1, "total": len(ids), "previous": previous, "next": following}


@pages.get("/contests/<int:race_id>")
def show(race_id: int, form: Form | None = None, problems: dict[str, str] | None = None) -> ResponseReturnValue:
    with site().database.reading() as connection:
        shown = load_shown(connection, race_id) or abort(404)
        members = members_of(connection, [race_id])[race_id]
        opened = _giver_of_deadline(shown, members) or 0
        is_pictured = opened in members and "picture" in members[opened].doubts
        details = {
            "members": members,
            "opened": opened,
            "marks": marks_of(connection, opened, site().lexicon) if is_pictured else [],
            "sources": source_names(connection, {each.source for each in members.values()}),
            "changes": changes_of(connection, race_id),
            "suggestions": suggestions.suggestions_for(connection, [race_id])[race_id],
            "history": load_steps(connection, race_id, 0, _HISTORY),
        }
    return render(shown, form, problems, queue=_place_in_queue(race_id), **details)


def _giver_of_deadline(shown: Shown, members: dict[int, Notice]) -> int | None:
    """It may be an extension, and not the lead."""
    evidence, lead_id = shown.source.deadline_evidence, shown.source.lead_id
    givers = [key for key, each in members.items() if evidence and each.deadline_evidence == evidence]
    return givers[-1] if givers and lead_id not in givers else lead_id
