"""Reads the stored pages again. That is no change at the source, so revisions and their times stay."""

from collections import Counter
from dataclasses import dataclass, field

from sqlalchemy import Connection

from racecrawl.catalog.ingest import list_contests
from racecrawl.catalog.removal import release
from racecrawl.extract import read_afresh
from racecrawl.extract.flags import set_pictures
from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.versions import with_hashes
from racecrawl.items import Notice, Picture
from racecrawl.store.contests import lock_catalog, membership
from racecrawl.store.database import Database
from racecrawl.store.images import find_urls
from racecrawl.store.notices import Saved, lock_rows, rewrite_notice, to_notice
from racecrawl.store.pages import load_origin

_BATCH = 50  # a crawl's writer waits for one batch at most


@dataclass
class Summary:
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)


def reextract(database: Database, lexicon: Lexicon) -> Summary:
    total = Summary()
    last = 0
    while batch := database.write(_reextract_batch, last, lexicon):
        last, summary = batch
        total.counts += summary.counts
        total.problems += summary.problems
    return total


def _reextract_batch(connection: Connection, after_id: int, lexicon: Lexicon) -> tuple[int, Summary] | None:
    summary = Summary()
    counts = summary.counts
    lock_catalog(connection)
    rows = lock_rows(connection, after_id, _BATCH)
    for row in rows:
        if not (origin := load_origin(connection, row.url_key)):
            counts["without page"] += 1
            continue
        try:
            notice = read_afresh({**(origin.given or {}), "url": row.url, "source": row.source}, origin.page, lexicon)
        except Exception as error:  # one bad page never stops the rest
            summary.problems.append(f"{row.url} is left as it was: {error!r}")
            continue
        old = to_notice(row)
        notice.revision, notice.updated_at = old.revision, old.updated_at
        _restore_pictures(connection, notice, old)
        counts["read"] += 1
        if notice == old:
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
    return (rows[-1].id, summary) if rows else None


def _restore_pictures(connection: Connection, notice: Notice, old: Notice) -> None:
    """As a crawl would: a stored picture gets its hash, and a known icon is dropped."""
    found = zip(notice.images, find_urls(connection, [each.url for each in notice.images]), strict=True)
    kept = [Picture(each.url, known.sha256 if known else None) for each, known in found if not known or known.sha256]
    set_pictures(notice, with_hashes(kept, old.images))
