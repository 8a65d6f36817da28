"""The `race` table: one row for each contest, and which notices belong to it."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from sqlalchemy import Connection, Row, func, select

from racecrawl.items import Notice, to_record
from racecrawl.store.notices import to_notice
from racecrawl.store.sql import Values, among, select_among, update_by_id, upsert, utc_now
from racecrawl.store.tables import actions, mutexes, notices, race, race_words, sources

_CONTESTS = select(race).where(among(race.c.id))
_IMPORTED = select(*race.c["import_key", "id"]).where(among(race.c.import_key))
_MEMBERS = select(notices).where(among(notices.c.race_id)).order_by(notices.c.id)


def lock_catalog(connection: Connection) -> None:
    """Until the commit. Without it, two shards that met one contest at the same moment would each add it."""
    if connection.dialect.name != "sqlite":  # which has one writer anyway
        upsert(connection, mutexes, [{"name": "catalog"}], ["name"])


def add_contest(connection: Connection, status: str, **values: Any) -> int:
    """It is blank until `catalog.contests.refresh` has run."""
    return connection.execute(race.insert(), _blank(status) | values).lastrowid


def add_imported_contests(connection: Connection, by_key: Mapping[str, tuple[Values, str]]) -> dict[str, int]:
    """Each one's edits and status, by its import key. Returns their ids. They too are blank until refreshed."""
    if not by_key:
        return {}
    rows = [_blank(status) | {"edits": edits, "import_key": key} for key, (edits, status) in by_key.items()]
    connection.execute(race.insert().values(is_curated=True), rows)
    ids = dict(select_among(connection, _IMPORTED, by_key))
    return {key: ids[key] for key in by_key}


def _blank(status: str) -> dict[str, Any]:
    now = utc_now()
    row = {"status": status, "crawled": {}, "edits": {}, "created_at": now, "updated_at": now, "closes_on": now.date()}
    return row | {"published_at": now if status == "published" else None}


def update_contests(connection: Connection, by_id: Mapping[int, Values]) -> None:
    update_by_id(connection, race, by_id)


def remove_contest(connection: Connection, race_id: int) -> None:
    """Without a tombstone, so only for one that no person has touched."""
    connection.execute(notices.update().where(notices.c.race_id == race_id).values(race_id=None))
    connection.execute(race_words.delete().where(race_words.c.race_id == race_id))
    connection.execute(race.delete().where(race.c.id == race_id))


def contest_rows(connection: Connection, ids: Collection[int]) -> dict[int, Row[Any]]:
    return {row.id: row for row in select_among(connection, _CONTESTS, ids)}


def merged_contests(connection: Connection, into: Collection[int]) -> list[Row[Any]]:
    query = select(race).where(race.c.status == "merged", race.c.merged_into.in_(into))
    return list(connection.execute(query.order_by(race.c.id)))


def imported_contests(connection: Connection, keys: Collection[str]) -> dict[str, Row[Any]]:
    return {row.import_key: row for row in connection.execute(select(race).where(race.c.import_key.in_(keys)))}


def assign_notices(connection: Connection, race_ids: Mapping[int, int | None]) -> None:
    update_by_id(connection, notices, {notice_id: {"race_id": race_id} for notice_id, race_id in race_ids.items()})


def set_dismissed(connection: Connection, notice_id: int, is_dismissed: bool) -> None:
    update_by_id(connection, notices, {notice_id: {"is_dismissed": is_dismissed}})


def membership(connection: Connection, *, race_ids: Collection[int] = (), ids: Collection[int] = ()) -> dict[int, Any]:
    """The contest of each notice that is named, or that belongs to a named contest."""
    named = notices.c.race_id.in_(race_ids) if race_ids else notices.c.id.in_(ids)
    return {row.id: row.race_id for row in connection.execute(select(notices.c.id, notices.c.race_id).where(named))}


def members_of(connection: Connection, race_ids: Collection[int]) -> defaultdict[int, dict[int, Notice]]:
    """Each contest's notices by their ids, oldest first."""
    found: defaultdict[int, dict[int, Notice]] = defaultdict(dict)
    for row in select_among(connection, _MEMBERS, race_ids):
        found[row.race_id][row.id] = to_notice(row)
    return found


def load_notices(connection: Connection, ids: Collection[int]) -> dict[int, Notice]:
    return {row.id: to_notice(row) for row in connection.execute(select(notices).where(notices.c.id.in_(ids)))}


def readings_of(connection: Connection, ids: Collection[int | str]) -> dict[str, dict[str, Any]]:
    """What the reader says of each notice, as a record of the fields that it is scored on."""
    query = select(*notices.c["id", "kind", "deadline", "category", "details"]).where(among(notices.c.id))
    return {
        str(row.id): {"kind": row.kind, "deadline": to_record(row.deadline), "category": row.category}
        | {name: row.details[name] for name in ("organizers", "is_sure") if name in row.details}
        for row in select_among(connection, query, map(int, ids))
    }


def count_published_unread(connection: Connection) -> int:
    """The crawled contests on the site that no editor has published by hand."""
    by_hand = select(actions.c.id).where(
        actions.c.race_id == race.c.id, actions.c.verb == "publish", ~actions.c.is_undone
    )
    query = select(func.count()).where(race.c.status == "published", race.c.anchor_id.is_not(None), ~by_hand.exists())
    return connection.execute(query).scalar_one()


def source_names(connection: Connection, urls: Collection[str | None]) -> dict[str, str]:
    query = select(sources.c.url, sources.c.name).where(sources.c.url.in_(urls), sources.c.name.is_not(None))
    return {row.url: row.name for row in connection.execute(query)}


def trusted_sources(connection: Connection) -> set[str]:
    return set(connection.scalars(select(sources.c.url).where(sources.c.is_trusted)))


def published_versions(connection: Connection) -> Iterator[dict[str, Any]]:
    for row in connection.execute(select(*race.c["crawled", "reviewed", "held"]).where(race.c.status == "published")):
        yield from filter(None, row)


def save_words(connection: Connection, by_id: Mapping[int, str]) -> None:
    encoded = {race_id: words.encode(errors="replace") for race_id, words in by_id.items()}
    rows = [{"race_id": race_id, "checksum": zlib.crc32(words), "words": words} for race_id, words in encoded.items()]
    upsert(connection, race_words, rows, ["race_id"], ["checksum", "words"])
