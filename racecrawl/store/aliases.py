"""A notice's further addresses: those that redirect to it, or from which it has moved."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row, select

from racecrawl.store.matches import contest_states, forget_profiles
from racecrawl.store.sql import among, select_among, update_by_id, upsert
from racecrawl.store.tables import aliases, notices, pages, race, revisions

BRIEF = select(*(column for column in notices.c if column.name not in ("text", "html")))
_BY_KEY = BRIEF.where(among(notices.c.url_key))
_LOCKED_BY_KEY = _BY_KEY.with_for_update()
_ALIASES = select(aliases).where(among(aliases.c.url_key))


def find_notices(connection: Connection, keys: list[str], *, lock: bool = False) -> dict[str, Row[Any]]:
    """The notice at each key that has one, without its text. A notice's own key comes before another's alias."""
    found = {row.url_key: row for row in select_among(connection, _LOCKED_BY_KEY if lock else _BY_KEY, keys)}
    if named := select_among(connection, _ALIASES, (key for key in keys if key not in found)):
        query = BRIEF.where(notices.c.id.in_([each.notice_id for each in named]))
        by_id = {row.id: row for row in connection.execute(query.with_for_update() if lock else query)}
        found |= {each.url_key: by_id[each.notice_id] for each in named if each.notice_id in by_id}
    return found


def add_aliases(connection: Connection, notice_ids: Mapping[str, int]) -> None:
    rows = [{"url_key": key, "notice_id": notice_id} for key, notice_id in notice_ids.items()]
    upsert(connection, aliases, rows, ["url_key"], ["notice_id"])


def merge_notices(connection: Connection, one: Row[Any], other: Row[Any]) -> Row[Any]:
    """The older takes the younger's addresses, and the younger goes. Returns the older as it then is."""
    older, younger = sorted((one, other), key=lambda row: row.id)
    connection.execute(aliases.update().where(aliases.c.notice_id == younger.id).values(notice_id=older.id))
    add_aliases(connection, {younger.url_key: older.id})
    delete_notice(connection, younger)
    anchored = (race.c.id == younger.race_id, race.c.anchor_id == younger.id)
    connection.execute(race.update().where(*anchored).values(anchor_id=older.id))
    if younger.race_id not in (None, older.race_id):
        _choose_contest(connection, older, younger.race_id)
    return connection.execute(BRIEF.where(notices.c.id == older.id)).one()


def delete_notice(connection: Connection, row: Row[Any]) -> None:
    connection.execute(notices.delete().where(notices.c.id == row.id))
    connection.execute(pages.delete().where(pages.c.url_key == row.url_key))
    for table in (revisions, aliases):
        connection.execute(table.delete().where(table.c.notice_id == row.id))
    forget_profiles(connection, [row.id])


def _choose_contest(connection: Connection, notice: Row[Any], spare: int) -> None:
    """The notice keeps its contest, unless more has been decided about the spare one."""
    states = contest_states(connection, [notice.race_id, spare])
    weight = {key: (row.status != "new", row.is_curated) for key, row in states.items()}
    if notice.race_id is None or weight[spare] > weight[notice.race_id]:
        update_by_id(connection, notices, {notice.id: {"race_id": spare}})
