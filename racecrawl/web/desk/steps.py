"""What the pages about contests share: reading a request, and telling the editor what a step did."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from flask import Blueprint, flash, get_template_attribute, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_babel import ngettext

from racecrawl.catalog.editing.review import ReviewError, Step
from racecrawl.store.browse import STATES, Filters
from racecrawl.web.context import now
from racecrawl.web.desk.login import desk_page
from racecrawl.web.paging import MAX_PAGE, page_of
from racecrawl.web.search import searched

PAGE_SIZE = 50
_TOLD_TITLE = 24
_NAMED_TITLE = 80
_NUMBER = re.compile(r"[0-9]{1,18}")


def blueprint(name: str) -> Blueprint:
    """A step that cannot be taken leads back to its page, with the reason."""
    pages = Blueprint(name, __name__)

    @pages.errorhandler(ReviewError)
    def refuse(error: ReviewError) -> ResponseReturnValue:
        flash(f"{_(str(error))} {_brief(error.subject, _NAMED_TITLE)}".strip(), "bad")
        return go_back()

    return pages


def go_back() -> ResponseReturnValue:
    return redirect(origin(), 303)


def origin(sent: Mapping[str, str] | None = None) -> str:
    """The page from which the form was sent, if that is one of the desk's."""
    return desk_page((request.form if sent is None else sent).get("back", ""))


def numbers(texts: Iterable[str]) -> list[int]:
    return [int(text) for text in texts if _NUMBER.fullmatch(text)]


def page_number() -> int:
    return min(max([1, *numbers(request.args.getlist("page"))]), MAX_PAGE)


def paging(total: int, size: int | None = None) -> tuple[dict[str, Any], int]:
    """For the template, and the page's offset."""
    pager, part = page_of(total, page_number(), size or PAGE_SIZE)
    return pager, part.start


def read_filters(**fixed: Any) -> Filters:
    given: dict[str, Any] = {name: request.args.get(name) or None for name in ("category", "level")}
    given["state"] = request.args["state"] if request.args.get("state") in STATES else None
    return searched(Filters.at(now(), request.args.get("q"), **given | fixed))


def _queue_args() -> dict[str, Any]:
    return {name: request.args.get(name) or None for name in ("queue", "q", "category", "level")}


def queue_url() -> str:
    return url_for("desk.queue.show", **_queue_args())


def within_queue(endpoint: str, **values: Any) -> str:
    """It stays within the queue that the editor is working through."""
    return url_for(endpoint, **_queue_args() | values)


def contest_url(race_id: int, **changes: Any) -> str:
    return within_queue("desk.contests.show", race_id=race_id, **changes)


def tell(step: Step, message: str) -> None:
    """With a button that undoes the step, and leads back to where it was taken."""
    back = origin().removeprefix(request.script_root)
    flash(get_template_attribute("desk/undo.html", "offer")(message, step.batch, back), "good")


def tell_decision(step: Step, verb: str) -> None:
    count = len(step.rows)
    rejected = ngettext("Rejected %(num)s contest.", "Rejected %(num)s contests.", count)
    words = {
        "publish": ngettext("Published %(num)s contest.", "Published %(num)s contests.", count),
        "reject": rejected,
        "no_contest": rejected,
        "decline": _("Declined. The site keeps its version."),
        "delete": ngettext("Deleted %(num)s contest.", "Deleted %(num)s contests.", count),
        "requeue": ngettext("Put %(num)s contest back in the queue.", "Put %(num)s contests back in the queue.", count),
    }
    title = (next(iter(step.rows.values())).title or "") if count == 1 else ""
    tell(step, f"{words[verb]} {_brief(title, _TOLD_TITLE)}")


def _brief(title: str, most: int) -> str:
    """A flashed message travels in a cookie."""
    return title[:most] + ("…" if title[most:] else "")
