"""The index of an import: a temporary SQLite file, so that memory stays flat however large the archive."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

from racecrawl.scope.urls import identity


@dataclass
class Capture:
    """One answer to one URL, and where its body lies."""

    url: str
    time: float
    form: Literal["warc", "revisit", "file", "foreign file", "text"]
    path: bytes = b""
    offset: int = 0
    status: int = 200
    location: str | None = None
    content_type: str | None = None
    digest: str | None = None
    is_dated: bool = True  # False where the time is only a file's, which copying resets
    alias: bytes | None = None  # a name that is derived from the true URL, where `url` may be a guess
    id: int | None = None


_NAMES = [each.name for each in fields(Capture)]
_SELECT = f"SELECT {', '.join(f'c.{name}' for name in _NAMES)} FROM captures c"
_BEST_FIRST = "ORDER BY status = 200 DESC, form = 'text', time DESC, id DESC"
_SCHEMA = f"""
PRAGMA journal_mode = OFF;
CREATE TABLE captures (key, {", ".join(_NAMES)} INTEGER PRIMARY KEY);
CREATE INDEX by_key ON captures (key);
CREATE INDEX by_alias ON captures (alias) WHERE alias IS NOT NULL;
CREATE INDEX by_path ON captures (path) WHERE alias IS NOT NULL;
CREATE INDEX by_digest ON captures (digest, form) WHERE digest IS NOT NULL;
CREATE TABLE rows (key PRIMARY KEY, url, title, day);
CREATE TABLE roles (id INTEGER PRIMARY KEY, details);
CREATE TABLE forwards (id INTEGER PRIMARY KEY, url);
"""


class Index:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def save(self, capture: Capture) -> None:
        values = [identity(capture.url), *(getattr(capture, name) for name in _NAMES)]
        self._db.execute(f"INSERT OR REPLACE INTO captures VALUES ({', '.join('?' * len(values))})", values)

    def _all(self, clause: str, *values: object) -> Iterator[Capture]:
        return (Capture(*row) for row in self._db.execute(f"{_SELECT} {clause}", values))

    def _one(self, clause: str, *values: object) -> Capture | None:
        return next(self._all(f"{clause} LIMIT 1", *values), None)

    def _each(self, condition: str) -> Iterator[Capture]:
        """The table may change on the way."""
        last: int | None = 0
        while capture := self._one(f"WHERE id > ? AND {condition} ORDER BY id", last):
            yield capture
            last = capture.id

    def versions(self, url: str) -> list[Capture]:
        """The best first: good before bad, a page before its text, and then the latest."""
        return list(self._all(f"WHERE key = ? AND form != 'revisit' {_BEST_FIRST}", identity(url)))

    def by_alias(self, aliases: Sequence[bytes]) -> Capture | None:
        return next(filter(None, (self._one(f"WHERE alias = ? {_BEST_FIRST}", alias) for alias in aliases)), None)

    def by_path(self, path: bytes) -> Capture | None:
        return self._one("WHERE path = ? AND alias IS NOT NULL", path)

    def by_digest(self, digest: str) -> Capture | None:
        return self._one("WHERE digest = ? AND form = 'warc'", digest)

    def revisits(self) -> Iterator[Capture]:
        return self._each("form = 'revisit'")

    def best_captures(self) -> Iterator[Capture]:
        best = f"SELECT id FROM captures WHERE key = c.key AND form != 'revisit' {_BEST_FIRST} LIMIT 1"
        return self._each(f"status = 200 AND id = ({best})")

    def assume_https(self, host: str) -> None:
        """For the files of that host whose URL is a guess."""
        self._db.execute(
            "UPDATE captures SET url = 'https' || substr(url, 5)"
            " WHERE key >= ? AND key < ? AND alias IS NOT NULL AND NOT is_dated AND url LIKE 'http:%'",
            (f"{host}/", f"{host}0"),
        )

    def add_row(self, url: str, title: str | None, day: str | None) -> None:
        """Several lists may name one article. A dated row with the whole title helps it most."""
        self._db.execute(
            "INSERT INTO rows VALUES (?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET day = coalesce(day, excluded.day),"
            " title = CASE WHEN length(excluded.title) > length(coalesce(title, '')) THEN excluded.title"
            " ELSE title END",
            (identity(url), url, title, day),
        )

    def rows(self) -> Iterator[tuple[str, str | None, str | None]]:
        return self._db.execute("SELECT url, title, day FROM rows ORDER BY rowid")

    def set_role(self, capture: Capture, role: str, **details: object) -> None:
        values = (capture.id, json.dumps({"role": role, **details}))
        self._db.execute("INSERT OR REPLACE INTO roles VALUES (?, ?)", values)

    def role_of(self, capture: Capture) -> dict[str, Any]:
        """`role`, and the details that came with it."""
        found = self._db.execute("SELECT details FROM roles WHERE id = ?", (capture.id,)).fetchone()
        return dict(json.loads(found[0])) if found else {"role": None}

    def set_forward(self, capture: Capture, url: str) -> None:
        """Where the page's script sends a browser."""
        self._db.execute("INSERT OR REPLACE INTO forwards VALUES (?, ?)", (capture.id, url))

    def forward_of(self, capture: Capture) -> str | None:
        found = self._db.execute("SELECT url FROM forwards WHERE id = ?", (capture.id,)).fetchone()
        return found[0] if found else None
