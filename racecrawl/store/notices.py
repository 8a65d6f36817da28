"""Notices: one row for each article URL."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, select

from racecrawl.extract.flags import WALLS
from racecrawl.items import Notice, from_record, to_record
from racecrawl.scope.urls import identity
from racecrawl.store.database import StoreError
from racecrawl.store.pages import has_same_origin, save_origins
from racecrawl.store.sql import MAX_ROW_BYTES, key_of, update_by_id, utc_now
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
    results, inserts, updates, origins = [], [], {}, {}
    for key, notice in zip(keys, batch, strict=True):
        values, old = _values(notice), known.get(key)
        differs = old is not None and old.digest != values["digest"]
        if old and differs and (fuller := _fuller_copy(connection, old.id, notice)):
            notice.revision, notice.updated_at = old.revision, old.updated_at
            results.append(Saved(fuller, old.id, old.race_id, "unchanged"))
            continue
        if old and (not differs or has_same_origin(connection, key, notice)):
            saved = Saved(notice, old.id, old.race_id, "unchanged")
            notice.revision, notice.updated_at = old.revision, old.updated_at
        else:
            saved = Saved(notice, old.id, old.race_id, "changed") if old else Saved(notice, 0, None, "new")
            notice.revision, notice.updated_at = old.revision + 1 if old else 1, now
        origins[key] = notice
        values |= {name: getattr(notice, name) for name in _SET_BY_STORE}
        if old:
            updates[old.id] = values
        else:
            inserts.append({**values, "url_key": key, "created_at": now})
        results.append(saved)
    update_by_id(connection, notices, updates)
    save_origins(connection, origins)
    if inserts:
        connection.execute(notices.insert(), inserts)
        ids = {row.url_key: row.id for row in connection.execute(brief)}
        for key, saved in zip(keys, results, strict=True):
            saved.id = ids[key]
    return results


def _fuller_copy(connection: Connection, notice_id: int, notice: Notice) -> Notice | None:
    """The stored notice, if this visit met a wall or a passing failure and saw only the start of its text."""
    page = notice.page
    if not page or not (page.is_partial or page.obstacle or set(WALLS) & set(notice.flags)):
        return None
    stored = to_notice(connection.execute(select(notices).where(notices.c.id == notice_id)).one())
    seen = notice.text or ""
    return stored if stored.text and stored.text != seen and stored.text.startswith(seen) else None


def lock_rows(connection: Connection, after_id: int, count: int) -> list[Row[Any]]:
    query = select(notices).where(notices.c.id > after_id).order_by(notices.c.id).limit(count)
    return list(connection.execute(query.with_for_update()))


def rewrite_notice(connection: Connection, notice_id: int, notice: Notice) -> None:
    """Another reading of the same page: its revision and its time stay."""
    update_by_id(connection, notices, {notice_id: _values(notice)})


def release_contest(connection: Connection, notice_id: int, race_id: int) -> bool:
    """Take a notice out of a contest that nobody has reviewed. True if that left it empty, and so removed it."""
    if connection.scalar(select(race.c.status).where(race.c.id == race_id).with_for_update()) != "new":
        return False
    update_by_id(connection, notices, {notice_id: {"race_id": None}})
    orphaned = ~select(notices.c.id).where(notices.c.race_id == race_id).exists()
    return bool(connection.execute(race.delete().where(race.c.id == race_id, orphaned)).rowcount)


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
