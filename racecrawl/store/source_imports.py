"""Imports of sources, which leave alone what an editor has changed since the last one."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, select

from racecrawl.scope.seeds import Seed
from racecrawl.store.sources import save_sources, saved_sources, source_url_key
from racecrawl.store.sql import update_by_id
from racecrawl.store.tables import sources


def moved_sources(connection: Connection, spider: str) -> dict[str, str]:
    """The present URL of each source that has moved, by the key of an address under which it was imported."""
    rows = connection.execute(select(*sources.c["url", "url_key", "imported"]).where(sources.c.spider == spider))
    return {key: row.url for row in rows for key in row.imported or () if key != row.url_key}


def import_seeds(
    connection: Connection, spider: str, seeds: list[Seed], moved: Mapping[str, str], defaults: Mapping[str, Any]
) -> Counter[str]:
    """A saved source takes the cells that have changed since they were last imported. A new one has `defaults`."""
    keys = [source_url_key(seed.url) for seed in seeds]
    urls = [*(seed.url for seed in seeds), *(moved[key] for key in keys if key in moved)]
    saved = saved_sources(connection, spider, urls, lock=True)
    changes = []
    for key, seed in zip(keys, seeds, strict=True):
        row = saved.get(seed.url) or saved.get(moved.get(key, ""))
        before = (row.imported or {}).get(key, {}) if row else {}
        cells = {name: value for name, value in _cells(seed).items() if name not in before or before[name] != value}
        name, is_paused = cells.pop("name", None), cells.pop("paused", None)
        changes.append(Seed(row.url if row else seed.url, name, cells if row else {**defaults, **cells}, is_paused))
    counts = save_sources(connection, spider, changes)
    saved = saved_sources(connection, spider, [each.url for each in changes])
    said: dict[int, dict[str, Any]] = {}
    for key, seed, change in zip(keys, seeds, changes, strict=True):
        row = saved[change.url]
        known = said[row.id]["imported"] if row.id in said else row.imported
        if (now := {**(known or {}), key: (known or {}).get(key, {}) | _cells(seed)}) != known:
            said[row.id] = {"imported": now}
    update_by_id(connection, sources, said)
    return counts


def _cells(seed: Seed) -> dict[str, Any]:
    given = {"name": seed.name, "paused": seed.is_paused}
    return {name: value for name, value in given.items() if value is not None} | dict(seed.rules or {})
