"""The words and helpers that the templates about contests use, under the name `desk`."""

import tomllib
from functools import partial
from importlib.resources import files
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from flask import Blueprint, request, url_for
from flask_babel import lazy_gettext

from racecrawl import sample
from racecrawl.catalog.publishing.certainty import CONTEST_DOUBTS
from racecrawl.catalog.series.known import get_series
from racecrawl.extract.flags import EXPLANATIONS
from racecrawl.web import wording
from racecrawl.web.content import render_text
from racecrawl.web.context import site
from racecrawl.web.desk.steps import contest_url

WORDS = tomllib.loads((files(__package__) / "labels.toml").read_text("utf-8"))
_LABELS = {table: {key: lazy_gettext(word) for key, word in words.items()} for table, words in WORDS.items()}


def _picture_url(sha256: str, small: int | None = None) -> str:
    return url_for("desk.contests.picture", sha256=sha256, small=small)


def _value(name: str, value: Any) -> str:
    """A field's value, as a record holds it, in words."""
    named = {"flags": _LABELS["flags"].copy, "kind": _LABELS["kinds"].copy, "role": _LABELS["roles"].copy}
    labels = {"category": wording.categories, "level": wording.levels, **named}.get(name, dict)()
    if name == "images":
        return str(len(value)) if isinstance(value, list) else ""
    if name == "series_id" and value:
        series = site().database.read(get_series, int(value))
        return series.name if series else f"#{value}"
    if name == "is_cancelled":
        return str(_LABELS["fields"][name]) if value else ""
    parts = value if isinstance(value, list) else [value or ""]
    return "; ".join(str(each["name"] if isinstance(each, dict) else labels.get(each, each)) for each in parts)


def _source(url: str | None, names: dict[str, str]) -> str:
    if url == sample.SEED:
        return str(lazy_gettext("The built-in sample"))
    return names.get(url or "") or urlsplit(url or "").hostname or ""


_HELPERS = SimpleNamespace(
    **_LABELS,
    explanations=EXPLANATIONS,
    doubts=CONTEST_DOUBTS,
    contest_url=contest_url,
    picture_url=_picture_url,
    text=partial(render_text, picture_url=_picture_url),
    value=_value,
    source=_source,
    this_page=lambda: request.full_path.rstrip("?"),
)

pages = Blueprint("labels", __name__)
pages.record_once(lambda state: state.app.jinja_env.globals.update(desk=_HELPERS))
