"""What matching looks contests up by, and the pairs that it leaves to an editor."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, Row, func, select

from racecrawl.store.sql import among, select_among, upsert
from racecrawl.store.tables import match_keys, match_profiles, notices, race, race_pairs

_OWNERS = select(match_keys).where(among(match_keys.c.match_key))
_WITH_CONTEST, _IS_OWNER = select(match_profiles, notices.c.race_id), notices.c.id == match_profiles.c.owner
_PROFILES = _WITH_CONTEST.outerjoin(notices, _IS_OWNER).where(among(match_profiles.c.owner))
_MEMBERS = _WITH_CONTEST.join(notices, _IS_OWNER).where(among(notices.c.race_id))
_STATES = select(*race.c["id", "status", "is_curated", "merged_into"]).where(among(race.c.id))
_FORGET = [table.delete().where(among(table.c.owner)) for table in (match_keys, match_profiles)]
_twin = notices.alias()
_TWINS = (
    select(notices.c.id, func.max(_twin.c.race_id))
    .join(_twin, (_twin.c.digest == notices.c.digest) & _twin.c.published.is_not_distinct_from(notices.c.published))
    .where(among(notices.c.id))
    .group_by(notices.c.id)
)


def key_owners(connection: Connection, keys: Collection[int]) -> defaultdict[int, list[int]]:
    found: defaultdict[int, list[int]] = defaultdict(list)
    for key, owner in select_among(connection, _OWNERS, sorted(keys)):
        found[key].append(owner)
    return found


def load_profiles(connection: Connection, owners: Collection[int]) -> list[Row[Any]]:
    """Each with the `race_id` of its notice."""
    return select_among(connection, _PROFILES, owners)


def member_profiles(connection: Connection, race_ids: Collection[int]) -> list[Row[Any]]:
    return select_among(connection, _MEMBERS, race_ids)


def contests_of_twins(connection: Connection, notice_ids: Collection[int]) -> dict[int, int]:
    """For each notice, the latest contest that has one with the same digest and publication date."""
    return {key: race_id for key, race_id in select_among(connection, _TWINS, notice_ids) if race_id}


def contest_states(connection: Connection, ids: Collection[int]) -> dict[int, Row[Any]]:
    return {row.id: row for row in select_among(connection, _STATES, ids)}


def add_profiles(connection: Connection, profiles: Mapping[int, Any], keys: Iterable[tuple[int, int]]) -> None:
    """`keys` are pairs of a key and its owner."""
    if profiles:
        connection.execute(match_profiles.insert(), [{"owner": key, "profile": each} for key, each in profiles.items()])
    if rows := [{"match_key": key, "owner": owner} for key, owner in sorted(keys)]:
        connection.execute(match_keys.insert(), rows)


def forget_profiles(connection: Connection, owners: Collection[int]) -> None:
    for statement in _FORGET if owners else ():
        connection.execute(statement, {"keys": list(owners)})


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
