"""What each notice was read from: its whole page, and the fields that its spider set."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, select

from racecrawl.items import Notice, Page, from_record, to_record
from racecrawl.store.sql import MAX_ROW_BYTES, upsert
from racecrawl.store.tables import pages


@dataclass
class Origin:
    given: dict[str, Any] | None
    page: Page | None


def save_origins(connection: Connection, by_key: Mapping[str, Notice]) -> None:
    rows, outdated = [], []
    for key, notice in by_key.items():
        record = json.dumps(to_record(Origin(notice.given, notice.page)), ensure_ascii=False)
        content = zlib.compress(record.encode(errors="replace"), 3)
        if (notice.page or notice.given) and len(content) <= MAX_ROW_BYTES:
            rows.append({"url_key": key, "content": content})
        else:  # the copy is not worth losing the notice for
            outdated.append(key)
    upsert(connection, pages, rows, ["url_key"], ["content"])
    if outdated:
        connection.execute(pages.delete().where(pages.c.url_key.in_(outdated)))


def load_origin(connection: Connection, key: str) -> Origin | None:
    content = connection.scalar(select(pages.c.content).where(pages.c.url_key == key))
    return from_record(Origin, json.loads(zlib.decompress(content))) if content else None
