"""Gives stored notices what OCR found in their pictures. That is no change at the source, so it makes no revision."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from racecrawl.catalog.ingest import list_contests
from racecrawl.extract import add_scans, read_afresh
from racecrawl.extract.flags import set_pictures
from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.scans import needs_pictures, pictures_to_read
from racecrawl.extract.scans.marks import Mark, find_marks
from racecrawl.items import Notice, Scan
from racecrawl.scope.urls import host_of
from racecrawl.store.contests import lock_catalog
from racecrawl.store.notices import Saved, load_version, lock_rows, rewrite_notice
from racecrawl.store.pages import save_origins
from racecrawl.store.scans import likely_without_deadline


@dataclass
class Waiting:
    id: int
    url: str
    hashes: list[str]


def find_waiting(
    connection: Connection, pages: int, busy_hosts: Collection[str] = (), retry: bool = False
) -> list[Waiting]:
    """Newest first. No queue is kept, so a kill loses none. `retry` adds those with a picture that failed."""
    found = []
    for key in likely_without_deadline(connection):
        notice = load_version(connection, key)
        if (hashes := _unread(notice, pages, retry)) and host_of(notice.source or str(notice.url)) not in busy_hosts:
            found.append(Waiting(key, str(notice.url), hashes))
    return found


def _unread(notice: Notice, pages: int, retry: bool) -> list[str]:
    if not (notice.page and needs_pictures(notice)):
        return []
    hashes, done = (
        pictures_to_read(notice, pages),
        {each.sha256 for each in notice.page.scans if each.width or not retry},
    )
    return [] if done.issuperset(hashes) else hashes


def apply_scans(connection: Connection, key: int, scans: list[Scan], lexicon: Lexicon, publish: bool) -> Saved | None:
    """None if the notice has changed or gone meanwhile. Unless `publish`, a published contest waits for its editor."""
    lock_catalog(connection)
    row = next((each for each in lock_rows(connection, key - 1, 1) if each.id == key), None)
    if not row:
        return None
    notice = load_version(connection, key)
    if not notice.page or _unread(notice, len(scans), True) != [each.sha256 for each in scans]:
        return None
    if notice.page.scans:  # without the words that they gave
        old, page = notice, replace(notice.page, scans=[])
        notice = read_afresh({**(old.given or {}), "url": row.url, "source": row.source}, page, lexicon)
        notice.given, notice.revision, notice.updated_at = old.given, old.revision, old.updated_at
        set_pictures(notice, old.images)
    add_scans(notice, scans, lexicon)
    rewrite_notice(connection, key, notice)
    save_origins(connection, {row.url_key: notice})
    saved = Saved(replace(notice), key, row.race_id, "unchanged")
    list_contests(connection, [saved], publish=publish, by_crawl=False, lexicon=lexicon)
    return saved


def marks_of(connection: Connection, key: int, lexicon: Lexicon) -> list[Mark]:
    """Where the notice's pictures give its deadline."""
    notice = load_version(connection, key)
    return find_marks(notice.page.scans, notice.deadline_evidence or "", lexicon) if notice.page else []
