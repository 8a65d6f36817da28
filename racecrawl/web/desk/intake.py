"""Fills in "Add a contest" from a pasted text or link, or from files. Nothing is saved until the editor says so."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from flask import abort, current_app, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import current_user
from itsdangerous import BadData, URLSafeSerializer
from werkzeug.exceptions import RequestEntityTooLarge

from racecrawl.catalog import intake
from racecrawl.catalog.editing.forms import Form, Shown
from racecrawl.catalog.matching.later import later_kind
from racecrawl.catalog.suggestions import SENTENCES
from racecrawl.extract.brought import Reading
from racecrawl.extract.pasted import has_heading, link_in, notice_from_message, read_message
from racecrawl.extract.scans.marks import find_marks
from racecrawl.items import InputError
from racecrawl.reasons import Reason
from racecrawl.web.context import now, site
from racecrawl.web.desk import steps, uploads
from racecrawl.web.desk.contest_form import render
from racecrawl.web.desk.jobs import Job, Jobs, jobs_of
from racecrawl.web.wording import reason

MAX_PASTED = 50_000
MAX_FILES = 10
MAX_READINGS = 3
MAX_SECONDS = 300

pages = steps.blueprint("intake")
pages.record_once(
    lambda state: state.app.extensions.update(
        readings=Jobs(state.app.extensions["racecrawl"].environment, MAX_READINGS, MAX_SECONDS)
    )
)


@dataclass(frozen=True)
class Order:
    """What a job was asked to read."""

    text: str
    link: str | None
    files: tuple[str, ...]
    contents: str = field(repr=False)  # a hash, since two posters may have one name


@pages.app_template_global()
def intake_limits() -> dict[str, Any]:
    sizes = {"count": MAX_FILES, "total": uploads.MAX_TOTAL_BYTES >> 20}
    words = _("At most %(count)s files, and %(total)s MB in all.", **sizes)
    return {"files": MAX_FILES, "bytes": uploads.MAX_TOTAL_BYTES, "words": words}


@pages.post("/contests/read")
def read() -> ResponseReturnValue:
    text, files = request.form.get("pasted", ""), list(filter(None, request.files.getlist("files")))
    try:
        if len(text) > MAX_PASTED:
            raise InputError(Reason("intake/too long", count=MAX_PASTED))
        if len(files) > MAX_FILES:
            raise InputError(intake_limits()["words"])
        link, message = link_in(text), read_message(text)
        if link or files:
            names = tuple(PureWindowsPath(str(each.filename)).name[-80:] for each in files)
            return redirect(url_for(".result", job=_start(text, link, names, [each.read() for each in files]).id), 303)
        if not message.text:
            raise InputError(Reason("intake/nothing"))
    except (InputError, ValueError) as error:
        return _refusal([str(error)], text)
    blank = notice_from_message(message.text, message.url, site().lexicon)
    reading = intake.read_notice(blank, message.sent or now().date(), site().lexicon)
    if not (has_heading(blank, message.text) or later_kind(reading.notice, site().lexicon)):
        reading.remarks.append(Reason("intake/no title"))
    return show(reading)


def _start(text: str, link: str | None, names: tuple[str, ...], contents: list[bytes]) -> Job:
    def arguments(_job: Job, folder: Path) -> list[str]:
        for number, data in enumerate(contents):
            (folder / str(number)).write_bytes(data)
        order = {"text": text, "link": link, "files": names, "today": now().date().isoformat()}
        (folder / "order.json").write_text(json.dumps(order), "utf-8")
        return ["extract", "--order", str(folder / "order.json")]

    return jobs_of("readings").start(
        Order(text, link, names, hashlib.sha256(b"".join(contents)).hexdigest()), arguments
    )


@pages.get("/contests/read")
def result() -> ResponseReturnValue:
    if not (job := jobs_of("readings").find(request.args.get("job"))):
        if request.args.get("job"):
            flash(_("That reading is no longer kept. Paste or choose it again."), "warn")
        return redirect(url_for("desk.contests.add"), 303)
    if not job.is_done:
        return render(Shown(), waiting=job.subject)
    if job.problem:
        current_app.logger.warning("Reading for the desk failed: %s", job.problem)
        why = job.problem if isinstance(job.problem, Reason) else ""
        return _refusal([Reason("intake/failed", why=why)], job.subject.text)
    reading = Reading.from_record(json.loads(job.output))
    if not (reading.notice.title or reading.notice.text or reading.notice.images):
        return _refusal(reading.remarks or [Reason("intake/nothing")], job.subject.text, job.subject.link)
    return show(reading)


def _refusal(problems: list[str], pasted: str, link: str | None = None) -> ResponseReturnValue:
    is_list = Reason("intake/list") in problems
    pasted = f"{link}\n{pasted.replace(link, '').strip()}" if link else pasted
    return render(Shown(), refusals=map(reason, problems), pasted=pasted, list_url=is_list and link)[0], 400


def show(reading: Reading, form: Form | None = None, problems: dict[str, str] | None = None) -> ResponseReturnValue:
    """The form carries the reading, so that it can still be saved after a restart."""
    notice, lexicon = reading.notice, site().lexicon
    details = {
        "notice": notice,
        "carried": _signer().dumps(reading.to_record()),
        "remarks": list(map(reason, reading.remarks)),
        "kind": later_kind(notice, lexicon),
        "likes": site().database.read(intake.likes_of, notice, now().date(), lexicon),
        "sentences": SENTENCES,
        "marks": find_marks(reading.scans, notice.deadline_evidence or "", lexicon),
    }
    return render(intake.draft_of(notice), form, problems, **details)


def carried(sent: Mapping[str, str]) -> Reading | None:
    try:
        record = _signer().loads(sent["reading"]) if sent.get("reading") else None
    except BadData:
        abort(400, _("This form is out of date, so nothing was changed. Go back, reload the page and try again."))
    return Reading.from_record(record) if record else None


def _signer() -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt="reading")


@pages.post("/contests/read/attach")
def attach() -> ResponseReturnValue:
    """To the chosen contest, or else to one that the editor goes on to search for."""
    reading, database, lexicon = carried(request.form) or abort(400), site().database, site().lexicon
    if not (race_id := next(iter(steps.numbers(request.form.getlist("contest"))), None)):
        return redirect(
            url_for("desk.later.show", notice_id=database.write(intake.keep_reading, reading, lexicon)), 303
        )
    step = database.write(intake.attach_reading, current_user.name, reading, race_id, lexicon)
    is_public = step.rows[race_id].status == "published"
    steps.tell(
        step, _("Added. The public sees any change once you accept it.") if is_public else _("Added to its contest.")
    )
    return redirect(url_for("desk.contests.show", race_id=race_id), 303)


@pages.errorhandler(RequestEntityTooLarge)
def too_large(_error: Exception) -> ResponseReturnValue:
    flash(intake_limits()["words"], "bad")
    return redirect(url_for("desk.contests.add"), 303)
