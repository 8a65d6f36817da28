"""The words and helpers that the templates about contests use, under the name `desk`."""

from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from flask import Blueprint, request, url_for
from flask_babel import lazy_gettext as _
from markupsafe import Markup

from racecrawl.extract.flags import EXPLANATIONS
from racecrawl.items import Notice
from racecrawl.operations.times import local_time
from racecrawl.scope.urls import is_http
from racecrawl.web import wording
from racecrawl.web.content import render_text
from racecrawl.web.desk.steps import contest_url

FIELDS = {
    "title": _("Title"),
    "deadline": _("Deadline"),
    "deadline_time": _("Time of day"),
    "category": _("Category"),
    "level": _("Level"),
    "organizers": _("Organisers"),
    "eligibility": _("Who may enter"),
    "fee": _("Fee"),
    "prize": _("Top prize"),
    "place": _("Place"),
    "published": _("Date of the notice"),
    "registration_url": _("Registration link"),
    "url": _("Link to the notice"),
    "text": _("Text"),
    "images": _("Pictures"),
    "attachments": _("Attachments"),
    "flags": _("Flags"),
    "kind": _("Kind"),
}
STATUSES = {
    "new": _("Awaiting review"),
    "published": _("On the site"),
    "rejected": _("Rejected"),
    "deleted": _("Deleted"),
    "merged": _("Merged"),
}
KINDS = {"contest": _("Call for entries"), "result": _("Results notice"), "other": _("Other notice")}
FLAGS = {
    "poster": _("Picture only"),
    "scan": _("Scanned file"),
    "old_doc": _("Old Word file"),
    "login": _("Needs a login"),
    "wechat": _("On WeChat"),
    "unreadable": _("Unreadable"),
}
ROLES = {
    "registration": _("Registration"),
    "submission": _("Submission"),
    "event": _("Event"),
    "other": _("Other date"),
}
VERBS = {
    "publish": _("published"),
    "reject": _("rejected"),
    "delete": _("deleted"),
    "requeue": _("put back in the queue"),
    "edit": _("edited"),
    "add": _("added by hand"),
    "import": _("imported"),
    "merge": _("merged"),
    "split": _("split"),
    "rescue": _("rescued"),
    "dismiss": _("kept apart"),
    "undo": _("undid"),
}


def _picture_url(sha256: str, small: int | None = None) -> str:
    return url_for("desk.contests.picture", sha256=sha256, small=small)


def _text(notice: Notice, highlight: str | None = None) -> Markup:
    return render_text(notice, _picture_url, highlight=highlight)


def _value(name: str, value: Any) -> str:
    """A field's value, as a record holds it, in words."""
    names = {"category": wording.categories, "level": wording.levels, "flags": FLAGS.copy, "kind": KINDS.copy}
    labels = names.get(name, dict)()
    if name == "images":
        return str(len(value)) if isinstance(value, list) else ""
    parts = value if isinstance(value, list) else [value or ""]
    return "; ".join(str(each["name"] if isinstance(each, dict) else labels.get(each, each)) for each in parts)


def _source(url: str | None, names: dict[str, str]) -> str:
    return names.get(url or "") or urlsplit(url or "").hostname or ""


_HELPERS = SimpleNamespace(
    fields=FIELDS,
    statuses=STATUSES,
    kinds=KINDS,
    flags=FLAGS,
    explanations=EXPLANATIONS,
    roles=ROLES,
    verbs=VERBS,
    contest_url=contest_url,
    picture_url=_picture_url,
    text=_text,
    value=_value,
    source=_source,
    local_time=local_time,
    is_link=is_http,
    this_page=lambda: request.full_path.rstrip("?"),
)

pages = Blueprint("labels", __name__)
pages.record_once(lambda state: state.app.jinja_env.globals.update(desk=_HELPERS))
