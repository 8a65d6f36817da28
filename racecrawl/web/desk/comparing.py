"""Two values of a contest's field, in words. Templates know these helpers under the name `compare`."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from flask import Blueprint
from flask_babel import gettext as _

from racecrawl.catalog.editing.changes import Changes, changes_of
from racecrawl.catalog.series.known import get_series
from racecrawl.web import wording
from racecrawl.web.context import site
from racecrawl.web.desk.labels import WORDS

# Of a round, a row of the schedule, a later notice or a file, in this order.
_PARTS = (
    *("level", "role", "title", "name", "start", "date", "time", "zone", "deadline", "deadline_time", "deadline_zone"),
    *("new_deadline", "evidence", "how_to_enter", "registration_url", "contact", "attachments"),
)


def label(name: str) -> str:
    derived = {
        "deadline_evidence": _("The deadline’s sentence"),
        "deadlines": _("Deadlines by level"),
        "amendments": _("Later notices"),
    }
    english = WORDS["fields"].get(name, name)
    return str(derived.get(name) or _(english))


def lines(name: str, value: Any) -> list[str]:
    """One for each of a list's records, and none for a blank."""
    if name == "series_id" and value:
        series = site().database.read(get_series, value)
        return [series.name if series else f"#{value}"]
    if isinstance(value, list) and all(isinstance(each, dict) for each in value):
        return [_record(name, each) for each in value]
    return [_words(name, value)] if value else []


def _record(name: str, record: Mapping[str, Any]) -> str:
    parts = (*_PARTS, "url") if name == "attachments" else _PARTS  # a file may keep its name and lead elsewhere
    return " · ".join(line for part in parts for line in lines(part, record.get(part)))


def _words(name: str, value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(_words(name, each) for each in value)
    if value is True:
        return str(_("Yes"))
    if name in ("category", "level"):
        return str((wording.categories() if name == "category" else wording.levels()).get(value, value))
    word = WORDS.get({"role": "roles", "kind": "kinds"}.get(name, name), {}).get(value)
    return str(_(word) if word else value)


def sides(name: str, before: Any, after: Any) -> tuple[list[str], list[str]]:
    """Without the lines that both have."""
    old, new = lines(name, before), lines(name, after)
    if old == new:
        return old, new
    return [each for each in old if each not in new], [each for each in new if each not in old]


def _changes(race_id: int) -> Changes | None:
    return site().database.read(changes_of, race_id)


_HELPERS = SimpleNamespace(label=label, lines=lines, sides=sides, changes=_changes)

pages = Blueprint("comparing", __name__)
pages.record_once(lambda state: state.app.jinja_env.globals.update(compare=_HELPERS))
