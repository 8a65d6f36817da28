"""What matching looks contests up by, and the pairs that it leaves to an editor."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, Row, false, func, select, true

from racecrawl.store.sql import among, key_of, select_among, upsert
from racecrawl.store.tables import match_keys, match_profiles, notices, race, race_pairs, requests

MOST_OF_A_SITE = 200
_DAYS_APART = 270

_OWNERS = select(match_keys).where(among(match_keys.c.match_key))
_WITH_CONTEST, _IS_OWNER = select(match_profiles, notices.c.race_id), notices.c.id == match_profiles.c.owner
_PROFILES = _WITH_CONTEST.outerjoin(notices, _IS_OWNER).where(among(match_profiles.c.owner))
_MEMBERS = _WITH_CONTEST.join(notices, _IS_OWNER).where(among(notices.c.race_id))
_STATES = select(*race.c["id", "status", "is_curated", "merged_into"]).where(among(race.c.id))
_MOVABLE = (
    _WITH_CONTEST.join(notices, _IS_OWNER)
    .outerjoin(race, race.c.id == notices.c.race_id)
    .where(among(match_profiles.c.owner), match_profiles.c.is_later, ~notices.c.is_dismissed)
    .where(race.c.id.is_(None) | ~race.c.is_curated & (race.c.anchor_id != notices.c.id))
    .order_by(match_profiles.c.owner)
)
_SITES_WITH_LATER = (
    select(match_profiles.c.site_key).where(among(match_profiles.c.site_key), match_profiles.c.is_later == true())
).distinct()
# As a subquery, or SQLite would start from the many notices that have no contest.
_ASKED = (
    match_profiles.c.is_asked == true(),
    select(notices.c.id).where(_IS_OWNER, notices.c.race_id.is_(None), notices.c.is_dismissed == false()).exists(),
)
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


def site_profiles(connection: Connection, site: str, days: Collection[int | None], *, is_later: bool) -> list[Row[Any]]:
    """Those nearest to these days. Where one of them is unknown, the last to be stored."""
    day, known = match_profiles.c.day, [each for each in days if each]
    query = select(match_profiles.c.owner).where(
        match_profiles.c.site_key == key_of(site), match_profiles.c.is_later == is_later
    )
    newest = query.order_by(match_profiles.c.owner.desc()).limit(MOST_OF_A_SITE)
    if len(known) < len(days):
        return load_profiles(connection, connection.scalars(newest).all())
    near = query.where(day.between(min(known) - _DAYS_APART, max(known) + _DAYS_APART))
    near = near.order_by(func.abs(day - sum(known) // len(known)), match_profiles.c.owner).limit(MOST_OF_A_SITE)
    undated = newest.where(day.is_(None)).limit(MOST_OF_A_SITE // 4)
    return load_profiles(connection, [*connection.scalars(near), *connection.scalars(undated)])


def sites_with_later(connection: Connection, sites: Collection[str]) -> list[str]:
    by_key = {key_of(each): each for each in sites if each}
    return [by_key[row.site_key] for row in select_among(connection, _SITES_WITH_LATER, by_key)]


def movable_later(connection: Connection, owners: Collection[int]) -> list[Row[Any]]:
    """The later notices among them about which no editor has decided."""
    return select_among(connection, _MOVABLE, owners)


def ask_about(connection: Connection, owners: Collection[int]) -> None:
    if owners:
        connection.execute(match_profiles.update().where(match_profiles.c.owner.in_(owners)).values(is_asked=True))


def count_asked(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(match_profiles).where(*_ASKED)).scalar_one()


def asked_notices(connection: Connection, offset: int, limit: int) -> list[int]:
    """The later notices that wait for a contest, the newest first."""
    query = select(match_profiles.c.owner).where(*_ASKED)
    query = query.order_by(match_profiles.c.day.desc(), match_profiles.c.owner.desc())
    return list(connection.scalars(query.offset(offset).limit(limit)))


def is_gone(connection: Connection, url: str) -> bool:
    """Whether its site has said that the page at this normalised address does not exist."""
    return set(connection.scalars(select(requests.c.state).where(requests.c.url_key == key_of(url)))) == {"gone"}


def contests_of_twins(connection: Connection, notice_ids: Collection[int]) -> dict[int, int]:
    """For each notice, the latest contest that has one with the same digest and publication date."""
    return {key: race_id for key, race_id in select_among(connection, _TWINS, notice_ids) if race_id}


def contest_states(connection: Connection, ids: Collection[int]) -> dict[int, Row[Any]]:
    return {row.id: row for row in select_among(connection, _STATES, ids)}


def add_profiles(connection: Connection, profiles: Mapping[int, Any], keys: Iterable[tuple[int, int]]) -> None:
    """`keys` are pairs of a key and its owner."""
    if profiles:
        connection.execute(match_profiles.insert(), [_profile_row(key, each) for key, each in profiles.items()])
    upsert(connection, match_keys, [{"match_key": key, "owner": owner} for key, owner in keys], ["match_key", "owner"])


def _profile_row(owner: int, profile: Mapping[str, Any]) -> dict[str, Any]:
    is_later = owner > 0 and bool(profile["later"])
    row = {"owner": owner, "profile": profile, "is_later": is_later, "is_asked": is_later and profile["is_of_contest"]}
    return row | {"site_key": key_of(profile["site"]) if profile["site"] else None, "day": profile["day"]}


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
