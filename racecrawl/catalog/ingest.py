"""Stores crawled notices, and gives each call for entries its contest."""

from sqlalchemy import Connection

from racecrawl.catalog.contests import refresh
from racecrawl.catalog.matcher import Matcher
from racecrawl.catalog.matching.pairs import is_next_edition
from racecrawl.catalog.matching.profiles import profile_of
from racecrawl.catalog.removal import leave_edition, settle
from racecrawl.extract.lexicon import Lexicon, load_lexicon
from racecrawl.items import Notice
from racecrawl.store.contests import lock_catalog
from racecrawl.store.notices import Saved, save_notices


def ingest(
    connection: Connection, batch: list[Notice], *, publish: bool = False, lexicon: Lexicon | None = None
) -> list[Saved]:
    lock_catalog(connection)
    results = save_notices(connection, batch, lexicon)
    for saved in results:
        settle(connection, saved.former_contests, heir=saved.race_id)
        if (
            saved.race_id
            and saved.previous
            and is_next_edition(saved.previous, saved.notice, lexicon or load_lexicon())
        ):
            saved.race_id = leave_edition(connection, saved.id, saved.race_id)
    list_contests(connection, results, publish=publish, lexicon=lexicon)
    return results


def list_contests(
    connection: Connection,
    results: list[Saved],
    *,
    publish: bool = False,
    by_crawl: bool = True,
    lexicon: Lexicon | None = None,
) -> None:
    """Only a notice without a contest is matched, so what an editor has merged or split stays so."""
    due = {saved.id: saved for saved in results if _is_due(saved)}
    touched = {saved.race_id for saved in results if saved.race_id and saved.is_written}
    if due:
        profiles = {key: profile_of(saved.notice, lexicon or load_lexicon()) for key, saved in due.items()}
        matcher = Matcher(connection, profiles, {key: saved.race_id for key, saved in due.items()})
        for key in sorted(due, key=lambda key: profiles[key].is_result):
            if not due[key].race_id:
                matcher.place(key, "published" if publish else "new")
        matcher.save()
        touched |= set(matcher.moves.values())
        for saved in results:
            saved.race_id = matcher.moves.get(saved.id, saved.race_id)
            if saved.race_id in matcher.added and saved.notice.kind == "contest":
                saved.is_new_contest = True
                matcher.added.remove(saved.race_id)
    if touched:
        refresh(connection, touched, by_crawl=touched if by_crawl else ())


def _is_due(saved: Saved) -> bool:
    if saved.notice.kind == "contest":
        return saved.is_written or not saved.race_id
    return saved.notice.kind == "result" and saved.is_written
