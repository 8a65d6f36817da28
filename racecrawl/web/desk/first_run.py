"""The first run, once the administrator exists: the site's name, its sources, the time, and the first crawl."""

from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import current_user
from sqlalchemy import Connection

from racecrawl import sample
from racecrawl.catalog.contests import load_contests
from racecrawl.extract.dates.instants import zone_label
from racecrawl.items import InputError
from racecrawl.operations import first_run
from racecrawl.operations.office import MAX_NAME, change_office, clean_name
from racecrawl.operations.sources import DEFAULT_SPIDER
from racecrawl.operations.status import records_with_weeks
from racecrawl.operations.timer.schedule import OFF, clean_time, is_time
from racecrawl.store.browse import QUEUE, Filters, count_contests, find_contests
from racecrawl.store.sources import active_spiders, group_sizes, sources_by_health
from racecrawl.web.context import now, office, site
from racecrawl.web.desk import runs
from racecrawl.web.languages import language
from racecrawl.web.wording import reason

USUAL_TIME = "07:00"

_LISTED = 8

pages = Blueprint("first_run", __name__, url_prefix="/start")


@pages.app_template_global()
def first_run_step() -> str | None:
    return site().database.read(first_run.current_step)


def after_adding_sources() -> ResponseReturnValue:
    """For the pages that the step of sources shares with the desk."""
    return redirect(url_for("desk.first_run.sources" if first_run_step() else "desk.sources.board"), 303)


@pages.get("")
def resume() -> ResponseReturnValue:
    return redirect(url_for(f".{first_run_step() or first_run.STEPS[0]}"), 303)


@pages.route("/name", methods=["GET", "POST"])
def name() -> ResponseReturnValue:
    if request.method != "POST":
        return _page("name", most=MAX_NAME)
    try:
        chosen = clean_name(request.form.get("name", ""))
    except InputError as error:
        return _page("name", most=MAX_NAME, problem=reason(error)), 400
    # Until Settings says otherwise, digests are in the language in which the site was set up.
    is_first_time = first_run_step() == "name"
    return _go_on("sources", name=chosen, language=language() if is_first_time else office().language)


@pages.route("/sources", methods=["GET", "POST"])
def sources() -> ResponseReturnValue:
    if request.method == "POST":
        return _go_on("time")
    with site().database.reading() as connection:
        rows, total = sources_by_health(connection, None, "", 0, _LISTED), sum(group_sizes(connection, "").values())
    return _page("sources", rows=rows, total=total)


@pages.route("/time", methods=["GET", "POST"])
def time() -> ResponseReturnValue:
    if request.method != "POST":
        return _time_page()
    if "schedule" in office().given or not request.form.keys() & {"time", "daily"}:
        response = _go_on("crawl")
    else:
        try:
            schedule = clean_time(request.form.get("time", "")) if request.form.get("daily") else OFF
        except InputError as error:
            return _time_page(reason(error)), 400
        response = _go_on("crawl", schedule=schedule)
    _launch()
    return response


@pages.route("/crawl", methods=["GET", "POST"])
def crawl() -> ResponseReturnValue:
    if request.method == "POST":
        _launch()
        return redirect(url_for(".crawl"), 303)
    lately = runs.lately()  # first, so that the page of a crawl that has ended shows all that it found
    waiting = Filters.at(now(), state="open", **QUEUE)
    with site().database.reading() as connection:
        found = {
            "contests": load_contests(connection, find_contests(connection, waiting, limit=_LISTED)),
            "waiting": count_contests(connection, waiting),
            "broken": records_with_weeks(connection, sources_by_health(connection, "broken", "", 0, _LISTED)),
        }
    return _page("crawl", **lately, **found)


@pages.post("/finish")
def finish() -> ResponseReturnValue:
    site().database.write(first_run.finish)
    if not office().schedule:
        flash(_("No daily crawl is set. You can choose its time under Settings."), "warn")
    return redirect(url_for("desk.queue.show"), 303)


def _page(step: str, **shown: Any) -> str:
    return render_template(f"desk/first_run_{step}.html", step=step, office=office(), **shown)


def _time_page(problem: str = "") -> str:
    schedule = office().schedule
    return _page(
        "time",
        problem=problem,
        time=request.form.get("time", schedule if is_time(schedule) else USUAL_TIME),
        is_daily=schedule != OFF or bool(problem),
        is_fixed="schedule" in office().given or not (schedule in (None, OFF) or is_time(schedule)),
        clock=f"{now():%H:%M}",
        zone=zone_label(office().zone, now().date(), f"{now():%H:%M}"),
        has_sources=bool(site().database.read(active_spiders)),
    )


def _go_on(step: str, **changes: Any) -> ResponseReturnValue:
    def work(connection: Connection) -> None:
        change_office(connection, current_user.name, **free)
        first_run.go_to(connection, step)

    free = {name: value for name, value in changes.items() if name not in office().given}
    site().database.write(work)
    return redirect(url_for(f".{step}"), 303)


def _launch() -> None:
    """The sample is no source: it is crawled once, and the first crawl of a real source removes its notices."""
    has_sources = site().database.read(active_spiders)
    runs.launch(runs.Crawl() if has_sources else runs.Crawl(DEFAULT_SPIDER, sample.SEED))
