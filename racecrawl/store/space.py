"""How large the database is, and freeing the pictures of old notices that are no contests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, Text, and_, case, cast, false, func, or_, select, true

from racecrawl.items import InputError
from racecrawl.reasons import Reason
from racecrawl.store.browse import MAYBE
from racecrawl.store.contests import lock_catalog
from racecrawl.store.database import Database, StoreError
from racecrawl.store.notices import rewrite_notice, to_notice
from racecrawl.store.runs import live_runs
from racecrawl.store.sql import among, batches, key_of, select_among
from racecrawl.store.tables import actions, image_urls, images, match_profiles, notices, race, revisions, scans

_HASH = re.compile(r"[0-9a-f]{64}")
_BATCH = 200


@dataclass(frozen=True)
class Usage:
    size: int  # in bytes
    unused: int  # of that, what the file holds empty
    pictures: int
    pictures_size: int


@dataclass(frozen=True)
class Spare:
    """Pictures that can be freed."""

    sizes: dict[str, int]  # by hash
    notice_ids: list[int]

    @property
    def size(self) -> int:
        return sum(self.sizes.values())


def usage(connection: Connection) -> Usage:
    count, size = connection.execute(select(func.count(), func.sum(func.length(images.c.data)))).one()
    return Usage(database_size(connection), _unused(connection), count, int(size or 0))


def database_size(connection: Connection) -> int:
    """MySQL's is its own estimate."""
    if connection.dialect.name == "sqlite":
        files = (Path(f"{connection.engine.url.database}{suffix}") for suffix in ("", "-wal"))
        return sum(each.stat().st_size for each in files if each.exists())
    # MySQL 8 would answer with the figures of up to a day ago. MariaDB skips this.
    connection.exec_driver_sql("/*!80003 SET SESSION information_schema_stats_expiry = 0 */")
    connection.exec_driver_sql(f"ANALYZE TABLE {images.name}").all()
    query = "SELECT SUM(data_length + index_length) FROM information_schema.tables WHERE table_schema = DATABASE()"
    return int(connection.exec_driver_sql(query).scalar_one())


def _unused(connection: Connection) -> int:
    if connection.dialect.name != "sqlite":
        return 0
    query = "SELECT freelist_count * page_size FROM pragma_freelist_count(), pragma_page_size()"
    return int(connection.exec_driver_sql(query).scalar_one())


def _is_spare(before: date) -> ColumnElement[bool]:
    """Set aside, older than that day, and not waiting for an editor. Never null."""
    is_asked = select(match_profiles.c.owner).where(match_profiles.c.owner == notices.c.id, match_profiles.c.is_asked)
    is_unlikely = and_(notices.c.kind != "contest", func.coalesce(notices.c.contest_probability, 0) < MAYBE)
    is_old = case(
        (notices.c.published.is_(None), notices.c.created_at < datetime.combine(before, time.min)),
        else_=notices.c.published < before,
    )
    return and_(
        notices.c.race_id.is_(None),
        or_(notices.c.is_dismissed == true(), is_unlikely & ~is_asked.exists()),
        is_old == true(),
        or_(notices.c.deadline.is_(None), notices.c.deadline < before),
    )


def _pictures(connection: Connection, condition: ColumnElement[bool]) -> Iterator[tuple[int, dict[str, Any]]]:
    """The stored pictures of every version of these notices, each with its notice's id."""
    current = select(notices.c.id, notices.c.details["images"])
    earlier = select(notices.c.id, revisions.c.record["images"]).join(revisions, revisions.c.notice_id == notices.c.id)
    for query in (current, earlier):
        for notice_id, pictures in connection.execute(query.where(condition)):
            yield from ((notice_id, each) for each in pictures or () if each["sha256"])


def _named_in(connection: Connection, table: Table, *names: str) -> Iterator[str]:
    """Any hash, however deep in these JSON columns."""
    for name in names:
        text = cast(table.c[name], Text)
        for value in connection.scalars(select(text).where(text.contains("sha256"))):
            yield from _HASH.findall(value)


def spare_pictures(connection: Connection, before: date) -> Spare:
    """Those that nothing else uses, and that no undo could bring back into use."""
    found = list(_pictures(connection, _is_spare(before)))
    if not (hashes := {each["sha256"] for _, each in found}):
        return Spare({}, [])
    hashes -= {each["sha256"] for _, each in _pictures(connection, _is_spare(before) == false())}
    hashes.difference_update(_named_in(connection, race, "crawled", "edits", "held", "reviewed"))
    hashes.difference_update(_named_in(connection, actions, "before", "detail"))
    hashes.difference_update(connection.scalars(select(scans.c.sha256)))  # it may be a deadline's evidence
    # An upload, and a picture in a file, each have a URL of their own.
    keys = {key_of(each["url"]) for _, each in found}
    hashes -= {row.sha256 for row in connection.execute(select(image_urls)) if row.url_key not in keys}
    sizes = select(images.c.sha256, func.length(images.c.data).label("size")).where(among(images.c.sha256))
    stored = {row.sha256: row.size for row in select_among(connection, sizes, hashes)}
    return Spare(stored, sorted({notice_id for notice_id, each in found if each["sha256"] in stored}))


def free_pictures(connection: Connection, before: date) -> Spare:
    """Each notice keeps its pictures' addresses, as if they had never been fetched, which makes no revision.

    Their rows in `image_urls` stay, and tell a crawl not to fetch them again.
    """
    lock_catalog(connection)
    _refuse_during_a_crawl(connection)
    spare = spare_pictures(connection, before)
    for ids in batches(spare.notice_ids, _BATCH):
        for row in connection.execute(select(notices).where(notices.c.id.in_(ids))).all():
            notice = to_notice(row)
            for picture in notice.images:
                picture.sha256 = None if picture.sha256 in spare.sizes else picture.sha256
            rewrite_notice(connection, row.id, notice)
        for row in connection.execute(select(revisions).where(revisions.c.notice_id.in_(ids))).all():
            _forget_in_revision(connection, row, spare)
    for hashes in batches(sorted(spare.sizes), _BATCH):
        connection.execute(images.delete().where(images.c.sha256.in_(hashes)))
    _refuse_during_a_crawl(connection)  # on MySQL, one may have begun meanwhile
    return spare


def _forget_in_revision(connection: Connection, row: Row[Any], spare: Spare) -> None:
    pictures = [each | {"sha256": None} if each["sha256"] in spare.sizes else each for each in row.record["images"]]
    its_row = (revisions.c.notice_id == row.notice_id, revisions.c.revision == row.revision)
    connection.execute(revisions.update().where(*its_row).values(record=row.record | {"images": pictures}))


def _refuse_during_a_crawl(connection: Connection) -> None:
    """A crawl remembers which pictures are stored."""
    if live_runs(connection):
        raise InputError(Reason("space/crawling"))


def compact(database: Database) -> None:
    """Gives the empty space back to the disk, by writing a copy. Writers wait meanwhile."""
    with database.plain_errors("compact"), database.engine.connect() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
            return
        for *_, kind, message in connection.exec_driver_sql(f"OPTIMIZE TABLE {images.name}").all():
            if kind.lower() == "error":  # it is reported as a row, and not raised
                raise StoreError(f"Cannot compact the database {database.name}: {message}")
