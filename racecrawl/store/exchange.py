"""What importing a sheet and writing the digest and the round-up ask of the database."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, Select, select, union

from racecrawl.items import Notice, from_record
from racecrawl.store.notices import to_notice
from racecrawl.store.tables import notices, race, revisions

_WANTED = race.c.status.in_(("new", "published"))


def contest_identities(connection: Connection) -> dict[int, Row[Any]]:
    """Of every contest, the deleted and the merged too."""
    url = race.c.edits["url"].as_string().label("url")
    query: Select[Any] = select(*race.c["id", "title", "deadline", "import_key", "created_at"], url)
    return {row.id: row for row in connection.execute(query)}


def added_between(connection: Connection, since: datetime, until: datetime) -> list[int]:
    query = select(race.c.id).where(_WANTED, race.c.created_at >= since, race.c.created_at < until)
    return list(connection.scalars(query.order_by(race.c.id)))


def published_between(connection: Connection, since: datetime, until: datetime) -> list[int]:
    in_period = race.c.published_at >= since, race.c.published_at < until
    return list(connection.scalars(select(race.c.id).where(race.c.status == "published", *in_period)))


def touched_between(connection: Connection, since: datetime, until: datetime) -> list[int]:
    """Older contests of which a notice was revised, or found."""
    revised = select(revisions.c.notice_id).where(revisions.c.replaced_at >= since, revisions.c.replaced_at < until)
    touched = union(
        select(notices.c.race_id).where(notices.c.id.in_(revised)),
        select(notices.c.race_id).where(notices.c.created_at >= since, notices.c.created_at < until),
    ).subquery()
    query = select(race.c.id).join(touched, touched.c.race_id == race.c.id).where(_WANTED, race.c.created_at < since)
    return list(connection.scalars(query.order_by(race.c.id)))


def members_before(connection: Connection, race_ids: Collection[int], moment: datetime) -> dict[int, dict[int, Notice]]:
    """Each contest's notices by their ids, as they stood just before that moment."""
    found: dict[int, dict[int, Notice]] = {race_id: {} for race_id in race_ids}
    among = (notices.c.race_id.in_(race_ids), notices.c.created_at < moment)
    for row in connection.execute(select(notices).where(*among).order_by(notices.c.id)):
        found[row.race_id][row.id] = to_notice(row)
    replaced = select(revisions, notices.c.race_id).join(notices, notices.c.id == revisions.c.notice_id)
    replaced = replaced.where(*among, revisions.c.replaced_at >= moment).order_by(revisions.c.revision.desc())
    for row in connection.execute(replaced):
        found[row.race_id][row.notice_id] = from_record(Notice, row.record)
    return found
