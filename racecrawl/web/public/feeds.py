"""Atom and iCalendar."""

import re
from dataclasses import replace
from datetime import date, datetime

from flask import Blueprint, Response, render_template, request, url_for
from flask_babel import gettext as _

from racecrawl.catalog.closing import is_open
from racecrawl.catalog.later.standing import cancellation_of, moves_to
from racecrawl.exchange.calendar import to_ics
from racecrawl.items import Contest, to_record
from racecrawl.web.context import now, site
from racecrawl.web.languages import language
from racecrawl.web.public.query import absolute, listing, published, read_filters
from racecrawl.web.wording import deadline_label, next_deadline, site_title, zone_words

blueprint = Blueprint("feeds", __name__)

_ENTRIES = 100
_EVENTS = 2000  # the open ones come first, so those left out closed longest ago
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def page_url(contest: Contest) -> str:
    return absolute(url_for("public.contest", contest_id=contest.id))


def conditional(response: Response) -> Response:
    response.add_etag()
    response.make_conditional(request)
    return response


def _feed(content: str | bytes, media_type: str) -> Response:
    return conditional(Response(content, content_type=f"{media_type}; charset=utf-8"))


def _updated(*contests: Contest) -> str:
    times = (time for each in contests for time in (each.updated_at, each.published_at) if time)
    return str(to_record(max(times, default=datetime(2000, 1, 1))))


def _standing_words(contest: Contest) -> str:
    """How an entry begins: that it is cancelled, or its next deadline."""
    if contest.is_cancelled:
        notice = cancellation_of(contest)
        return " ".join(filter(None, [_("This contest has been cancelled."), notice.title if notice else None]))
    words = [] if is_open(contest, now()) else [_("Closed")]
    if due := next_deadline(contest):
        moment = [deadline_label(due.level), str(due.date), due.time, zone_words(due.date, due.time, due.zone)]
        words.append(" ".join(filter(None, moment)))
        if moves := moves_to(contest, due.date, due.level):
            words.append(_("Earlier deadline: %(day)s", day=moves[0].old_deadline))
    return " · ".join(words)


@blueprint.get("/feed.atom")
def atom() -> Response:
    found = listing(replace(read_filters(), keeps_cancelled=True), _ENTRIES, order="latest", with_text=True)
    xml = render_template(
        "public/feed.xml",
        found=found,
        absolute=absolute,
        page_url=page_url,
        updated=_updated,
        standing_words=_standing_words,
    )
    return _feed(_NOT_XML.sub("", xml), "application/atom+xml")


def _calendar(contests: list[Contest]) -> Response:
    events = to_ics(contests, name=site_title(), link=page_url, lang=language(), zone=site().zone)
    return _feed(events, "text/calendar")


@blueprint.get("/calendar.ics")
def ics() -> Response:
    filters = read_filters()
    with_deadline = replace(filters, due_until=filters.due_until or date.max, keeps_cancelled=True)
    return _calendar(listing(with_deadline, _EVENTS).contests)


@blueprint.get("/contests/<int:contest_id>/calendar.ics")
def contest_ics(contest_id: int) -> Response:
    response = _calendar([published(contest_id)])
    response.headers.set("Content-Disposition", "attachment", filename=f"contest-{contest_id}.ics")
    return response
