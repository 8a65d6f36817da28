"""Published contests as JSON."""

from typing import Any

from flask import Blueprint, url_for

from racecrawl.catalog.closing import is_open, upcoming_deadline
from racecrawl.items import Contest, to_record
from racecrawl.web.content import render_text
from racecrawl.web.context import now
from racecrawl.web.paging import API_PAGE_SIZE, MAX_API_PAGE_SIZE
from racecrawl.web.public.feeds import page_url
from racecrawl.web.public.pictures import picture_url
from racecrawl.web.public.query import absolute, listing, number, published, read_filters
from racecrawl.web.wording import here

blueprint = Blueprint("api", __name__, url_prefix="/api")

# Named one by one, so that a field added for editors does not become public.
_PUBLIC = (
    *("id", "status", "kind", "title", "url", "urls", "links", "results", "text", "published"),
    *("deadline", "deadline_time", "deadline_zone", "deadline_evidence", "deadlines", "closes_on", "schedule"),
    *("organizers", "category", "level", "eligibility", "fee", "prize", "place", "contact", "registration_url"),
    *("images", "attachments", "revision", "published_at", "updated_at"),
    *("name", "series", "series_id", "grade", "is_cancelled", "amendments", "rounds"),
)


def _record(contest: Contest) -> dict[str, Any]:
    record = {name: to_record(getattr(contest, name)) for name in _PUBLIC}
    for image in record["images"]:
        image["stored_url"] = image["sha256"] and absolute(picture_url(contest, image["sha256"]))
    upcoming = None if contest.is_cancelled else upcoming_deadline(contest, now())
    record |= {"is_open": is_open(contest, now()), "next_deadline": to_record(upcoming)}
    return {**record, "page_url": page_url(contest)}


@blueprint.get("/contests")
def contests() -> dict[str, Any]:
    found = listing(read_filters(), number("per_page", API_PAGE_SIZE, MAX_API_PAGE_SIZE), with_text=True)
    return {
        "items": [_record(each) for each in found.contests],
        "total": found.total,
        "page": found.page,
        "per_page": found.size,
        "next": absolute(url_for(".contests") + here(page=found.page + 1)) if found.has_next else None,
    }


@blueprint.get("/contests/<int:contest_id>")
def contest(contest_id: int) -> dict[str, Any]:
    found = published(contest_id, with_text=True)
    return {**_record(found), "html": str(render_text(found, lambda sha256: absolute(picture_url(found, sha256))))}
