"""Gives each contest its clean name, its series and its grade."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.matching.editions import clean_name, edition_of, without_when
from racecrawl.catalog.matching.profiles import SEASON
from racecrawl.catalog.matching.series import Series
from racecrawl.catalog.series.known import series_index, to_series
from racecrawl.items import Contest
from racecrawl.store.contests import contest_rows, update_contests
from racecrawl.store.series import (
    first_name,
    next_series_id,
    save_formed,
    series_by_key,
    set_series_of_key,
    spreads,
)


def series_fields(row: Row[Any]) -> dict[str, Any]:
    """A Contest's, from its row."""
    return {"name": row.name, "series": row.series, "series_id": row.series_id, "grade": row.grade}


def columns_of(series: Series | None) -> dict[str, Any]:
    if not series:
        return {"series_id": None, "series": None, "grade": None, "is_muted": False}
    return {"series_id": series.id, "series": series.name, "grade": series.grade, "is_muted": series.is_muted}


def assign_series(connection: Connection, contests: Iterable[Contest], rows: Mapping[int, Row[Any]]) -> None:
    """`contests` are as they are shown, and their other columns are saved. `rows` are as they were before."""
    index = series_index(connection)
    values: dict[int, dict[str, Any]] = {}
    if held := [key for key, row in rows.items() if row.held]:  # its waiting edits may just have been accepted
        rows = {**rows, **contest_rows(connection, held)}
    for contest in contests:
        row, edition = rows[contest.id], edition_of(contest.title, contest.url)
        edits = (row.held or {}).get("edits", row.edits)
        is_chosen = "series_id" in edits
        series = index.get(edits["series_id"]) if is_chosen else index.match(contest.title, contest.text)
        values[contest.id] = columns_of(series) | {
            "name": edits.get("name") or clean_name(contest.title),
            "name_key": None if series or is_chosen else edition.key,
            "edition_number": edition.number,
            "edition_year": edition.year,
        }
    keys = {key for race_id, each in values.items() for key in (each["name_key"], rows[race_id].name_key) if key}
    formed = series_by_key(connection, keys)
    for each in values.values():
        if (own := formed.get(each["name_key"])) and own.state == "active":
            each |= columns_of(to_series(own))
        elif own and own.state == "joined":
            each |= columns_of(index.get(own.id))
    update_contests(connection, {key: each for key, each in values.items() if _differs(rows[key], each)})
    _form_series(connection, keys, formed)


def _differs(row: Row[Any], values: Mapping[str, Any]) -> bool:
    return any(getattr(row, name) != value for name, value in values.items())


def _form_series(connection: Connection, keys: Collection[str], formed: Mapping[str, Row[Any]]) -> None:
    """A series that no person has touched lasts while its name has two editions."""
    keys = [key for key in keys if key not in formed or not formed[key].is_curated]
    recurring = {key for key, spread in spreads(connection, keys).items() if _recurs(spread)}
    for key in sorted(keys):
        row = formed.get(key)
        is_active = bool(row and row.state == "active")
        if key in recurring:
            name = without_when(first_name(connection, key))
            if not (row and is_active and row.fields["name"] == name):
                series = Series(row.id if row else next_series_id(connection), name)
                save_formed(connection, series.id, key, name, "active")
                set_series_of_key(connection, key, columns_of(series))
        elif row and is_active:
            save_formed(connection, row.id, key, row.fields["name"], "dormant")
            set_series_of_key(connection, key, columns_of(None))


def _recurs(spread: Row[Any]) -> bool:
    if spread.first_number != spread.last_number or spread.first_year != spread.last_year:
        return True
    return bool(spread.first_published and (spread.last_published - spread.first_published).days >= SEASON)
