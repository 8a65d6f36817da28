"""The last time that a rule kept each URL from being fetched."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, select

from racecrawl.scope.urls import MAX_LENGTH, identity
from racecrawl.store.sql import key_of, upsert
from racecrawl.store.tables import runs, skips


@dataclass(slots=True)
class Skip:
    url: str
    reason: str
    detail: str
    via: str | None


def _fit(text: str) -> str:
    return text[:MAX_LENGTH] if text.isascii() else text[:MAX_LENGTH].encode(errors="replace").decode()


def save_skips(connection: Connection, batch: list[Skip], run_id: int) -> None:
    by_url = {_fit(skip.url): skip for skip in batch}
    rows = [
        {
            "url_key": key_of(identity(url)),
            "url": url,
            "reason": skip.reason,
            "detail": skip.detail,
            "via": skip.via and _fit(skip.via),
            "run_id": run_id,
        }
        for url, skip in by_url.items()
    ]
    upsert(connection, skips, rows, ["url_key"], ["url", "reason", "detail", "via", "run_id"])


def find_skip(connection: Connection, url: str) -> Row[Any] | None:
    query = select(skips, runs.c.round_id, runs.c.started_at).join(runs, runs.c.id == skips.c.run_id)
    return connection.execute(query.where(skips.c.url_key == key_of(identity(url)))).first()
