"""Gives each later notice its contest. Where that is unclear, the notice waits for its call or for an editor."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.matching.fits import Rank, choose, fit, rank
from racecrawl.catalog.matching.profiles import Profile, hashed, keys_of, profile_of
from racecrawl.catalog.series.known import series_index
from racecrawl.extract.lexicon import Lexicon
from racecrawl.items import Notice
from racecrawl.store import matches
from racecrawl.store.browse import LIVE
from racecrawl.store.contests import assign_notices

OFFERED = 5


def attach(
    connection: Connection, later: Collection[int], calls: Iterable[Profile], lexicon: Lexicon
) -> tuple[dict[int, int | None], set[int]]:
    """For these later notices, and for those that the calls may concern. The profiles of all are stored.

    Returns the new contest of each that has moved, and the contests that they have left. A new call may fit better
    than the one that was chosen, or as well, so a choice stands only once an editor has worked on that contest.
    """
    owners = {*later, *_concerned(connection, calls, lexicon)}
    moves, left, asked = {}, set(), []
    for row in matches.movable_later(connection, owners):
        ranks = _rank_contests(connection, Profile.from_record(row.profile), lexicon)
        if (home := choose(ranks)) != row.race_id and (ranks or not row.race_id):
            moves[row.owner] = home
            left |= {row.race_id} - {None}
        if ranks and not row.is_asked:
            asked.append(row.owner)
    assign_notices(connection, moves)
    matches.ask_about(connection, asked)
    return moves, left


def _concerned(connection: Connection, calls: Iterable[Profile], lexicon: Lexicon) -> set[int]:
    by_site: defaultdict[str, list[Profile]] = defaultdict(list)
    for call in calls:
        by_site[call.site].append(call)
    found = set()
    for site in matches.sites_with_later(connection, by_site):
        for row in matches.site_profiles(connection, site, [each.day for each in by_site[site]], is_later=True):
            later = Profile.from_record(row.profile)
            if any(fit(later, call, lexicon) for call in by_site[site]):
                found.add(row.owner)
    return found


def candidates_for(connection: Connection, notice: Notice, lexicon: Lexicon) -> list[int]:
    """The contests to offer an editor, the likeliest first."""
    ranks = _rank_contests(connection, profile_of(notice, lexicon, series_index(connection)), lexicon)
    live = [key for key, state in matches.contest_states(connection, ranks).items() if state.status in LIVE]
    return sorted(live, key=lambda key: (ranks[key], key), reverse=True)[:OFFERED]


def _rank_contests(connection: Connection, later: Profile, lexicon: Lexicon) -> dict[int, Rank]:
    """Each contest that it may mean: of its own site, of a like name, or at an address that it links to."""
    keys = keys_of(later) | {hashed(("url", url)) for url in later.cited}
    likes = {owner for owners in matches.key_owners(connection, keys).values() for owner in owners}
    rows = matches.load_profiles(connection, likes)
    rows += matches.site_profiles(connection, later.site, [later.day], is_later=False) if later.site else []
    series = series_index(connection)

    def call_of(row: Row[Any]) -> Profile:
        """It may have been stored before the office gave its series the short name that the notice uses."""
        call = Profile.from_record(row.profile)
        if later.series and not call.series:
            call.series = [each.id for each in series.candidates(call.name.full)]
        return call

    fitting = [row for row in rows if not row.is_later and fit(later, call_of(row), lexicon)]
    states = matches.contest_states(connection, {_home(row) for row in fitting} - {0})
    members: defaultdict[int, list[Profile]] = defaultdict(list)
    for row in (*matches.member_profiles(connection, states), *(each for each in fitting if each.owner < 0)):
        if not row.is_later and not row.profile["is_result"]:
            members[_home(row)].append(call_of(row))
    ranks = {key: rank(later, members[key], lexicon) for key, state in states.items() if not state.merged_into}
    return {key: each for key, each in ranks.items() if each}


def _home(row: Row[Any]) -> int:
    return int(-row.owner if row.owner < 0 else row.race_id or 0)
