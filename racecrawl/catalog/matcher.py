"""Finds the contests of a batch of notices, with the same few queries whatever the size of the batch."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from sqlalchemy import Connection

from racecrawl.catalog.matching.pairs import SAME, conflict, is_posted_again, verdict
from racecrawl.catalog.matching.profiles import Profile, keys_of
from racecrawl.store import matches
from racecrawl.store.contests import add_contest, assign_notices, remove_contest

OWNERS_OF_A_KEY = 12
COMPARED = 24
SUGGESTED = 5
MAX_MEMBERS = 200


class Matcher:
    """The caller holds `lock_catalog`. Owners are those of `tables.match_profiles`."""

    def __init__(
        self, connection: Connection, arrivals: Mapping[int, Profile], homes: Mapping[int, int | None]
    ) -> None:
        self._connection = connection
        self._keys = {owner: keys_of(profile) for owner, profile in arrivals.items()}
        matches.forget_profiles(connection, arrivals)
        self._owners = matches.key_owners(connection, set().union(*self._keys.values()))
        taken = []
        for owner, keys in self._keys.items():
            for key in keys:
                if len(self._owners[key]) < OWNERS_OF_A_KEY:
                    self._owners[key].append(owner)
                    taken.append((key, owner))
        matches.add_profiles(connection, {owner: each.to_record() for owner, each in arrivals.items()}, taken)

        self._profiles, self.homes = dict(arrivals), dict(homes)
        self._likes = {
            owner: self._likes_of(owner)
            for owner in arrivals
            if owner < 0 or not (homes[owner] or arrivals[owner].later)
        }
        rows = matches.load_profiles(connection, set().union(*self._likes.values()) - arrivals.keys())
        self.homes |= {row.owner: -row.owner if row.owner < 0 else row.race_id for row in rows}
        self._profiles |= {row.owner: Profile.from_record(row.profile) for row in rows}
        self._verdicts = {owner: dict(self._judge(owner)) for owner in self._likes}
        self._load_contests({self.homes[other] or 0 for each in self._verdicts.values() for other in each} - {0})
        # A later notice that is found by its name is matched by `attaching`.
        self.later = {other for each in self._likes.values() for other in each if self._profiles[other].later}
        self.moves: dict[int, int] = {}
        self.added: set[int] = set()
        self._doubts: list[tuple[int, int, str]] = []

    def _likes_of(self, owner: int) -> list[int]:
        shared = Counter(other for key in self._keys[owner] for other in self._owners[key] if other != owner)
        return sorted(shared, key=lambda other: (-shared[other], -other))[:COMPARED]

    def _judge(self, owner: int) -> Iterator[tuple[int, str]]:
        profile = self._profiles[owner]
        for other in self._likes[owner]:
            found = verdict(profile, self._profiles[other])
            if found not in (None, SAME) and self._replaces_deleted(profile, self._profiles[other]):
                found = SAME
            if found:
                is_guess = (
                    found == SAME and min(owner, other) < 0 and not (profile.url == self._profiles[other].url != "")
                )
                yield other, "name" if is_guess else found

    def _replaces_deleted(self, one: Profile, other: Profile) -> bool:
        first = min(one, other, key=lambda each: each.deadline or 0)
        return is_posted_again(one, other, is_first_gone=True) and matches.is_gone(self._connection, first.url)

    def _load_contests(self, race_ids: set[int]) -> None:
        self._states = matches.contest_states(self._connection, race_ids)
        # A typed contest has no notice that would have moved when an editor merged it.
        while heirs := {row.merged_into for row in self._states.values() if row.merged_into} - self._states.keys():
            if not (found := matches.contest_states(self._connection, heirs)):
                break
            self._states |= found
        for owner, home in self.homes.items():
            while home in self._states and self._states[home].merged_into in self._states:
                home = self.homes[owner] = self._states[home].merged_into
        self._members: defaultdict[int, list[int]] = defaultdict(list)
        for row in matches.member_profiles(self._connection, self._states):
            self._members[row.race_id].append(row.owner)
            self.homes[row.owner] = row.race_id
            if row.owner not in self._profiles:
                self._profiles[row.owner] = Profile.from_record(row.profile)

    def place(self, notice_id: int, status: str) -> None:
        """A call that matches nothing begins a contest with that status. A result waits for its call."""
        verdicts, profile = self._verdicts[notice_id], self._profiles[notice_id]
        same = [other for other, found in verdicts.items() if found == SAME and self._speaks_for_its_contest(other)]
        if self.homes[notice_id]:  # a result that a call of this batch has fetched
            return
        fitting = [home for home in self._homes_of(same) if self._fits([notice_id], home)]
        if profile.is_short and len(fitting) > 1:  # 蓝桥杯 does not show that its two tracks are one
            fitting = []
        typed = [self.homes[other] for other in same if other < 0]
        if home := next(filter(None, typed), None) or self._choose(profile, fitting):
            self._move(notice_id, home)
        elif profile.is_result:
            return
        else:
            home = add_contest(self._connection, status, anchor_id=notice_id)
            self.added.add(home)
            self._move(notice_id, home)
        if profile.is_result:
            return
        for spare in fitting:
            if (
                spare != home
                and self._is_untouched(spare)
                and self._fits(self._members[spare], home)
                and not matches.are_dismissed(self._connection, spare, home)
            ):
                self._absorb(spare, home)
        for other in same:
            if self._profiles[other].is_result and not self.homes[other] and self._fits([other], home):
                self._move(other, home)
        self.note_doubts(notice_id)

    def _speaks_for_its_contest(self, owner: int) -> bool:
        """A later notice or a short name says too little to link two calls."""
        if owner < 0 or not _says_little(self._profiles[owner]):
            return True
        home = self.homes[owner] or 0
        others = (self._profiles[each] for each in self._members.get(home, ()))
        return bool(home) and all(_says_little(each) or each.is_result for each in others)

    def _homes_of(self, owners: list[int]) -> list[int]:
        """Only calls count, since a result may name several contests."""
        return list(
            dict.fromkeys(home for each in owners if (home := self.homes[each]) and not self._profiles[each].is_result)
        )

    def _choose(self, profile: Profile, homes: list[int]) -> int | None:
        """Where contests that exclude each other both fit, the notice could belong to either."""
        if all(self._fits(self._members[other], homes[0]) for other in homes[1:]):
            return min(homes, key=lambda home: (self._is_untouched(home), home), default=None)
        own = [home for home in homes if any(self._profiles[each].host == profile.host for each in self._members[home])]
        return own[0] if len(own) == 1 else None

    def _fits(self, owners: list[int], home: int) -> bool:
        ours, theirs = (self._telling(each) for each in (owners, self._members[home]))
        return len(self._members[home]) + len(owners) <= MAX_MEMBERS and not any(
            conflict(self._profiles[one], self._profiles[other]) for one in ours for other in theirs if one != other
        )

    def _telling(self, owners: list[int]) -> list[int]:
        """A later notice may be about one track, and then says nothing of the contest's others."""
        return [each for each in owners if not self._profiles[each].later] or owners

    def _is_untouched(self, home: int) -> bool:
        """Nobody has worked on it, and it has not been public."""
        if home in self.added:
            return True
        return self._states[home].status == "new" and not self._states[home].is_curated

    def _move(self, notice_id: int, home: int) -> None:
        self.homes[notice_id] = self.moves[notice_id] = home
        self._members[home].append(notice_id)

    def _absorb(self, spare: int, home: int) -> None:
        """A notice has shown that two contests are one, as they would be had it come first."""
        for member in self._members.pop(spare):
            self._move(member, home)
        matches.pass_on_pairs(self._connection, spare, home)
        remove_contest(self._connection, spare)
        self.added.discard(spare)

    def note_doubts(self, owner: int) -> None:
        verdicts = self._verdicts[owner].items()
        self._doubts += [(owner, other, found) for other, found in verdicts if self._speaks_for_its_contest(other)]

    def save(self) -> None:
        assign_notices(self._connection, self.moves)
        pairs: dict[tuple[int, int], str | None] = {}
        counts: Counter[int] = Counter()
        for owner, other, reason in self._doubts:
            one, two = self.homes[owner], self.homes[other]
            if not one or not two or one == two or self._profiles[other].is_result or counts[owner] >= SUGGESTED:
                continue
            # An editor has seen both, and may have split them.
            if owner > 0 and all(each in self._states and self._states[each].is_curated for each in (one, two)):
                continue
            counts[owner] += 1
            if reason == SAME:
                reason = "link" if self._profiles[owner].url == self._profiles[other].url else "name"
            pairs.setdefault((min(one, two), max(one, two)), reason)
        matches.save_pairs(self._connection, pairs)


def _says_little(profile: Profile) -> bool:
    return bool(profile.later) or profile.is_short
