"""Pairs of contests that may be one. An editor merges or dismisses them."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from sqlalchemy import Connection

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.editing.review import ReviewError
from racecrawl.catalog.matcher import Matcher
from racecrawl.catalog.matching.profiles import profile_of
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Contest
from racecrawl.store.actions import record_action
from racecrawl.store.browse import LIVE
from racecrawl.store.contests import contest_rows, lock_catalog
from racecrawl.store.matches import open_pairs, save_pairs

SENTENCES = {
    "name": "They have the same name.",
    "similar": "Their names are similar.",
    "text": "Their texts are nearly the same.",
    "link": "They share a link.",
    "deadline": "They have the same name but different deadlines.",
    "part": "One may be a track, region or round of the other.",
}
REASONS = tuple(SENTENCES.values())


@dataclass
class Suggestion:
    other_id: int
    title: str | None
    deadline: date | None
    status: str
    reason: str  # one of REASONS, so that the desk can translate it


def suggestions_for(connection: Connection, race_ids: Collection[int]) -> dict[int, list[Suggestion]]:
    """Every id has its list, which may be empty."""
    found: dict[int, list[Suggestion]] = {race_id: [] for race_id in race_ids}
    for row in open_pairs(connection, race_ids, LIVE):
        found[row.race_id].append(Suggestion(row.other_id, row.title, row.deadline, row.status, SENTENCES[row.reason]))
    return found


def dismiss(connection: Connection, user: str, race_id: int, other_id: int) -> None:
    """The two are different contests, and are never suggested again."""
    lock_catalog(connection)
    rows = contest_rows(connection, [race_id, other_id])
    if len(rows) < 2:
        raise ReviewError("That contest has been deleted or merged meanwhile.")
    save_pairs(connection, {(race_id, other_id): None}, replace=True)
    # Without a race_id, or it would stand in the way of undoing an earlier step.
    record_action(connection, user, "dismiss", {"subject": rows[race_id].title, "detail": {"ids": [race_id, other_id]}})


def suggest_for_typed(connection: Connection, *race_ids: int) -> None:
    """Call it after contests are added by hand or imported, and after a title or link of theirs is edited."""
    lock_catalog(connection)
    suggest_for(connection, load_contests(connection, race_ids))


def suggest_for(connection: Connection, typed: Collection[Contest]) -> None:
    """The caller holds `lock_catalog`."""
    arrivals = {-each.id: profile_of(each, load_lexicon()) for each in typed}
    matcher = Matcher(connection, arrivals, {owner: -owner for owner in arrivals})
    for owner in arrivals:
        matcher.note_doubts(owner)
    matcher.save()
