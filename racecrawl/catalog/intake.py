"""A notice that an editor has brought: the contests that it may be or concern, and storing it."""

from dataclasses import dataclass, replace
from datetime import date
from uuid import uuid4

from sqlalchemy import Connection

from racecrawl.catalog.compose import NO_ADDRESS, compose
from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.editing import review
from racecrawl.catalog.editing.forms import Form, Shown, form_edits
from racecrawl.catalog.ingest import list_contests
from racecrawl.catalog.later.attaching import OFFERED, candidates_for
from racecrawl.catalog.matcher import COMPARED, Matcher
from racecrawl.catalog.matching.editions import clean_name
from racecrawl.catalog.matching.later import later_kind
from racecrawl.catalog.matching.pairs import SAME, verdict
from racecrawl.catalog.matching.profiles import Profile, keys_of, profile_of
from racecrawl.catalog.overlay import follow_edits
from racecrawl.catalog.searchable import with_search
from racecrawl.catalog.series.known import series_index
from racecrawl.catalog.suggestions import suggest_for_typed
from racecrawl.extract.brought import Reading, read_brought
from racecrawl.extract.lexicon import Lexicon
from racecrawl.items import Contest, Notice, Page, Scan, from_record, to_record
from racecrawl.store import matches
from racecrawl.store.aliases import find_notices
from racecrawl.store.browse import LIVE, MAX_QUERY, Filters, find_contests
from racecrawl.store.contests import lock_catalog
from racecrawl.store.notices import Saved, notice_key, save_notices


@dataclass
class Like:
    contest: Contest
    reason: str | None  # a key of `suggestions.SENTENCES`; none for a contest that a later notice may concern


def read_notice(blank: Notice, today: date, lexicon: Lexicon, scans: list[Scan] | None = None) -> Reading:
    return read_brought(blank, today, lexicon, scans, later_kind)


def draft_of(notice: Notice) -> Shown:
    """The contest that it would begin."""
    crawled = compose({1: replace(notice, url=notice.url or NO_ADDRESS)}, 1)
    contest, source = (from_record(Contest, crawled | {"text": notice.text}) for _ in range(2))
    follow_edits(contest, crawled, {})
    contest.name = clean_name(contest.title)
    return Shown(contest, source, crawled=crawled)


def likes_of(connection: Connection, notice: Notice, today: date, lexicon: Lexicon) -> list[Like]:
    """The contests that a call may duplicate, or that a later notice may concern. It writes nothing."""
    profile = profile_of(notice, lexicon, series_index(connection))
    found: dict[int, str | None] = {}
    if profile.later:
        found |= dict.fromkeys(candidates_for(connection, notice, lexicon))
    else:
        found |= _duplicates(connection, notice, profile)
    # Matching knows a short name, such as 蓝桥杯, only on one site, and a pasted text has none.
    if not found and (profile.later or profile.is_short):
        state = None if profile.later else "open"
        searches = [Filters.at(today, state=state, series_id=each) for each in profile.series]
        if name := (profile.name.core or profile.subject)[:MAX_QUERY]:
            searches.append(with_search(connection, Filters.at(today, name, state=state), lexicon))
        for each in searches:
            found |= dict.fromkeys(
                find_contests(connection, each, "best", 0, OFFERED), None if profile.later else "similar"
            )
    return [Like(each, found[each.id]) for each in load_contests(connection, list(found)[:OFFERED])]


def _duplicates(connection: Connection, notice: Notice, profile: Profile) -> dict[int, str]:
    found = {}
    if notice.url:
        found = {row.race_id: "link" for row in find_notices(connection, [notice_key(notice.url)]).values()}
    owners = [owner for each in matches.key_owners(connection, keys_of(profile)).values() for owner in each]
    nearest = sorted(set(owners), key=lambda owner: (-owners.count(owner), -owner))[:COMPARED]
    rows = matches.load_profiles(connection, nearest)
    for row in sorted(rows, key=lambda row: nearest.index(row.owner)):
        other = Profile.from_record(row.profile)
        if not (other.later or other.is_result) and (reason := verdict(profile, other)):
            found.setdefault(-row.owner if row.owner < 0 else row.race_id, "name" if reason == SAME else reason)
    states = matches.contest_states(connection, list(filter(None, found)))
    heirs = {states[key].merged_into or key: reason for key, reason in found.items() if key in states}
    states = matches.contest_states(connection, heirs)
    return {key: reason for key, reason in heirs.items() if key in states and states[key].status != "merged"}


def add_reading(
    connection: Connection, user: str, reading: Reading, form: Form, lexicon: Lexicon, status: str
) -> review.Step:
    """Its notice stays with the new contest, and only what the editor changed in the form becomes an edit."""
    lock_catalog(connection)
    notice = reading.notice
    edits = form_edits(form, draft_of(notice), lexicon)
    if not (notice.url and notice.title):  # it is matched by its title, and ours was a guess
        notice = replace(notice, title=edits.pop("title", notice.title))
    likes = _duplicates(connection, notice, profile_of(notice, lexicon, series_index(connection)))
    saved = _store(connection, replace(reading, notice=notice), lexicon)
    if notice.url and saved.notice.url != notice.url:
        edits.setdefault("url", notice.url)
    step = review.add_with_notice(connection, user, saved.id, edits, status)
    assert step.added
    saved.race_id = step.added
    list_contests(connection, [saved], by_crawl=False, lexicon=lexicon)
    live = [key for key, row in matches.contest_states(connection, likes).items() if row.status in LIVE]
    matches.save_pairs(connection, {(step.added, key): likes[key] for key in live})
    if edits.get("url"):  # so that the contest is known by that address too
        suggest_for_typed(connection, step.added)
    return step


def keep_reading(connection: Connection, reading: Reading, lexicon: Lexicon) -> int:
    """As a notice with no contest yet. Returns its id."""
    lock_catalog(connection)
    for row in find_notices(connection, [notice_key(reading.notice.url or NO_ADDRESS)]).values():
        if not row.race_id and (row.title, row.deadline) == (reading.notice.title, reading.notice.deadline):
            return int(row.id)
    saved = _store(connection, reading, lexicon)
    Matcher(connection, {saved.id: profile_of(saved.notice, lexicon, series_index(connection))}, {saved.id: None})
    return saved.id


def attach_reading(connection: Connection, user: str, reading: Reading, race_id: int, lexicon: Lexicon) -> review.Step:
    notice_id = keep_reading(connection, reading, lexicon)
    return review.attach(connection, user, notice_id, race_id)


def _store(connection: Connection, reading: Reading, lexicon: Lexicon) -> Saved:
    """Always as a new notice: one that has its address already may say what the editor has not seen."""
    notice = replace(reading.notice)
    if not notice.url or find_notices(connection, [notice_key(notice.url)]):
        notice.url = f"{NO_ADDRESS}{uuid4().hex}"
    if reading.scans:  # for the frame around the deadline. What the editor has checked is not read again
        notice.given, notice.page = to_record(notice), Page(notice.url, "", scans=reading.scans)
    return save_notices(connection, [notice], lexicon)[0]
