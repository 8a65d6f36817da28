"""Notices: one row for each article URL."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, select

from racecrawl.items import Notice, from_record, to_record
from racecrawl.scope.urls import identity
from racecrawl.store.database import StoreError
from racecrawl.store.sql import MAX_ROW_BYTES, key_of, update_by_id, upsert, utc_now
from racecrawl.store.tables import image_urls, images, notices, pages, race

_COLUMNS = ("url", "source", "kind", "title", "text", "html", "published", "deadline", "category")
_SET_BY_STORE = ("revision", "updated_at")


@dataclass
class Saved:
    notice: Notice
    id: int
    race_id: int | None
    outcome: Literal["new", "changed", "unchanged"]


def notice_key(url: str) -> str:
    return key_of(identity(url))


def save_notices(connection: Connection, batch: list[Notice]) -> list[Saved]:
    """Insert or update each notice. Saving the same one again changes nothing."""
    keys = [notice_key(str(notice.url)) for notice in batch]
    if len(set(keys)) < len(keys):  # the later twin must see the earlier
        return [saved for notice in batch for saved in save_notices(connection, [notice])]
    now = utc_now()
    brief = select(*notices.c["id", "url_key", "digest", "revision", "updated_at", "race_id"])
    brief = brief.where(notices.c.url_key.in_(keys))
    # Locked, or two crawls could each give the same notice a revision or a contest.
    known = {row.url_key: row for row in connection.execute(brief.with_for_update())}
    results, inserts, updates, contents = [], [], {}, []
    for key, notice in zip(keys, batch, strict=True):
        values, old = _values(notice), known.get(key)
        if old and old.digest == values["digest"]:
            saved = Saved(notice, old.id, old.race_id, "unchanged")
            notice.revision, notice.updated_at = old.revision, old.updated_at
        else:
            saved = Saved(notice, old.id, old.race_id, "changed") if old else Saved(notice, 0, None, "new")
            notice.revision, notice.updated_at = old.revision + 1 if old else 1, now
            if notice.page:
                content = zlib.compress(notice.page.html.encode(errors="replace"), 3)
                if len(content) <= MAX_ROW_BYTES:  # the copy is not worth losing the notice for
                    contents.append({"url_key": key, "content": content})
        values |= {name: getattr(notice, name) for name in _SET_BY_STORE}
        if old:
            updates[old.id] = values
        else:
            inserts.append({**values, "url_key": key, "created_at": now})
        results.append(saved)
    update_by_id(connection, notices, updates)
    upsert(connection, pages, contents, ["url_key"], ["content"])
    if inserts:
        connection.execute(notices.insert(), inserts)
        ids = {row.url_key: row.id for row in connection.execute(brief)}
        for key, saved in zip(keys, results, strict=True):
            saved.id = ids[key]
    return results


def _values(notice: Notice) -> dict[str, Any]:
    record = to_record(notice)
    if sum(len(str(value).encode(errors="replace")) for value in record.values()) > MAX_ROW_BYTES:
        # MySQL would drop the connection, which looks like an outage and would end the crawl.
        raise StoreError(f"Cannot store {notice.url}: its text and HTML exceed {MAX_ROW_BYTES >> 20} MiB")
    details = {name: value for name, value in record.items() if name not in _COLUMNS + _SET_BY_STORE}
    content = [notice.title, notice.text, [each.url for each in notice.images], details["attachments"]]
    return {
        **{name: getattr(notice, name) for name in _COLUMNS},
        "details": details,
        "source_key": key_of(notice.source) if notice.source else None,
        "digest": key_of(repr(content)),
    }


def to_notice(row: Row[Any]) -> Notice:
    return from_record(Notice, {**row.details, **{name: getattr(row, name) for name in _COLUMNS + _SET_BY_STORE}})


def iter_rows(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[Row[Any]]:
    """Oldest first, and a few at a time, so that memory stays flat."""
    last = 0
    query = select(notices).where(*conditions).order_by(notices.c.id).limit(200)
    while rows := connection.execute(query.where(notices.c.id > last)).all():
        yield from rows
        last = rows[-1].id


def purge_source(connection: Connection, source: str) -> int:
    """Remove a source's notices, with the contests and pictures that only they had."""
    rows = list(iter_rows(connection, notices.c.source_key == key_of(source)))
    if not rows:
        return 0
    pictures = [picture for row in rows for picture in to_notice(row).images]
    connection.execute(notices.delete().where(notices.c.source_key == key_of(source)))
    connection.execute(pages.delete().where(pages.c.url_key.in_([row.url_key for row in rows])))
    orphaned = ~select(notices.c.id).where(notices.c.race_id == race.c.id).exists()
    connection.execute(race.delete().where(race.c.id.in_([row.race_id for row in rows]), orphaned))
    connection.execute(image_urls.delete().where(image_urls.c.url_key.in_([key_of(each.url) for each in pictures])))
    unused = ~select(image_urls.c.url_key).where(image_urls.c.sha256 == images.c.sha256).exists()
    connection.execute(images.delete().where(images.c.sha256.in_([each.sha256 for each in pictures]), unused))
    return len(rows)
