"""The texts of published contests, which outlast a change of their notices. Equal texts are stored once."""

import json
import zlib
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, select

from racecrawl.items import Notice
from racecrawl.store.sql import among, key_of, select_among, upsert
from racecrawl.store.tables import notices, texts

_TEXTS = select(texts).where(among(texts.c.text_key))
_STORED = select(texts.c.text_key).where(among(texts.c.text_key))


class Text(NamedTuple):
    text: str | None = None
    html: str | None = None


def text_key(notice: Notice) -> str:
    return key_of(f"{notice.text}\0{notice.html}")


def save_texts(connection: Connection, by_key: Mapping[str, tuple[int, Notice]]) -> None:
    """Each with its notice's id."""
    stored = {row.text_key for row in select_among(connection, _STORED, by_key)}
    rows = [
        {"text_key": key, "notice_id": notice_id, "content": _pack(notice)}
        for key, (notice_id, notice) in by_key.items()
        if key not in stored
    ]
    upsert(connection, texts, rows, ["text_key"])


def _pack(notice: Notice) -> bytes:
    return zlib.compress(json.dumps([notice.text, notice.html], ensure_ascii=False).encode(errors="replace"), 1)


def load_texts(connection: Connection, keys: Iterable[str | None]) -> dict[str, Text]:
    rows = select_among(connection, _TEXTS, filter(None, keys))
    return {row.text_key: Text(*json.loads(zlib.decompress(row.content))) for row in rows}


def delete_orphaned_texts(connection: Connection, kept: Collection[str]) -> None:
    """Those whose notice has been removed."""
    has_notice = select(notices.c.id).where(notices.c.id == texts.c.notice_id).exists()
    for key in set(connection.scalars(select(texts.c.text_key).where(~has_notice))) - set(kept):
        connection.execute(texts.delete().where(texts.c.text_key == key))
