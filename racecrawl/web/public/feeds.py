"""Atom and iCalendar."""

import re
from dataclasses import replace
from datetime import date, datetime

from flask import Blueprint, Response, render_template, request, url_for

from racecrawl.exchange.calendar import to_ics
from racecrawl.items import Contest, to_record
from racecrawl.web.context import site
from racecrawl.web.languages import language
from racecrawl.web.public.query import absolute, listing, published, read_filters
from racecrawl.web.wording import site_title

blueprint = Blueprint("feeds", __name__)

_ENTRIES = 100
_EVENTS = 2000  # the open ones come first, so those left out closed longest ago
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def page_url(contest: Contest) -> str:
    return absolute(url_for("public.contest", contest_id=contest.id))


def _feed(content: str | bytes, media_type: str) -> Response:
    response = Response(content, content_type=f"{media_type}; charset=utf-8")
    response.add_etag()
    response.make_conditional(request)
    return response


def _updated(*contests: Contest) -> str:
    times = (time for each in contests for time in (each.updated_at, each.published_at) if time)
    return str(to_record(max(times, default=datetime(2000, 1, 1))))


@blueprint.get("/feed.atom")
def atom() -> Response:
    found = listing(read_filters(), _ENTRIES, order="latest", with_text=True)
    xml = render_template("public/feed.xml", found=found, absolute=absolute, page_url=page_url, updated=_updated)
    return _feed(_NOT_XML.sub("", xml), "application/atom+xml")


def _calendar(contests: list[Contest]) -> Response:
    events = to_ics(contests, name=site_title(), link=page_url, lang=language(), zone=site().zone)
    return _feed(events, "text/calendar")


@blueprint.get("/calendar.ics")
def ics() -> Response:
    filters = read_filters()
    with_deadline = replace(filters, due_until=filters.due_until or date.max)
    return _calendar(listing(with_deadline, _EVENTS).contests)


@blueprint.get("/contests/<int:contest_id>/calendar.ics")
def contest_ics(contest_id: int) -> Response:
    response = _calendar([published(contest_id)])
    response.headers.set("Content-Disposition", "attachment", filename=f"contest-{contest_id}.ics")
    return response
