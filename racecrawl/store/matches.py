"""What matching looks contests up by, and the pairs that it leaves to an editor."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, Row, func, select

from racecrawl.store.sql import upsert
from racecrawl.store.tables import match_keys, match_profiles, notices, race, race_pairs

_KEYS_AT_ONCE = 5000


def key_owners(connection: Connection, keys: Collection[int]) -> defaultdict[int, list[int]]:
    found: defaultdict[int, list[int]] = defaultdict(list)
    ordered = sorted(keys)
    for start in range(0, len(ordered), _KEYS_AT_ONCE):
        query = select(match_keys).where(match_keys.c.match_key.in_(ordered[start : start + _KEYS_AT_ONCE]))
        for key, owner in connection.execute(query):
            found[key].append(owner)
    return found


def load_profiles(connection: Connection, owners: Collection[int]) -> list[Row[Any]]:
    """Each with the `race_id` of its notice."""
    query = select(match_profiles, notices.c.race_id).outerjoin(notices, notices.c.id == match_profiles.c.owner)
    return list(connection.execute(query.where(match_profiles.c.owner.in_(owners)))) if owners else []


def member_profiles(connection: Connection, race_ids: Collection[int]) -> list[Row[Any]]:
    query = select(match_profiles, notices.c.race_id).join(notices, notices.c.id == match_profiles.c.owner)
    return list(connection.execute(query.where(notices.c.race_id.in_(race_ids)))) if race_ids else []


def contests_of_twins(connection: Connection, notice_ids: Collection[int]) -> dict[int, int]:
    """For each notice, the latest contest that has one with the same digest and publication date."""
    twin = notices.alias()
    is_twin = (twin.c.digest == notices.c.digest) & twin.c.published.is_not_distinct_from(notices.c.published)
    query = select(notices.c.id, func.max(twin.c.race_id)).join(twin, is_twin).where(notices.c.id.in_(notice_ids))
    return {key: race_id for key, race_id in connection.execute(query.group_by(notices.c.id)) if race_id}


def contest_states(connection: Connection, ids: Collection[int]) -> dict[int, Row[Any]]:
    query = select(race.c.id, race.c.status, race.c.is_curated, race.c.merged_into).where(race.c.id.in_(ids))
    return {row.id: row for row in connection.execute(query)} if ids else {}


def add_profiles(connection: Connection, profiles: Mapping[int, Any], keys: Iterable[tuple[int, int]]) -> None:
    """`keys` are pairs of a key and its owner."""
    if profiles:
        connection.execute(match_profiles.insert(), [{"owner": key, "profile": each} for key, each in profiles.items()])
    if rows := [{"match_key": key, "owner": owner} for key, owner in sorted(keys)]:
        connection.execute(match_keys.insert(), rows)


def forget_profiles(connection: Connection, owners: Collection[int]) -> None:
    for table in (match_keys, match_profiles) if owners else ():
        connection.execute(table.delete().where(table.c.owner.in_(owners)))


def save_pairs(connection: Connection, reasons: Mapping[tuple[int, int], str | None], *, replace: bool = False) -> None:
    rows = [
        {"race_id": one, "other_id": other, "reason": reason}
        for pair, reason in reasons.items()
        for one, other in (pair, pair[::-1])
    ]
    upsert(connection, race_pairs, rows, ["race_id", "other_id"], ["reason"] if replace else [])


def forget_pairs(connection: Connection, race_id: int) -> None:
    for column in (race_pairs.c.race_id, race_pairs.c.other_id):
        connection.execute(race_pairs.delete().where(column == race_id))


def pass_on_pairs(connection: Connection, race_id: int, heir: int) -> None:
    rows = connection.execute(select(race_pairs).where(race_pairs.c.race_id == race_id, race_pairs.c.other_id != heir))
    save_pairs(connection, {(heir, row.other_id): row.reason for row in rows})
    forget_pairs(connection, race_id)


def are_dismissed(connection: Connection, race_id: int, other_id: int) -> bool:
    pair = (race_pairs.c.race_id == race_id, race_pairs.c.other_id == other_id, race_pairs.c.reason.is_(None))
    return connection.execute(select(race_pairs).where(*pair)).first() is not None


def open_pairs(connection: Connection, race_ids: Collection[int], statuses: Collection[str]) -> list[Row[Any]]:
    """With the other contest's title, deadline and status. Both contests have one of `statuses`."""
    own = race.alias()
    query = (
        select(race_pairs, race.c.title, race.c.deadline, race.c.status, own.c.status.label("own_status"))
        .join(race, race.c.id == race_pairs.c.other_id)
        .join(own, own.c.id == race_pairs.c.race_id)
        .where(race_pairs.c.race_id.in_(race_ids), race_pairs.c.reason.is_not(None))
        .order_by(race_pairs.c.other_id)
    )
    # Given the statuses, SQLite would start from their index and read every contest.
    return [row for row in connection.execute(query) if row.status in statuses and row.own_status in statuses]
