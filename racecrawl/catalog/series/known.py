"""The series that a database knows: those that ship, with the office's changes laid over them, and its own."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.matching.series import Series, SeriesIndex, shipped_series
from racecrawl.extract.lexicon import fold
from racecrawl.items import InputError
from racecrawl.store.series import curated_series, formed_series, series_rows, series_version

_indexes: dict[str, SeriesIndex] = {}  # the last one built, by its version


def to_series(row: Row[Any]) -> Series:
    base = shipped_series().series.get(row.id) or Series(row.id, "", is_formed=bool(row.name_key))
    return replace(base, **row.fields | {"aliases": tuple(row.fields.get("aliases", base.aliases))})


def series_index(connection: Connection) -> SeriesIndex:
    """All but the formed series that no person has touched. It costs one small query."""
    if not (version := series_version(connection)):
        return shipped_series()
    if not (index := _indexes.get(version)):
        rows = curated_series(connection)
        joined = {row.id: row.fields["joined_to"] for row in rows if row.state == "joined"}
        known = shipped_series().series | {row.id: to_series(row) for row in rows if row.id not in joined}
        gone = {row.id for row in rows if row.state in ("deleted", "joined")}
        index = SeriesIndex((each for each in known.values() if each.id not in gone), joined)
        _indexes.clear()
        _indexes[version] = index
    return index


def all_series(connection: Connection) -> list[Series]:
    """In the order of their ids, which puts the national list first."""
    found = [Series(key, fields["name"], is_formed=True) for key, fields in formed_series(connection)]
    found += series_index(connection).series.values()
    return sorted(found, key=lambda each: each.id)


def get_series(connection: Connection, series_id: int) -> Series | None:
    if found := series_index(connection).series.get(series_id):
        return found
    row = series_rows(connection, [series_id]).get(series_id) if 0 < series_id < 2**63 else None
    return to_series(row) if row and row.state == "active" else None


def find_series(connection: Connection, words: str) -> Series:
    """By its id or any of its names. Raises InputError."""
    known = SeriesIndex(all_series(connection))
    found = [each for each in known.series.values() if str(each.id) == words] or known.named(words)
    if len(found) != 1:
        choices = "; ".join(f"{each.id} is {each.name}" for each in found) or "`racecrawl series list` shows them"
        raise InputError(f"{'Several series go' if found else 'No series goes'} by {words!r}: {choices}.")
    return found[0]


def find_grade(connection: Connection, words: str) -> str:
    """As it is stored: `a` finds A类. Raises InputError."""
    grades = sorted({each.grade for each in all_series(connection) if each.grade})
    for ending in ("", "类", "级"):
        if found := [each for each in grades if fold(each) == fold("".join(words.split()) + ending) or each == words]:
            return found[0]
    raise InputError(f"No series has the grade {words!r}. In use: {', '.join(grades) or 'none yet'}.")


def deleted_series(connection: Connection) -> list[Series]:
    return [to_series(row) for row in curated_series(connection) if row.state == "deleted"]
