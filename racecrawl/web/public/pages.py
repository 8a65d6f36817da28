"""The list, the month calendar and a contest's page."""

import re
from calendar import Calendar
from collections import defaultdict
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.later.standing import registration_link
from racecrawl.store.browse import contest_deadlines
from racecrawl.web.content import picture_response, render_text
from racecrawl.web.context import now, site
from racecrawl.web.public.pictures import WIDTHS, picture_url, posters, stored_pictures
from racecrawl.web.public.query import listing, published, read_filters
from racecrawl.web.search import suggestions
from racecrawl.web.wording import here

blueprint = Blueprint("public", __name__)

_PAGE_SIZE = 20
_NAMED_A_DAY = 6
_MONTH = re.compile(r"((?:19|20|21)[0-9]{2})-(0?[1-9]|1[0-2])")


@blueprint.get("/")
def index() -> ResponseReturnValue:
    filters = read_filters()
    found = listing(filters, _PAGE_SIZE, order="best")
    if found.total and found.page > found.last_page:
        return redirect(url_for(".index") + here(page=found.last_page))
    return render_template("public/index.html", filters=filters, found=found, posters=posters(found.contests))


@blueprint.get("/calendar")
def calendar() -> str:
    filters = read_filters()
    if not (given := _MONTH.fullmatch(request.args.get("month") or f"{filters.today:%Y-%m}")):
        abort(400, _("“month” must be a year and a month, such as 2026-05."))
    first = date(int(given[1]), int(given[2]), 1)
    following = (first + timedelta(days=31)).replace(day=1)
    start = max(first, filters.due_from or first)
    end = min(following - timedelta(days=1), filters.due_until or following)
    due = defaultdict(list)
    for row in site().database.read(contest_deadlines, replace(filters, due_from=start, due_until=end)):
        for day in {row.deadline, row.closes_on}:
            if start <= day <= end:
                due[day].append(row.id)
    named = site().database.read(load_contests, [*{each for ids in due.values() for each in ids[:_NAMED_A_DAY]}])
    return render_template(
        "public/calendar.html",
        filters=filters,
        first=first,
        neighbours=(first - timedelta(days=1), following),
        weeks=Calendar().monthdatescalendar(first.year, first.month),
        due=dict(sorted(due.items())),
        named={each.id: each for each in named if each.status == "published"},
        named_a_day=_NAMED_A_DAY,
    )


@blueprint.get("/contests/<int:contest_id>")
def contest(contest_id: int) -> str:
    found = published(contest_id, with_text=True)
    text = render_text(found, partial(picture_url, found), highlight=found.deadline_evidence)
    poster = posters([found]).get(found.id)
    further = [each for each in stored_pictures(found) if each != poster and each not in text]
    return render_template(
        "public/contest.html",
        contest=found,
        text=text,
        poster=poster,
        further_pictures=further,
        registration=registration_link(found, now()),
    )


@blueprint.get("/contests/<int:contest_id>/pictures/<sha256>")
def picture(contest_id: int, sha256: str) -> Response:
    if sha256 not in stored_pictures(published(contest_id)):
        abort(404)
    return picture_response(sha256, public=True, width=WIDTHS.get(request.args.get("size", "")))


blueprint.add_app_template_global(picture_url, "public_picture_url")
blueprint.add_app_template_global(suggestions, "search_suggestions")
