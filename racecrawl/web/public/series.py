"""The series, as pages and as JSON. Only published contests count, and the office's note stays out."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask_babel import gettext as _

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.series.editing import clean_grade
from racecrawl.catalog.series.estimate import Edition
from racecrawl.catalog.series.finding import grade_rank, in_order, matching
from racecrawl.catalog.series.known import series_index
from racecrawl.catalog.series.listing import PUBLIC, History, expected_soon, histories, history_of
from racecrawl.items import Contest, to_record
from racecrawl.store.browse import MAX_QUERY
from racecrawl.web.context import now, site
from racecrawl.web.paging import API_PAGE_SIZE, MAX_API_PAGE_SIZE, MAX_PAGE, page_of
from racecrawl.web.public.query import absolute, number
from racecrawl.web.wording import here

blueprint = Blueprint("series", __name__)

PAGE_SIZE = 50
MONTHS, _MOST_MONTHS = 6, 24
# Named one by one, so that a field added for editors does not become public.
_PUBLIC = ("id", "name", "aliases", "site", "grade", "is_national")


def _for_public(history: History) -> History:
    """Nothing is promised of a series that seems to have ended, or whose new editions nobody reviews."""
    is_void = history.series.is_muted or (history.expected and history.expected.has_lapsed(now().date()))
    return replace(history, expected=None) if is_void else history


def _chosen(found: list[History]) -> list[History]:
    if len(query := request.args.get("q", "")) > MAX_QUERY:
        abort(400, _("A search holds at most %(most)s characters.", most=MAX_QUERY))
    if grade := clean_grade(request.args.get("grade", "")[:MAX_QUERY]):
        found = [each for each in found if each.series.grade == grade]
    if _is_set("national"):
        found = [each for each in found if each.series.is_national]
    return [_for_public(each) for each in matching(found, query)]


def _is_set(name: str) -> bool:
    return bool(request.args.get(name)) and bool(number(name, 1, 1))


def _expected(found: list[History]) -> list[History]:
    return expected_soon(found, now().date(), number("months", MONTHS, _MOST_MONTHS))


def _history(series_id: int) -> History:
    """Otherwise the request ends: with a redirect if it was joined to another, or else as not found."""
    with site().database.reading() as connection:
        home = series_index(connection).get(series_id)
        history = history_of(connection, home.id if home else series_id, PUBLIC) or abort(404)
    if history.series.id != series_id:
        abort(redirect(url_for(str(request.endpoint), series_id=history.series.id)))
    return _for_public(history)


def timeline(history: History, page: int, statuses: tuple[str, ...]) -> dict[str, Any]:
    """One page of its contests under their editions, the newest first."""
    ids = history.contest_ids[::-1]
    pager, part = page_of(len(ids), page, PAGE_SIZE)
    contests = {each.id: each for each in site().database.read(load_contests, ids[part]) if each.status in statuses}
    editions: list[tuple[Edition, list[Contest]]] = []
    for edition in reversed(history.editions):
        if shown := [contests[each.id] for each in reversed(edition.contests) if each.id in contests]:
            editions.append((edition, shown))
    return {"history": history, "series": history.series, "editions": editions, "paging": pager}


@blueprint.get("/series")
def index() -> str:
    everything = site().database.read(histories, PUBLIC)
    found = _chosen(everything)
    expected = _expected(found)
    rows = expected if _is_set("expected") else in_order(found)
    pager, part = page_of(len(rows), number("page", 1, MAX_PAGE), PAGE_SIZE)
    return render_template(
        "public/series_list.html",
        rows=rows[part],
        paging=pager,
        total=len(found),
        expected=expected,
        months=number("months", MONTHS, _MOST_MONTHS),
        grades=sorted({each.series.grade for each in everything if each.series.grade}, key=grade_rank),
    )


@blueprint.get("/series/<int:series_id>")
def show(series_id: int) -> str:
    return render_template("public/series.html", **timeline(_history(series_id), number("page", 1, MAX_PAGE), PUBLIC))


def _record(history: History) -> dict[str, Any]:
    estimate = history.expected
    return {
        **{name: to_record(getattr(history.series, name)) for name in _PUBLIC},
        "editions": history.contest_ids,
        "expected": to_record(estimate and estimate.day),
        "is_overdue": bool(estimate and estimate.is_overdue(now().date())),
        "page_url": absolute(url_for(".show", series_id=history.series.id)),
    }


@blueprint.get("/api/series")
def records() -> dict[str, Any]:
    found = _chosen(site().database.read(histories, PUBLIC))
    found = _expected(found) if _is_set("expected") else found
    page, size = number("page", 1, MAX_PAGE), number("per_page", API_PAGE_SIZE, MAX_API_PAGE_SIZE)
    return {
        "items": [_record(each) for each in found[(page - 1) * size : page * size]],
        "total": len(found),
        "page": page,
        "per_page": size,
        "next": absolute(url_for(".records") + here(page=page + 1)) if page * size < len(found) else None,
    }


@blueprint.get("/api/series/<int:series_id>")
def record(series_id: int) -> dict[str, Any]:
    return _record(_history(series_id))
