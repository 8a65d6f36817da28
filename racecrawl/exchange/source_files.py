"""Sources into the database from a seed file or a sheet, and out again with nothing lost."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, TextIO

from sqlalchemy import Connection

from racecrawl.scope.prefixes import Directive
from racecrawl.scope.rules import RULE_NAMES, rule_text
from racecrawl.scope.seeds import DETAILS_MARK, BadLine, Entry, Seed
from racecrawl.sheets import write_csv
from racecrawl.store import sources
from racecrawl.store.database import Database
from racecrawl.store.source_imports import import_seeds, moved_sources


def import_sources(
    database: Database, entries: Iterable[Entry], spider: str, defaults: Mapping[str, Any] | None = None
) -> tuple[Counter[str], list[BadLine]]:
    """Counts sources `added`, `changed` and `unchanged`, and `directives`. New sources start from `defaults`."""
    counts: Counter[str] = Counter()
    bad: list[BadLine] = []
    entries, moved = iter(entries), database.read(moved_sources, spider)
    while batch := list(islice(entries, sources.PAGE)):
        bad += [entry for entry in batch if isinstance(entry, BadLine)]
        lines = [(spider, entry.text) for entry in batch if isinstance(entry, Directive)]
        database.write(sources.remember_directives, lines)
        counts["directives"] += len(lines)
        seeds = [entry for entry in batch if isinstance(entry, Seed)]
        counts += database.write(import_seeds, spider, seeds, moved, defaults or {})
    return counts, bad


def export_seed_file(connection: Connection, file: TextIO, spider: str) -> None:
    file.writelines(f"{line}\n" for line in sources.saved_directives(connection, spider))
    for row in sources.iter_sources(connection, spider):
        details = {name: value for name, value in (("name", row.name), ("paused", row.is_paused)) if value}
        details |= row.rules or {}
        comment = DETAILS_MARK + json.dumps(details, ensure_ascii=False) if details else ""
        file.write(f"{row.url}{comment}\n")


def export_csv(connection: Connection, file: TextIO, spider: str) -> None:
    write_csv(file, _csv_rows(connection, spider))


def _csv_rows(connection: Connection, spider: str) -> Iterator[list[str]]:
    header = ["url", "name", "paused", *RULE_NAMES]
    yield header
    for line in sources.saved_directives(connection, spider):
        yield [line, *[""] * (len(header) - 1)]
    for row in sources.iter_sources(connection, spider):
        rules = [(row.rules or {}).get(name) for name in RULE_NAMES]
        yield [rule_text(value) for value in (row.url, row.name, row.is_paused, *rules)]
