"""What an office does to its series. Each change reaches the contests at once."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection

from racecrawl.catalog.editing.fields import FieldError, as_typed, clean_fields
from racecrawl.catalog.editing.review import ReviewError
from racecrawl.catalog.matching.series import Series
from racecrawl.catalog.matching.spelling import LONGEST, spell
from racecrawl.catalog.series.assign import columns_of
from racecrawl.catalog.series.known import deleted_series, get_series, series_index
from racecrawl.catalog.series.upkeep import rematch
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.store.actions import record_action
from racecrawl.store.contests import lock_catalog
from racecrawl.store.series import next_series_id, save_series, series_rows, set_series_columns, set_series_of_key

MAX_ALIASES = 30
_LONGEST = {"name": LONGEST, "grade": 32, "note": 2000}
_GONE = "That series has been deleted meanwhile."


def clean_series(typed: Mapping[str, Any]) -> dict[str, Any]:
    """Of name, aliases, site, grade, note and is_muted, those that are given. A blank clears. Raises FieldError."""
    values: dict[str, Any] = {}
    for name, most in _LONGEST.items():
        if name in typed:
            values[name] = as_typed(typed[name], is_long=name == "note") or None
            if len(values[name] or "") > most:
                raise FieldError(name, "It is too long.")
    if "name" in values and len(spell(values["name"] or "").text) < 2:
        raise FieldError("name", "A series needs a name.")
    if values.get("grade"):
        values["grade"] = clean_grade(values["grade"])
    if "aliases" in typed:
        values["aliases"] = _aliases(typed["aliases"] or "")
    if "site" in typed:
        try:
            values["site"] = clean_fields({"url": typed["site"] or ""}, load_lexicon())["url"]
        except FieldError as error:
            raise FieldError("site", error.problem) from None
    if "is_muted" in typed:
        values["is_muted"] = bool(typed["is_muted"])
    return values


def clean_grade(grade: str) -> str:
    """So that Ａ类, a类 and A 类 are one grade. Roman numerals stay as they are written."""
    grade = "".join(each if "Ⅰ" <= each <= "ⅿ" else unicodedata.normalize("NFKC", each) for each in grade).strip()
    grade = re.sub(r"\s+(?=[^\x00-\x7f])|(?<=[^\x00-\x7f])\s+", "", grade)
    return re.sub(r"(?<![A-Za-z])[a-z](?![A-Za-z])", lambda letter: letter[0].upper(), grade)


def _aliases(typed: str | list[str] | tuple[str, ...]) -> list[str]:
    # A full name may hold a 、 within its quotes.
    parts = re.findall(r"(?:“[^”\n]*”|[^\n;；、,，])+", typed) if isinstance(typed, str) else typed
    names = list(dict.fromkeys(filter(None, map(as_typed, parts))))
    if len(names) > MAX_ALIASES or any(len(each) > LONGEST for each in names):
        raise FieldError("aliases", "It is too long.")
    if any(len(spell(each).text) < 2 for each in names):
        raise FieldError("aliases", "A short name needs at least two characters.")
    return names


def add_series(connection: Connection, user: str, values: Mapping[str, Any]) -> int:
    """`values` come from `clean_series`. Returns its id."""
    if not values.get("name"):
        raise FieldError("name", "A series needs a name.")
    lock_catalog(connection)
    _check_name(connection, values["name"], None)
    series_id = next_series_id(connection)
    save_series(connection, series_id, dict(values))
    rematch(connection)
    _record(connection, user, "add_series", Series(series_id, values["name"]))
    return series_id


def edit_series(connection: Connection, user: str, series_id: int, values: Mapping[str, Any]) -> None:
    """`values` come from `clean_series`. A series that is renamed keeps its old name as a former one."""
    lock_catalog(connection)
    series = _existing(connection, series_id)
    if not (changes := changes_to(series, values)):
        return
    if "name" in changes:
        _check_name(connection, changes["name"], series_id)
        aliases = changes.get("aliases", series.aliases)
        if not series.is_formed and series.name not in aliases:
            changes["aliases"] = [*(each for each in aliases if each != changes["name"]), series.name]
    store_changes(connection, series_id, changes)
    set_series_columns(connection, series_id, columns_of(_existing(connection, series_id)))
    if changes.keys() & {"name", "aliases"}:
        rematch(connection)
    _record(connection, user, "edit_series", series, fields=sorted(changes))


def changes_to(series: Series, values: Mapping[str, Any]) -> dict[str, Any]:
    now = vars(series) | {"aliases": list(series.aliases)}
    return {name: value for name, value in values.items() if value != now[name]}


def store_changes(connection: Connection, series_id: int, changes: Mapping[str, Any], state: str = "active") -> None:
    """Only what differs is kept of a series that ships, so that its other fields follow later releases."""
    row = series_rows(connection, [series_id]).get(series_id)
    save_series(connection, series_id, {**(row.fields if row else {}), **changes}, state)


def delete_series(connection: Connection, user: str, series_id: int) -> None:
    """Its contests stay. It does not come back by itself, but `restore_series` brings it back."""
    lock_catalog(connection)
    series = _existing(connection, series_id)
    store_changes(connection, series_id, {}, "deleted")
    set_series_columns(connection, series_id, columns_of(None))
    rematch(connection)
    _record(connection, user, "delete_series", series)


def restore_series(connection: Connection, user: str, series_id: int) -> None:
    lock_catalog(connection)
    if series := next((each for each in deleted_series(connection) if each.id == series_id), None):
        store_changes(connection, series_id, {})
        index = series_index(connection)
        for row in series_rows(connection, [series_id, *index.joined]).values():
            if row.name_key and index.get(row.id) == series:
                set_series_of_key(connection, row.name_key, columns_of(series))
        rematch(connection)
        _record(connection, user, "restore_series", series)


def _existing(connection: Connection, series_id: int) -> Series:
    if not (series := get_series(connection, series_id)):
        raise ReviewError(_GONE)
    return series


def _check_name(connection: Connection, name: str, series_id: int | None) -> None:
    """A title could not tell two series of one name apart, so it would get neither."""
    spelling = spell(name).text
    for other in series_index(connection).series.values():
        names = other.aliases if other.is_formed else (other.name, *other.aliases)
        if other.id != series_id and any(spell(each).text == spelling for each in names):
            raise FieldError("name", "Another series has that name.")


def _record(connection: Connection, user: str, verb: str, series: Series, **detail: Any) -> None:
    record_action(connection, user, verb, {"subject": series.name, "detail": {"series_id": series.id, **detail}})
