"""Stores crawled notices, and gives each call for entries its contest."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from racecrawl.catalog.compose import with_copy
from racecrawl.catalog.contests import refresh
from racecrawl.catalog.faults import screen
from racecrawl.catalog.later.attaching import attach
from racecrawl.catalog.matcher import MAX_MEMBERS, Matcher
from racecrawl.catalog.matching.later import later_kind
from racecrawl.catalog.matching.pairs import is_next_edition
from racecrawl.catalog.matching.profiles import profile_of
from racecrawl.catalog.removal import leave_edition, settle
from racecrawl.catalog.series.known import series_index
from racecrawl.extract.lexicon import Lexicon, load_lexicon
from racecrawl.items import Notice
from racecrawl.store.contests import assign_notices, contest_rows, lock_catalog, trusted_sources, update_contests
from racecrawl.store.matches import contests_of_twins, forget_profiles
from racecrawl.store.notices import Saved, save_notices
from racecrawl.store.sql import utc_now

# Two schools might each write a shorter text from one template.
_TELLING_LENGTH = 200


def ingest(
    connection: Connection,
    batch: list[Notice],
    *,
    publish: bool = False,
    lexicon: Lexicon | None = None,
    last_id: int = 0,
) -> list[Saved]:
    """`last_id` is that of the last notice from before this run."""
    lexicon = lexicon or load_lexicon()
    lock_catalog(connection)
    screened, mended = screen(connection, batch, lexicon)
    list_contests(connection, mended, publish=publish, lexicon=lexicon)
    results = save_notices(connection, screened, lexicon, last_id)
    for found, notice, saved in zip(batch, screened, results, strict=True):
        if notice is not found:
            saved.is_fault, saved.mended = True, [str(each.notice.url) for each in mended]
        settle(connection, saved.former_contests, heir=saved.race_id)
        if saved.race_id and saved.previous and is_next_edition(saved.previous, saved.notice, lexicon):
            saved.race_id = leave_edition(connection, saved.id, saved.race_id)
    list_contests(connection, results, publish=publish, lexicon=lexicon)
    return results


def ingest_briefly(connection: Connection, batch: list[Notice], **options: Any) -> list[Saved]:
    """Each result's notice has only its fields, since its page is costly to send back to another process."""
    return [replace(saved, notice=replace(saved.notice)) for saved in ingest(connection, batch, **options)]


def list_contests(
    connection: Connection,
    results: list[Saved],
    *,
    publish: bool = False,
    by_crawl: bool = True,
    lexicon: Lexicon | None = None,
) -> None:
    """Only a notice without a contest is matched, so what an editor has merged or split stays so."""
    lexicon = lexicon or load_lexicon()
    touched = {saved.race_id for saved in results if saved.race_id and saved.is_written}
    due = {saved.id: saved for saved in results if _is_due(saved, lexicon)}
    forget_profiles(connection, [each.id for each in results if each.previous and not (each.id in due or each.race_id)])
    for key in _place_copies(connection, due, touched, publish, lexicon):
        del due[key]
    if due:
        moves, added, left = _place(connection, due, publish, lexicon)
        touched |= left | set(filter(None, moves.values()))
        for saved in results:
            saved.race_id = moves.get(saved.id, saved.race_id)
            if saved.race_id in added and saved.notice.kind == "contest" and not later_kind(saved.notice, lexicon):
                saved.is_new_contest = True
                added.remove(saved.race_id)
    if touched:
        refresh(connection, touched, by_crawl=touched if by_crawl else (), publish=publish)


def _place(
    connection: Connection, due: dict[int, Saved], publish: bool, lexicon: Lexicon
) -> tuple[dict[int, int | None], set[int], set[int]]:
    """Returns each moved notice's contest, the contests that are new, and those that a later notice has left."""
    series, trusted = series_index(connection), trusted_sources(connection)
    profiles = {key: profile_of(saved.notice, lexicon, series) for key, saved in due.items()}
    matcher = Matcher(connection, profiles, {key: saved.race_id for key, saved in due.items()})
    homeless = [key for key in due if not due[key].race_id]
    for key in sorted(homeless, key=lambda key: profiles[key].is_result):
        if not profiles[key].later:
            matcher.place(key, "published" if publish or due[key].notice.source in trusted else "new")
    matcher.save()
    later = matcher.later | {key for key in homeless if profiles[key].later}
    calls = [each for each in profiles.values() if not (each.later or each.is_result)]
    moves, left = attach(connection, later, calls, lexicon)
    return {**matcher.moves, **moves}, matcher.added, left


def _place_copies(
    connection: Connection, due: dict[int, Saved], touched: set[int], publish: bool, lexicon: Lexicon
) -> dict[int, int]:
    """Many reposts are word for word. Matching and composing each would read all the others again.

    A published contest whose new link may have to wait for its editor is added to `touched`.
    """
    long_calls = [
        key
        for key, saved in due.items()
        if saved.outcome == "new"
        and saved.notice.kind == "contest"
        and len(saved.notice.text or "") > _TELLING_LENGTH
        and not later_kind(saved.notice, lexicon)
    ]
    homes = contests_of_twins(connection, long_calls)
    rows = contest_rows(connection, set(homes.values()))
    crawled: dict[int, dict[str, Any]] = {}
    placed = {}
    for key, race_id in sorted(homes.items()):
        before = crawled.get(race_id, rows[race_id].crawled)
        if 0 < len(before.get("links", ())) < MAX_MEMBERS:
            if rows[race_id].status == "published" and (rows[race_id].held or not publish):
                touched.add(race_id)
            else:
                crawled[race_id] = with_copy(before, key, due[key].notice)
            placed[key] = due[key].race_id = race_id
    assign_notices(connection, placed)
    update_contests(connection, {key: {"crawled": each, "updated_at": utc_now()} for key, each in crawled.items()})
    return placed


def _is_due(saved: Saved, lexicon: Lexicon) -> bool:
    if saved.notice.kind == "contest":
        return saved.is_written or not saved.race_id
    return saved.is_written and (saved.notice.kind == "result" or bool(later_kind(saved.notice, lexicon)))
