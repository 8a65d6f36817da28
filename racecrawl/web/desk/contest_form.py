"""A contest's form: from the request, and back onto the page."""

from dataclasses import replace
from itertools import count
from typing import Any

from flask import flash, render_template, request
from flask_babel import gettext as _

from racecrawl.catalog.editing.forms import CONFLICT, CONFLICTS, FIELDS, Form, Shown, is_field
from racecrawl.catalog.editing.timetable import PART_FIELDS, field_of, part_of
from racecrawl.web.content import SHA256
from racecrawl.web.desk import kept, uploads
from racecrawl.web.desk.series.hints import offers_taken
from racecrawl.web.public.pictures import posters


def read_form(given: kept.Sent | None = None) -> Form:
    sent, files = (given.form, given.files) if given else (request.form, request.files)
    uploaded, refusals = uploads.store(files.getlist("pictures"))
    for refusal in refusals:
        flash(refusal, "bad")
    stamps = {
        name[4:]: sent[name]
        for name in sent
        if name.startswith("was-") and (is_field(name[4:]) or name == "was-images")
    }
    unticked = {name: "" for name in stamps if field_of(name) in ("is_cancelled", "removed")}
    return Form(
        typed=unticked | {name: sent[name] for name in sent if is_field(name)} | offers_taken(sent),
        stamps=stamps,
        version=sent.get("version", ""),
        reset=sent.get("reset"),
        uploaded=[*filter(SHA256.fullmatch, sent.getlist("uploaded")), *uploaded],
        removed=sent.getlist("remove"),
        poster=sent.get("poster", ""),
        poster_shown=sent.get("was-poster", ""),
        series=sent.get("series", ""),
        series_shown=sent.get("was-series", ""),
        first_round=sent.get("first-round", ""),
        problems={"images": "A picture was refused."} if refusals else {},
    )


def read_kept(sent: kept.Sent) -> Form:
    flash(_("Your session had ended, so nothing is saved yet. What you typed is below: send it again."), "warn")
    return read_form(sent)


def render(
    shown: Shown, form: Form | None = None, problems: dict[str, str] | None = None, **details: Any
) -> tuple[str, int]:
    """A form that was refused keeps what was typed. Its other fields are brought up to date."""
    if not form and (sent := kept.take()):
        form = read_kept(sent)
    is_unsaved, problems = bool(form), problems or {}
    form, poster = (form or Form()).aligned(shown), posters([shown.contest]).get(shown.contest.id, "")
    form = replace(form, poster=poster if form.poster == form.poster_shown else form.poster, poster_shown=poster)
    new, table = form.new_parts(shown), shown.timetable
    blank = {kind: next(part for n in count(1) if (part := f"{kind}.new-{n}") not in new) for kind in PART_FIELDS}
    names = [*FIELDS, *(table.name(part, each) for part in table.parts for each in PART_FIELDS[part.split(".")[0]])]
    touched = form.touched | {name: typed for name, typed in form.typed.items() if part_of(name) in new}
    parts = {part_of(name) for name in (*touched, *problems)} & {*table.parts, *new}
    unsettled = [name for name in (*touched, *["images"] * form.has_pictures) if problems.get(name) not in CONFLICTS]
    stamps = {name: shown.stamp(name) for name in (*names, "images")}
    pictures = replace(form, removed=[]).pictures(shown.contest.images)
    page = render_template(
        "desk/contest.html" if shown.contest.id else "desk/add.html",
        shown=shown,
        contest=shown.contest,
        form=form,
        values={name: shown.value(name) for name in names} | touched,
        stamps=stamps | {name: form.stamps[name] for name in unsettled if name in form.stamps and name in stamps},
        rows=[part for part in (*table.parts, *new) if part.startswith("row.")],
        is_schedule_touched=any(part.startswith("row.") for part in parts),
        has_rounds=len(table.timing.rounds) > 1 or f"round.{table.timing.first}" in parts,
        new_parts=new,
        blank_parts=blank,
        problems=problems,
        is_unsaved=is_unsaved,
        conflict=CONFLICT,
        pictures=list(dict.fromkeys(each.sha256 for each in pictures if each.sha256)),
        uploads=uploads,
        **details,
    )
    return page, 409 if any(each in CONFLICTS for each in problems.values()) else 400 if problems else 200
