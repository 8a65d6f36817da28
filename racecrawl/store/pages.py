"""What each notice was read from: its whole page, and the fields that its spider set."""

import json
import sys
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, select

from racecrawl.items import Notice, Page, from_record, to_record
from racecrawl.store.sql import MAX_ROW_BYTES, upsert
from racecrawl.store.tables import pages

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


@dataclass
class Origin:
    given: dict[str, Any] | None
    page: Page | None


def save_origins(connection: Connection, by_key: Mapping[str, Notice]) -> None:
    rows, outdated = [], []
    for key, notice in by_key.items():
        content = _pack(notice.given, notice.page)
        if (notice.page or notice.given) and len(content) <= MAX_ROW_BYTES:
            rows.append({"url_key": key, "content": content})
        else:  # the copy is not worth losing the notice for
            outdated.append(key)
    upsert(connection, pages, rows, ["url_key"], ["content"])
    if outdated:
        connection.execute(pages.delete().where(pages.c.url_key.in_(outdated)))


def load_origin(connection: Connection, key: str) -> Origin | None:
    content = connection.scalar(select(pages.c.content).where(pages.c.url_key == key))
    return _unpack(content) if content else None


def _pack(given: dict[str, Any] | None, page: Page | None) -> bytes:
    """A line of JSON and then the HTML, which would cost more to escape than to compress."""
    record = json.dumps(to_record(Origin(given, page and replace(page, html=""))), ensure_ascii=False)
    return zstd.compress(b"\n".join(each.encode(errors="replace") for each in (record, page.html if page else "")), 1)


def _unpack(content: bytes) -> Origin:
    """Release 0.1 kept the HTML within the JSON, and used zlib."""
    record, _, html = (zstd if content.startswith(_ZSTD_MAGIC) else zlib).decompress(content).partition(b"\n")
    origin = from_record(Origin, json.loads(record))
    if origin.page and html:
        origin.page.html = html.decode()
    return origin
