"""Stores crawled notices, and gives each call for entries its contest."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from racecrawl.catalog.compose import with_copy
from racecrawl.catalog.contests import refresh
from racecrawl.catalog.faults import screen
from racecrawl.catalog.matcher import MAX_MEMBERS, Matcher
from racecrawl.catalog.matching.pairs import is_next_edition
from racecrawl.catalog.matching.profiles import profile_of
from racecrawl.catalog.removal import leave_edition, settle
from racecrawl.extract.lexicon import Lexicon, load_lexicon
from racecrawl.items import Notice
from racecrawl.store.contests import assign_notices, contest_rows, lock_catalog, trusted_sources, update_contests
from racecrawl.store.matches import contests_of_twins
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
    touched = {saved.race_id for saved in results if saved.race_id and saved.is_written}
    due = {saved.id: saved for saved in results if _is_due(saved)}
    trusted = trusted_sources(connection) if due else set()
    for key in _place_copies(connection, due, touched, publish):
        del due[key]
    if due:
        profiles = {key: profile_of(saved.notice, lexicon or load_lexicon()) for key, saved in due.items()}
        matcher = Matcher(connection, profiles, {key: saved.race_id for key, saved in due.items()})
        for key in sorted(due, key=lambda key: profiles[key].is_result):
            if not due[key].race_id:
                matcher.place(key, "published" if publish or due[key].notice.source in trusted else "new")
        matcher.save()
        touched |= set(matcher.moves.values())
        for saved in results:
            saved.race_id = matcher.moves.get(saved.id, saved.race_id)
            if saved.race_id in matcher.added and saved.notice.kind == "contest":
                saved.is_new_contest = True
                matcher.added.remove(saved.race_id)
    if touched:
        refresh(connection, touched, by_crawl=touched if by_crawl else (), publish=publish)


def _place_copies(connection: Connection, due: dict[int, Saved], touched: set[int], publish: bool) -> dict[int, int]:
    """Many reposts are word for word. Matching and composing each would read all the others again.

    A published contest whose new link may have to wait for its editor is added to `touched`.
    """
    long_calls = [
        key
        for key, saved in due.items()
        if saved.outcome == "new" and saved.notice.kind == "contest" and len(saved.notice.text or "") > _TELLING_LENGTH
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


def _is_due(saved: Saved) -> bool:
    if saved.notice.kind == "contest":
        return saved.is_written or not saved.race_id
    return saved.notice.kind == "result" and saved.is_written
