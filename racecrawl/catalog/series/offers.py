"""What the editor corrected on one edition, to offer on the next. Nothing is applied unasked."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.series.estimate import Edition
from racecrawl.catalog.series.listing import history_of
from racecrawl.store.contests import contest_rows

OFFERED = ("category", "organizers", "level")
_MOST_READ = 50  # contests of one edition


@dataclass(frozen=True)
class Offer:
    name: str  # of the field
    value: Any
    race_id: int  # the contest on which it was corrected
    title: str | None


def offers_for(connection: Connection, race_id: int) -> list[Offer]:
    """For the fields that the editor has not set on this contest, and that read otherwise."""
    row = contest_rows(connection, [race_id]).get(race_id)
    if not row or not row.series_id or not (history := history_of(connection, row.series_id)):
        return []
    previous = _last_reviewed(connection, _before(history.editions, race_id))
    # Of an edition's several rounds, the one from the same source is the counterpart.
    previous = [each for each in previous if each.crawled.get("source") == row.crawled.get("source")] or previous
    offers = []
    for name in OFFERED:
        corrected = next((each for each in previous if _is_corrected(each, name)), None)
        if corrected and name not in row.edits and _differ(corrected.edits[name], row.crawled.get(name)):
            offers.append(Offer(name, corrected.edits[name], corrected.id, corrected.title))
    return offers


def _before(editions: list[Edition], race_id: int) -> list[Edition]:
    for place, edition in enumerate(editions):
        if any(each.id == race_id for each in edition.contests):
            # One that has no date at all is most likely the newest.
            return editions[:place] if edition.year else [each for each in editions if each is not edition]
    return []


def _last_reviewed(connection: Connection, editions: list[Edition]) -> list[Row[Any]]:
    """An edition that no editor worked on says nothing, so the one before it speaks. The latest contest comes first."""
    for edition in reversed(editions):
        ids = [each.id for each in reversed(edition.contests)][:_MOST_READ]
        rows = contest_rows(connection, ids)
        found = [rows[each] for each in ids if each in rows and _is_reviewed(rows[each])]
        if found:
            return found
    return []


def _is_reviewed(row: Row[Any]) -> bool:
    return bool(row.is_curated and row.status == "published") or any(name in row.edits for name in OFFERED)


def _is_corrected(row: Row[Any], name: str) -> bool:
    return name in row.edits and _differ(row.edits[name], row.crawled.get(name))


def _differ(first: object, second: object) -> bool:
    return (first or None) != (second or None)
