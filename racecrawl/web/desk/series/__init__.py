"""The office's series: their list, what is expected and overdue, and changing them."""

from typing import Any

from flask import abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import current_user
from sqlalchemy import Connection

from racecrawl.catalog.editing.fields import FieldError, as_typed
from racecrawl.catalog.editing.forms import CONFLICT, FormError
from racecrawl.catalog.editing.review import ReviewError, fingerprint
from racecrawl.catalog.matching.series import Series
from racecrawl.catalog.series import editing
from racecrawl.catalog.series.finding import grade_rank, in_order, matching
from racecrawl.catalog.series.joining import join_series, joined, pair_to_join
from racecrawl.catalog.series.known import all_series, deleted_series, get_series, series_index
from racecrawl.catalog.series.listing import History, expected_soon, histories, history_of, overdue
from racecrawl.store.browse import LIVE, MAX_QUERY
from racecrawl.store.contests import contest_rows, lock_catalog, source_names
from racecrawl.web.context import now, site
from racecrawl.web.desk import excel, excel_lists, steps
from racecrawl.web.paging import page_of
from racecrawl.web.public.series import MONTHS, timeline

_FIELDS = ("name", "aliases", "site", "grade", "note")
_TOLD_NAME = 60  # a flashed message travels in a cookie

pages = steps.blueprint("series")


@pages.get("/series")
def index() -> ResponseReturnValue:
    query, today = request.args.get("q", "")[:MAX_QUERY], now().date()
    with site().database.reading() as connection:
        found = in_order(matching(histories(connection), query))
        tabs = {
            "all": found,
            "expected": expected_soon(found, today, MONTHS),
            "overdue": overdue(found, today),
            "unseen": [each for each in found if each.series.grade and not (each.editions or each.series.is_muted)],
            "muted": [each for each in found if each.series.is_muted],
            "deleted": matching((History(each, [], None) for each in deleted_series(connection)), query),
        }
        tab = request.args["show"] if request.args.get("show") in tabs else "all"
        if excel.is_wanted():
            return excel_lists.series(tabs[tab])
        pager, part = page_of(len(tabs[tab]), steps.page_number(), steps.PAGE_SIZE)
        rows = tabs[tab][part]
        last = _last_sources(connection, rows) if tab == "overdue" else {}
    counts = {name: len(each) for name, each in tabs.items()}
    return render_template(
        "desk/series_list.html", tab=tab, counts=counts, rows=rows, paging=pager, last_sources=last, months=MONTHS
    )


def _last_sources(connection: Connection, found: list[History]) -> dict[int, tuple[str, str]]:
    """The address and the name of the source that brought each one's last contest."""
    rows = contest_rows(connection, [each.contest_ids[-1] for each in found]).values()
    urls = {row.series_id: url for row in rows if (url := row.crawled.get("source"))}
    names = source_names(connection, set(urls.values()))
    return {series_id: (url, names.get(url, url)) for series_id, url in urls.items()}


def _text(name: str, value: object) -> str:
    """As the form shows it."""
    return as_typed("\n".join(value) if isinstance(value, tuple) else value, is_long=name in ("aliases", "note"))


def _texts(series: Series) -> dict[str, str]:
    return {name: _text(name, getattr(series, name)) for name in _FIELDS}


def _touched() -> dict[str, str]:
    """The other fields are left alone, so that what another editor has done to them stays."""
    typed = {name: _text(name, request.form[name]) for name in _FIELDS if name in request.form}
    return {name: text for name, text in typed.items() if fingerprint(text) != request.form.get(f"was-{name}")}


def _save(connection: Connection, series_id: int | None) -> int:
    lock_catalog(connection)
    series = get_series(connection, series_id) if series_id else Series(0, "")
    if not series:
        raise FormError({"": "That series has been deleted meanwhile."})
    values: dict[str, Any] = {}
    problems, current = {}, _texts(series)
    for name, text in _touched().items():
        try:
            values |= editing.clean_series({name: text})
        except FieldError as error:
            problems[name] = error.problem
        if text != current[name] and request.form.get(f"was-{name}") not in (None, fingerprint(current[name])):
            problems[name] = CONFLICT
    if problems:
        raise FormError(problems)
    try:
        if not series_id:
            return editing.add_series(connection, current_user.name, values)
        editing.edit_series(connection, current_user.name, series_id, values)
    except FieldError as error:
        raise FormError({error.name: error.problem}) from None
    return series_id


@pages.post("/series/new")
@pages.post("/series/<int:series_id>")
def save(series_id: int | None = None) -> ResponseReturnValue:
    if series_id == 0:
        abort(404)
    try:
        saved = site().database.write(_save, series_id)
    except FormError as error:
        return _form(series_id, error.problems), 409 if CONFLICT in error.problems.values() else 400
    flash(_("Saved.") if series_id else _("Added."), "good")
    return redirect(url_for(".show", series_id=saved), 303)


@pages.get("/series/new")
def add() -> str:
    return _form(None, {})


@pages.get("/series/<int:series_id>")
def show(series_id: int) -> ResponseReturnValue:
    home = site().database.read(series_index).get(series_id)
    if home and home.id != series_id:
        return redirect(url_for(".show", series_id=home.id))
    return _form(series_id, {}) if site().database.read(get_series, series_id) else abort(404)


def _form(series_id: int | None, problems: dict[str, str]) -> str:
    """One that was refused keeps what was typed. Its other fields are brought up to date."""
    history = site().database.read(history_of, series_id) if series_id else None
    known = site().database.read(all_series)
    current, touched = _texts(history.series if history else Series(0, "")), _touched()
    stamps = {name: fingerprint(text) for name, text in current.items()}
    if history:
        stamps |= {name: request.form.get(f"was-{name}", "") for name in touched if problems.get(name) != CONFLICT}
    elif series_id:  # deleted meanwhile: what was typed can be saved as a new one
        touched = {name: request.form.get(name, "") for name in _FIELDS}
    details: dict[str, Any] = timeline(history, steps.page_number(), LIVE) if history else {}
    return render_template(
        "desk/series.html",
        values=current | touched,
        current=current,
        stamps=stamps,
        problems=problems,
        conflict=CONFLICT,
        others=[each for each in known if each.id != series_id],
        grades=sorted({each.grade for each in known if each.grade}, key=grade_rank),
        **details,
    )


@pages.post("/series/<int:series_id>/<any(mute, unmute, delete, restore):verb>")
def change(series_id: int, verb: str) -> ResponseReturnValue:
    name = site().database.write(_change, series_id, verb)[:_TOLD_NAME]
    words = {
        "mute": _("Muted: %(name)s. Its new contests stay out of the queue.", name=name),
        "unmute": _("No longer muted: %(name)s. Its new contests are in the queue.", name=name),
        "delete": _("Deleted: %(name)s. Its contests stay, and it can be restored under Deleted.", name=name),
        "restore": _("Restored: %(name)s.", name=name),
    }
    flash(words[verb], "good")
    return redirect(url_for(".index"), 303) if verb == "delete" else steps.go_back()


def _change(connection: Connection, series_id: int, verb: str) -> str:
    if verb == "restore":
        editing.restore_series(connection, current_user.name, series_id)
    if not (series := get_series(connection, series_id)):
        raise ReviewError("That series has been deleted meanwhile.")
    if verb == "delete":
        editing.delete_series(connection, current_user.name, series_id)
    elif verb != "restore":
        editing.edit_series(connection, current_user.name, series_id, {"is_muted": verb == "mute"})
    return series.name


@pages.route("/series/<int:series_id>/join", methods=["GET", "POST"])
def join(series_id: int) -> ResponseReturnValue:
    """It shows the result first, since a join cannot be undone."""
    other_id = next(iter(steps.numbers(request.values.getlist("other"))), series_id)
    try:
        if request.method == "POST":
            site().database.write(join_series, current_user.name, series_id, other_id)
            flash(_("The two are now one series."), "good")
            return redirect(url_for(".show", series_id=series_id), 303)
        kept, other = site().database.read(pair_to_join, series_id, other_id)
        return render_template("desk/series_join.html", kept=kept, other=other, result=joined(kept, other))
    except ReviewError as error:
        flash(_(str(error)), "bad")
        is_there = site().database.read(get_series, series_id)
        return redirect(url_for(".show", series_id=series_id) if is_there else url_for(".index"), 303)
