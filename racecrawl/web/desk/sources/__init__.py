"""Sources: the health board, and adding, previewing, changing and importing them."""

import json
import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import current_user
from sqlalchemy import Connection, Row
from werkzeug.datastructures import FileStorage

from racecrawl.exchange.source_files import import_sources
from racecrawl.items import InputError
from racecrawl.operations import sources as catalog
from racecrawl.operations.status import WEEKS, records_with_weeks
from racecrawl.reasons import Reason, unpack
from racecrawl.scope.rules import RULE_NAMES, merge_rules, rule_text, with_board_defaults
from racecrawl.scope.seeds import Seed, described, quoted, read_seed_file
from racecrawl.store import sources as store
from racecrawl.store.actions import record_action
from racecrawl.web.context import site
from racecrawl.web.desk import excel, excel_lists
from racecrawl.web.desk.jobs import jobs_of
from racecrawl.web.desk.runs import crawling, start_crawl
from racecrawl.web.paging import page_of
from racecrawl.web.wording import reason

PAGE_SIZE = 200
MAX_PREVIEWS = 3
MAX_PREVIEW_SECONDS = 120
MAX_SEARCH_SECONDS = 240

_FIELDS = ("url", "name", *RULE_NAMES)
_LATEST = 10
_MAX_QUERY = 200
_MAX_BAD_ROWS = 200

pages = Blueprint("sources", __name__, url_prefix="/sources")


@pages.get("")
def board() -> ResponseReturnValue:
    words = request.args.get("q", "")[:_MAX_QUERY]
    group = request.args.get("show") if request.args.get("show") in (*store.GROUPS, store.QUIET) else None
    if excel.is_wanted():
        return excel_lists.sources(group, words)
    with site().database.reading() as connection:
        sizes: dict[Any, int] = store.group_sizes(connection, words)
        sizes |= {None: sum(sizes.values()), store.QUIET: store.count_quiet(connection, words)}
        paging, part = page_of(sizes[group], request.args.get("page", 1, type=int), PAGE_SIZE)
        rows = store.sources_by_health(connection, group, words, part.start, PAGE_SIZE)
        records = records_with_weeks(connection, rows)
    shown = {"sources": records, "sizes": sizes, "group": group, "words": words, "weeks": WEEKS}
    return render_template("desk/sources.html", paging=paging, **shown, **crawling())


@pages.post("/<int:number>/crawl")
def crawl(number: int) -> ResponseReturnValue:
    return start_crawl(_source(number))


@pages.post("/<int:number>/<any(pause, resume):step>")
def steer(number: int, step: str) -> ResponseReturnValue:
    def work(connection: Connection) -> None:
        row = catalog.set_paused(connection, str(number), step == "pause")
        _record(connection, "source paused" if row.is_paused else "source resumed", row)

    name = _label(_source(number))
    site().database.write(work)
    flash(_("Paused: %(name)s", name=name) if step == "pause" else _("Resumed: %(name)s", name=name), "good")
    return redirect(url_for(".board"), 303)


@pages.post("/<int:number>/<any(trust, distrust):step>")
def trust(number: int, step: str) -> ResponseReturnValue:
    def work(connection: Connection) -> None:
        row = catalog.set_trusted(connection, str(number), step == "trust")
        _record(connection, "source trusted" if row.is_trusted else "source no longer trusted", row)

    name = _label(_source(number))
    site().database.write(work)
    flash(_("Trusted: %(name)s", name=name) if step == "trust" else _("No longer trusted: %(name)s", name=name), "good")
    return redirect(url_for(".edit", number=number), 303)


@pages.post("/<int:number>/forget")
def forget(number: int) -> ResponseReturnValue:
    def work(connection: Connection) -> None:
        _record(connection, "source changed", catalog.forget_learnt(connection, str(number)))

    _source(number)
    site().database.write(work)
    flash(_("Forgotten. The next crawl finds out afresh how to read it."), "good")
    return redirect(url_for(".edit", number=number), 303)


@pages.post("/<int:number>/remove")
def remove(number: int) -> ResponseReturnValue:
    def work(connection: Connection) -> None:
        store.delete_source(connection, source)
        _record(connection, "source removed", source)

    source = _source(number)
    site().database.write(work)
    flash(_("Removed: %(name)s. Its notices and contests stay.", name=_label(source)), "good")
    return redirect(url_for(".board"), 303)


@pages.route("/import", methods=["GET", "POST"])
def import_file() -> ResponseReturnValue:
    outcome: dict[str, Any] = {}
    if request.method == "POST":
        upload = request.files.get("file")
        outcome = _import(upload) if upload else {"problem": _("Choose a file first.")}
    lines = site().database.read(store.saved_directives, catalog.DEFAULT_SPIDER)
    return render_template("desk/source_import.html", lines=lines, **outcome), 400 if "problem" in outcome else 200


def _source(number: int) -> Row[Any]:
    return (site().database.read(store.find_sources, None, id=number) or abort(404))[0]


def _label(source: Row[Any]) -> str:
    """Short, since a flashed message travels in a cookie."""
    return str(source.name or source.url)[:120]


def _record(connection: Connection, verb: str, source: Row[Any]) -> None:
    record_action(connection, current_user.name, verb, {"subject": source.name or source.url})


@pages.route("/new", endpoint="add", methods=["GET", "POST"])
@pages.route("/<int:number>", methods=["GET", "POST"])
def edit(number: int | None = None) -> ResponseReturnValue:
    source = None if number is None else _source(number)
    if request.method != "POST":
        return _form(source)
    typed = {name: request.form.get(name, "").strip() for name in _FIELDS}
    if not source and "months" not in request.form:  # a pasted address, whose form shows no rules
        typed |= _default_texts()
    try:
        seed = described(catalog.read_url(typed["url"]), typed)
        if not source and (saved := site().database.read(store.saved_sources, catalog.DEFAULT_SPIDER, [seed.url])):
            flash(_("That address is a source already. Here it is, unchanged."), "warn")
            return redirect(url_for(".edit", number=saved[seed.url].id), 303)
        if request.form.get("step") not in ("save", "crawl"):
            return _preview(source, seed, typed)
        row = site().database.write(_save, source, seed)
    except InputError as error:
        return _form(source, typed, str(error)), 400
    flash(_("Saved: %(name)s", name=_label(row)), "good")
    return start_crawl(row) if request.form["step"] == "crawl" else redirect(url_for(".edit", number=row.id), 303)


def _default_texts() -> dict[str, str]:
    return {name: rule_text(value) for name, value in with_board_defaults().items()}


def _save(connection: Connection, source: Row[Any] | None, seed: Seed) -> Row[Any]:
    row = catalog.edit_source(connection, str(source.id), seed) if source else catalog.add_source(connection, seed)[0]
    if row != source:
        _record(connection, "source changed" if source else "source added", row)
    return row


def _preview(source: Row[Any] | None, seed: Seed, typed: dict[str, str]) -> ResponseReturnValue:
    """Each value shares one argument with its option, and the URL begins with http, so none can be an option."""
    spider = source.spider if source else catalog.DEFAULT_SPIDER
    options = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={rule_text(value)}")
        for name, value in merge_rules(seed.rules).items()
    ]
    arguments = ["sources", "add", seed.url, "--preview", "--json", f"--spider={spider}", *options]
    job = jobs_of("previews").start(typed | {"url": seed.url}, lambda *_: arguments)
    return redirect(f"{request.script_root}{request.path}?preview={job.id}", 303)


def _form(source: Row[Any] | None, typed: dict[str, str] | None = None, problem: str = "") -> str:
    shown: dict[str, Any] = {}
    if not typed and (job := jobs_of("previews").find(request.args.get("preview"))):
        is_done = job.is_done
        typed, shown["preview"] = job.subject, {"is_done": is_done, "problem": job.problem}
        report = json.loads(job.output) if is_done and job.output.rstrip().endswith("\n}") else None
        shown["report"] = report and report | unpack(report["coded"])
    if source:
        saved = {"url": source.url, "name": source.name, **(source.rules or {})}
        typed = typed or {name: rule_text(value) for name, value in saved.items()}
        shown["source"] = site().database.read(records_with_weeks, [source])[0]
        shown["latest"] = site().database.read(store.latest_notices, source.url, _LATEST)
    problems = {"url": problem} if problem else {}
    if isinstance(problem, Reason) and problem.code == "input/field":
        problems = {problem.arguments["name"]: problem.arguments["why"]}
    return render_template(
        "desk/source.html", values=typed or _default_texts(), problems=problems, weeks=WEEKS, **shown
    )


def _import(upload: FileStorage) -> dict[str, Any]:
    name, database = (upload.filename or "")[-100:], site().database
    suffix = re.search(r"\.[a-zA-Z]{1,5}\Z", name)
    warnings: list[str] = []
    with TemporaryDirectory(prefix="racecrawl-") as folder:
        upload.save(path := Path(folder, "upload" + (suffix[0] if suffix else "")))
        try:
            entries = list(read_seed_file(path, warnings.append))  # first, so that a broken file changes nothing
        except InputError as error:
            return {"problem": reason(error).replace(str(path), name)}
    defaults = with_board_defaults() if request.form.get("as_boards") else None
    counts, bad = import_sources(database, entries, catalog.DEFAULT_SPIDER, defaults)
    database.write(record_action, current_user.name, "sources imported", {"subject": name})
    return {
        "counts": counts,
        "bad_count": len(bad),
        "bad": [
            replace(line, origin=line.origin.replace(str(path), name), text=quoted(line.text))
            for line in bad[:_MAX_BAD_ROWS]
        ],
        "warnings": [reason(each).replace(str(path), name) for each in warnings],
    }
