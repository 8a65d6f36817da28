"""Lays an office's own list over the series that are known. It adds and changes, and never deletes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection

from racecrawl.catalog.matching.editions import without_when
from racecrawl.catalog.matching.series import Series, SeriesIndex
from racecrawl.catalog.matching.spelling import spell
from racecrawl.catalog.series.assign import columns_of
from racecrawl.catalog.series.editing import MAX_ALIASES, changes_to, store_changes
from racecrawl.catalog.series.known import all_series, deleted_series
from racecrawl.catalog.series.upkeep import rematch
from racecrawl.reasons import Reason
from racecrawl.store.actions import record_action
from racecrawl.store.contests import lock_catalog
from racecrawl.store.series import next_series_id, set_series_columns


@dataclass
class SeriesRow:
    origin: str  # for messages
    line: int
    values: dict[str, Any]  # from `clean_series`, without blanks


@dataclass
class RowOutcome:
    row: SeriesRow
    series_id: int
    name: str  # of the series that the row was taken to be
    outcome: str  # added, changed, unchanged, or repeated where an earlier row named the same


@dataclass
class SeriesImport:
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    refused: list[Reason] = field(default_factory=list)  # one for each row that was left out
    warnings: list[Reason] = field(default_factory=list)
    rows: list[RowOutcome] = field(default_factory=list)  # those that were taken, in the sheet's order


def import_rows(
    connection: Connection, user: str, file: str, rows: Sequence[SeriesRow], read: SeriesImport
) -> SeriesImport:
    """`read` has what was wrong in the file."""
    lock_catalog(connection)
    result = SeriesImport(refused=[*read.refused], warnings=[*read.warnings])  # a transaction may run twice
    deleted = deleted_series(connection)
    index = SeriesIndex([*all_series(connection), *deleted])
    taken: dict[int | str, SeriesRow] = {}  # by a known series' id, or a new one's spelling
    accepted: list[tuple[int | str, SeriesRow]] = []
    for row in rows:
        name, place = row.values["name"], Reason("series/line", file=row.origin, line=row.line)
        found = index.named(name)
        key = found[0].id if found else spell(name).text
        if len(found) > 1:
            both = " / ".join(each.name for each in found)
            result.refused.append(Reason("series/ambiguous", place=place, name=name, series=both))
        elif found and found[0] in deleted:
            result.warnings.append(Reason("series/deleted", place=place, name=name))
        else:
            first, grade = taken.setdefault(key, row), row.values.get("grade")
            if grade and grade != first.values.setdefault("grade", grade):
                result.refused.append(Reason("series/two grades", place=place, name=name, first=first.line))
            else:
                accepted.append((key, row))
    saved = {
        key: _save(connection, index.series[key] if isinstance(key, int) else None, row, result)
        for key, row in taken.items()
    }
    for key, row in accepted:
        result.rows.append(saved[key] if row is taken[key] else replace(saved[key], row=row, outcome="repeated"))
    if result.added or result.changed:
        rematch(connection)
        detail = {"added": result.added, "changed": result.changed}
        record_action(connection, user, "import_series", {"subject": file, "detail": detail})
    return result


def _save(connection: Connection, series: Series | None, row: SeriesRow, result: SeriesImport) -> RowOutcome:
    values = dict(row.values)
    name = without_when(values.pop("name"))
    if not series:
        series_id = next_series_id(connection)
        store_changes(connection, series_id, values | {"name": name})
        result.added += 1
        return RowOutcome(row, series_id, name, "added")
    # Titles are not matched to a formed series' name, which the office has now vouched for.
    aliases = [*series.aliases, *values.get("aliases", ()), *([name] if series.is_formed else [])]
    values["aliases"] = list(dict.fromkeys(aliases))[:MAX_ALIASES]
    if changes := changes_to(series, values):
        store_changes(connection, series.id, changes)
        set_series_columns(connection, series.id, columns_of(replace(series, **changes)))
        result.changed += 1
    else:
        result.unchanged += 1
    return RowOutcome(row, series.id, series.name, "changed" if changes else "unchanged")
