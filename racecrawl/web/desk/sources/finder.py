"""Finding a site's boards from its home page, to tick and add."""

import json
from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import current_user
from sqlalchemy import Connection

from racecrawl.items import InputError
from racecrawl.operations.sources import DEFAULT_SPIDER, add_source, board_name, read_url
from racecrawl.reasons import unpack
from racecrawl.scope.rules import read_rules, with_board_defaults
from racecrawl.scope.seeds import Seed
from racecrawl.store.actions import record_action
from racecrawl.store.sources import saved_sources
from racecrawl.web.context import site
from racecrawl.web.desk.first_run import after_adding_sources
from racecrawl.web.desk.jobs import Job, jobs_of
from racecrawl.web.wording import reason

pages = Blueprint("finder", __name__, url_prefix="/sources/find")


@pages.route("", methods=["GET", "POST"])
def search() -> ResponseReturnValue:
    if request.method != "POST":
        return _page(jobs_of("searches").find(request.args.get("job")))
    try:
        url = read_url(request.form.get("url", ""))  # it begins with http, so it cannot be an option
        job = jobs_of("searches").start(url, lambda *_: ["sources", "find", url, "--report"])
    except InputError as error:
        return _page(None, reason(error)), 400
    return redirect(url_for(".search", job=job.id), 303)


@pages.post("/add")
def add() -> ResponseReturnValue:
    job = jobs_of("searches").find(request.form.get("job"))
    if not (report := _report(job)):
        return _page(None, _("That search is no longer kept. Search again.")), 400
    if not (ticked := [each for each in report["boards"] if each["url"] in request.form.getlist("board")]):
        return _page(job, _("Tick at least one source.")), 400
    try:
        rules = with_board_defaults(read_rules({"months": request.form.get("months")}))
    except InputError as error:
        return _page(job, reason(error)), 400
    count = site().database.write(_add, [Seed(each["url"], board_name(each), rules) for each in ticked])
    flash(_("Sources added: %(count)s. The next crawl reads them.", count=count), "good")
    return after_adding_sources()


def _report(job: Job | None) -> dict[str, Any] | None:
    return unpack(json.loads(job.output)) if job and job.is_done and job.output.rstrip().endswith("\n}") else None


def _page(job: Job | None, problem: str = "") -> str:
    is_done = bool(job and job.is_done)  # first, since it may end at any moment
    report = _report(job) if is_done else None
    addresses = {each["url"]: [each["url"], *each["aliases"]] for each in (report["boards"] if report else ())}
    rows = site().database.read(saved_sources, DEFAULT_SPIDER, [url for urls in addresses.values() for url in urls])
    saved = {board: rows[url].id for board, urls in addresses.items() for url in urls if url in rows}
    shown = {"job": job, "is_done": is_done, "report": report, "saved": saved, "problem": problem}
    months = request.form.get("months", with_board_defaults()["months"])
    return render_template("desk/source_find.html", months=months, ticked=request.form.getlist("board"), **shown)


def _add(connection: Connection, seeds: list[Seed]) -> int:
    """One that is saved already keeps what the editor has made of it."""
    saved = saved_sources(connection, DEFAULT_SPIDER, [seed.url for seed in seeds])
    new = [seed for seed in seeds if seed.url not in saved]
    for seed in new:
        add_source(connection, seed)
        record_action(connection, current_user.name, "source added", {"subject": seed.name})
    return len(new)
