"""Adds a sheet's rows together. Each comes out as `review.add_by_hand` leaves it, and is undone by itself."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection

from racecrawl.catalog.contests import refresh
from racecrawl.items import Contest, to_record
from racecrawl.store.actions import record_each
from racecrawl.store.contests import add_imported_contests, imported_contests, lock_catalog
from racecrawl.store.images import keep_images


def add_rows(connection: Connection, user: str, rows: Mapping[str, tuple[Mapping[str, Any], str]]) -> list[Contest]:
    """Each row's values and status, by its import key. One that another import has added meanwhile is left out."""
    lock_catalog(connection)
    taken = imported_contests(connection, rows)
    edits = {
        key: to_record({name: value for name, value in values.items() if value})
        for key, (values, _) in rows.items()
        if key not in taken
    }
    if hashes := {each["sha256"] for own in edits.values() for each in own.get("images", ()) if each["sha256"]}:
        keep_images(connection, hashes)
    ids = add_imported_contests(connection, {key: (own, rows[key][1]) for key, own in edits.items()})
    added = refresh(connection, ids.values(), by_editor=True)
    tombstone = [{"status": "deleted"}, {}]
    entries = [{"race_id": ids[key], "subject": own["title"], "before": tombstone} for key, own in edits.items()]
    record_each(connection, user, "import", entries)
    return sorted(added, key=lambda each: each.id)
