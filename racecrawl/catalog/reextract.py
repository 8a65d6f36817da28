"""Reads the stored pages again. That is no change at the source, so revisions and their times stay."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.ingest import list_contests
from racecrawl.catalog.removal import release
from racecrawl.catalog.scans import apply_scans, find_waiting
from racecrawl.extract import read_afresh
from racecrawl.extract.flags import set_pictures
from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.second import keep_answer
from racecrawl.extract.versions import with_hashes
from racecrawl.items import Image, Notice, Picture, Scan
from racecrawl.store.contests import lock_catalog, membership
from racecrawl.store.database import Database
from racecrawl.store.images import find_urls, load_image
from racecrawl.store.notices import Saved, lock_rows, next_rows, rewrite_notice, to_notice
from racecrawl.store.pages import load_origin
from racecrawl.store.scans import load_scans, save_scan

_BATCH = 50
# SQLite keeps no queue: a writer that waits tries again every 0.1 s, and must find the database free.
_PAUSE = 0.15


@dataclass
class Summary:
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)


def reextract(database: Database, lexicon: Lexicon) -> Summary:
    """Pages are read outside any transaction, so a crawl or the desk waits for the writing of one batch at most."""
    summary, last, free_until = Summary(), 0, 0.0
    while rows := database.read(next_rows, last, _BATCH):
        with database.reading() as connection:
            fresh = {row.id: (row, new) for row in rows if (new := _reread(connection, row, lexicon, summary))}
        if fresh:
            time.sleep(max(0, free_until - time.monotonic()))
            summary.counts += database.write(_rewrite, last, fresh, lexicon)
            free_until = time.monotonic() + _PAUSE
        last = rows[-1].id
    return summary


def read_pictures(
    database: Database, lexicon: Lexicon, scan: Callable[[Image], Scan], pages: int, summary: Summary
) -> None:
    """Those that no crawl has read, and those that failed."""
    for waiting in database.read(find_waiting, pages, (), True):
        scans = {key: each for key, each in database.read(load_scans, waiting.hashes).items() if each.width}
        for key in [each for each in waiting.hashes if each not in scans]:
            image = database.read(load_image, key)
            scans[key] = scan(image) if image else Scan(key)
            database.write(save_scan, scans[key])
            summary.counts["pictures" if scans[key].width else "failed pictures"] += 1
        if saved := database.write(apply_scans, waiting.id, [scans[each] for each in waiting.hashes], lexicon, False):
            summary.counts["picture deadlines"] += bool(saved.notice.deadline)
            summary.counts["added"] += saved.is_new_contest


def _reread(connection: Connection, row: Row[Any], lexicon: Lexicon, summary: Summary) -> Notice | None:
    """The new reading, if it differs."""
    if not (origin := load_origin(connection, row.url_key)):
        summary.counts["without page"] += 1
        return None
    try:
        notice = read_afresh({**(origin.given or {}), "url": row.url, "source": row.source}, origin.page, lexicon)
    except Exception as error:  # one bad page never stops the rest
        summary.problems.append(f"{row.url} is left as it was: {error!r}")
        return None
    old = to_notice(row)
    notice = keep_answer(old, notice)
    notice.revision, notice.updated_at = old.revision, old.updated_at
    _restore_pictures(connection, notice, old)
    summary.counts["read"] += 1
    return notice if notice != old else None


def _rewrite(
    connection: Connection, after_id: int, fresh: dict[int, tuple[Row[Any], Notice]], lexicon: Lexicon
) -> Counter[str]:
    counts: Counter[str] = Counter()
    lock_catalog(connection)
    for row in lock_rows(connection, after_id, _BATCH):
        old, (seen, notice) = to_notice(row), fresh.get(row.id, (row, None))
        if not notice or old != to_notice(seen):  # what a crawl has stored meanwhile is newer
            continue
        counts["differ"] += 1
        counts["deadlines"] += notice.deadline != old.deadline
        rewrite_notice(connection, row.id, notice)
        # An earlier notice of this batch may have moved it.
        saved = Saved(notice, row.id, membership(connection, ids=[row.id])[row.id], "unchanged")
        if notice.kind not in ("contest", old.kind):
            saved.race_id, is_removed = release(connection, row.id)
            counts["removed"] += is_removed
        list_contests(connection, [saved], by_crawl=False, lexicon=lexicon)
        counts["added"] += saved.is_new_contest
    return counts


def _restore_pictures(connection: Connection, notice: Notice, old: Notice) -> None:
    """As a crawl would: a stored picture gets its hash, and a known icon is dropped."""
    found = zip(notice.images, find_urls(connection, [each.url for each in notice.images]), strict=True)
    kept = [
        Picture(each.url, known.sha256 if known and not known.is_freed else None)
        for each, known in found
        if not known or known.sha256
    ]
    set_pictures(notice, with_hashes(kept, old.images))
