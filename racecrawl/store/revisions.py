"""The versions that real changes replaced."""

from sqlalchemy import Connection, select

from racecrawl.extract.versions import is_same
from racecrawl.extract.versions.digest import strip_patterns
from racecrawl.items import Notice, from_record, to_record
from racecrawl.store.sql import utc_now
from racecrawl.store.tables import revisions

_RECENT = 6


def add_revision(connection: Connection, notice_id: int, replaced: Notice) -> None:
    row = {"notice_id": notice_id, "revision": replaced.revision, "replaced_at": utc_now()}
    connection.execute(revisions.insert(), {**row, "record": to_record(replaced)})


def load_revisions(connection: Connection, notice_id: int, most: int | None = None) -> list[Notice]:
    """The `most` latest, oldest first."""
    query = select(revisions.c.record).where(revisions.c.notice_id == notice_id)
    records = connection.scalars(query.order_by(revisions.c.revision.desc()).limit(most)).all()
    return [from_record(Notice, record) for record in reversed(records)]


def is_flapping(connection: Connection, notice_id: int, old: Notice, new: Notice) -> bool:
    """Whether it swings between two versions that are each recorded twice of late, and have one deadline."""
    if old.deadline != new.deadline:
        return False
    recent, strip = load_revisions(connection, notice_id, _RECENT), strip_patterns(old, new)
    return all(sum(is_same(each, version, strip) for each in recent) >= 2 for version in (old, new))
