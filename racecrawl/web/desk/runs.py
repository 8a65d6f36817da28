"""Crawls: starting them, watching them, pausing them, and their reports."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import current_user
from sqlalchemy import Connection, Row

from racecrawl import sample
from racecrawl.items import InputError
from racecrawl.operations import runs
from racecrawl.operations.sources import DEFAULT_SPIDER
from racecrawl.reasons import Reason
from racecrawl.store.actions import record_action
from racecrawl.store.runs import find_run
from racecrawl.store.sources import active_spiders, saved_directives, saved_sources
from racecrawl.web.context import site
from racecrawl.web.desk import excel, excel_lists
from racecrawl.web.desk.jobs import Job, jobs_of
from racecrawl.web.wording import reason

MAX_CRAWLS = 4
MAX_CRAWL_SECONDS = 12 * 3600

_LISTED = 30

pages = Blueprint("runs", __name__, url_prefix="/runs")


@dataclass(frozen=True)
class Crawl:
    """Of one source, or else of every spider's."""

    spider: str | None = None
    url: str | None = None
    name: str | None = None


@pages.app_template_global()
def own_spider(run: Mapping[str, Any]) -> str:
    """The default spider's name would tell an editor nothing."""
    return " ".join(filter(None, [run["spider"] != DEFAULT_SPIDER and run["spider"], run["shard"]]))


@pages.app_template_global()
def source_name(url: str | None, saved: Mapping[str | None, Row[Any]]) -> str | None:
    return str(_("The built-in sample")) if url == sample.SEED else (url in saved and saved[url].name) or url


@pages.app_template_filter()
def with_source_name(why: str, saved: Mapping[str | None, Row[Any]]) -> str:
    if not (isinstance(why, Reason) and "source" in why.arguments):
        return why
    return Reason(why.code, **why.arguments | {"source": source_name(why.arguments["source"], saved)})


def named_sources(connection: Connection, records: list[dict[str, Any]]) -> dict[str, Row[Any]]:
    """The saved sources that a list of these runs names: a run's only one, and those in its failures."""
    saved: dict[str, Row[Any]] = {}
    for run in records:
        urls = [seed["source"] for seed in run.get("seeds", [])[:1]]
        urls += filter(None, (getattr(each, "arguments", {}).get("source") for each in run.get("failures", ())))
        saved |= saved_sources(connection, run["spider"], urls)
    return saved


@pages.post("", endpoint="crawl_all")
def start_crawl(source: Row[Any] | None = None) -> ResponseReturnValue:
    """Of one source, or of all that are not paused."""
    if not source and not site().database.read(active_spiders):
        flash(_("There is no source to crawl. Add one, or resume one."), "warn")
        return redirect(url_for("desk.sources.board"), 303)
    launch(Crawl(source.spider, source.url, source.name) if source else Crawl())
    return redirect(url_for("desk.runs.recent"), 303)


def launch(crawl: Crawl) -> None:
    """What keeps it from starting is flashed."""
    jobs = jobs_of("crawls")
    directives = site().database.read(saved_directives, crawl.spider) if crawl.spider else []
    known = jobs.all()
    try:
        if jobs.start(crawl, partial(crawl_arguments, directives)) not in known:
            _record("crawl started", crawl.name or source_name(crawl.url, {}) or _("All sources"))
    except InputError as error:
        flash(reason(error), "bad")


def crawl_arguments(directives: list[str], job: Job, folder: Path) -> list[str]:
    # The setting ends a crawl that has outlived the server.
    options = ["-L", "WARNING", "-a", f"_job={job.id}", "-s", f"CLOSESPIDER_TIMEOUT={MAX_CRAWL_SECONDS}"]
    options += ["-s", "RACECRAWL_WAIT_FOR_HOSTS=1"]
    if job.subject.url:
        # In a file, a comma in the URL parts nothing, and the saved + and - lines hold as in a crawl of all.
        (seeds := folder / "seeds.txt").write_text("\n".join([*directives, job.subject.url]), "utf-8")
        options += ["-a", f"seeds={seeds}"]
    return ["crawl", job.subject.spider or "--all", *options]


def _record(verb: str, subject: str) -> None:
    site().database.write(record_action, current_user.name, verb, {"subject": subject})


def crawling() -> dict[str, Any]:
    """For the template: `live` runs, and the desk's `jobs`, of which some are `starting` and have no run yet."""
    jobs = {job.id: job for job in jobs_of("crawls").all()}
    unended = [job for job in jobs.values() if not job.is_done]
    live = site().database.read(runs.live_records)
    starting = [job for job in unended if job.id not in {run["job"] for run in live}]
    return {"live": live, "jobs": jobs, "starting": starting}


@pages.get("")
def recent() -> ResponseReturnValue:
    if excel.is_wanted():
        return excel_lists.runs()
    return render_template("desk/runs.html", **lately())


def lately() -> dict[str, Any]:
    """For the template: what `crawling` gives, the `runs` that have ended, and the jobs that have `failed`."""
    now = crawling()
    records = site().database.read(runs.run_records, _LISTED)
    ended = [run for run in records if run["state"] not in ("running", "paused")]
    ending = {run["job"] for run in records if run["ended_at"]}
    latest = {job.subject: job for job in now["jobs"].values()}  # a failure shows until the next try
    jobs = list(now["jobs"].values())
    since = max((place for place, job in enumerate(jobs) if not job.subject.url), default=0)
    failed = [job for job in jobs[since:] if job is latest[job.subject] and job.is_done and job.problem]
    failed = [job for job in failed if not job.was_stopped]
    failures = {job.id: failures_of(job, records) for job in failed}
    saved = site().database.read(named_sources, records)
    return {"runs": ended, "ending": ending, "failed": failed, "failures": failures, "saved": saved, **now}


def failures_of(job: Job, records: list[dict[str, Any]]) -> list[str]:
    """Those of its runs have codes, which its log lacks. A spider that never began has no run."""
    coded = [each for run in records if run["job"] == job.id for each in run.get("failures", ())]
    problem = job.problem or ""
    lines = [problem] if isinstance(problem, Reason) else problem.splitlines()
    return [*coded, *(line for line in lines if not any(line in each for each in coded))]


@pages.get("/<int:number>")
def report(number: int) -> ResponseReturnValue:
    with site().database.reading() as connection:
        run = runs.run_record(connection, find_run(connection, number) or abort(404))
        saved = saved_sources(connection, run["spider"], [seed["source"] for seed in run.get("seeds", [])])
    return render_template("desk/run.html", run=run, saved=saved, job=jobs_of("crawls").find(run["job"]))


@pages.post("/<int:number>/<any(pause, resume):step>")
def steer(number: int, step: str) -> ResponseReturnValue:
    try:
        site().database.write(runs.set_paused, number, step == "pause")
        _record("crawl paused" if step == "pause" else "crawl resumed", f"#{number}")
    except InputError as error:
        flash(reason(error), "warn")
    return redirect(url_for(".recent"), 303)


@pages.post("/<int:number>/stop")
def stop(number: int) -> ResponseReturnValue:
    """Through the database, so it reaches a crawl that this process did not start."""
    row = site().database.read(find_run, number) or abort(404)
    try:
        if site().database.write(runs.stop_run, number):
            _record("crawl stopped", f"#{number}")
        if job := jobs_of("crawls").find(row.job):
            job.was_stopped = True
    except InputError as error:
        flash(reason(error), "warn")
    return redirect(url_for(".recent"), 303)
