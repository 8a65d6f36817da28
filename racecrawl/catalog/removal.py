"""What becomes of a contest that loses notices. Nothing that a person did is lost."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.contests import refresh, waiting_for_edits
from racecrawl.catalog.editing.merging import merged_edits
from racecrawl.catalog.matching.later import later_kind
from racecrawl.catalog.overlay import BASIS, without_source
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Notice
from racecrawl.store.browse import LIVE
from racecrawl.store.contests import (
    assign_notices,
    contest_rows,
    lock_catalog,
    members_of,
    membership,
    published_versions,
    remove_contest,
    update_contests,
)
from racecrawl.store.matches import forget_pairs, forget_profiles, pass_on_pairs
from racecrawl.store.notices import delete_notices_of
from racecrawl.store.texts import delete_orphaned_texts

_KEPT_WITHOUT_NOTICES = ("title", "url", "published", "deadline", "organizers", "category", "level")


def purge_source(connection: Connection, source: str) -> int:
    """Remove a source's notices, with the pictures and the untouched contests that only they had."""
    lock_catalog(connection)
    homes = delete_notices_of(connection, source)
    settle(connection, set(filter(None, homes)))
    delete_orphaned_texts(connection, {each.get("text_key", "") for each in published_versions(connection)})
    return len(homes)


def release(connection: Connection, notice_id: int) -> tuple[int | None, bool]:
    """For a notice that is no call after all. Returns its contest if it stays there, and whether the contest went."""
    forget_profiles(connection, [notice_id])
    if not (race_id := membership(connection, ids=[notice_id])[notice_id]):
        return None, False
    row = contest_rows(connection, [race_id])[race_id]
    if row.is_curated or row.status != "new":
        return race_id, False
    assign_notices(connection, {notice_id: None})
    settle(connection, [race_id])
    return None, not contest_rows(connection, [race_id])


def leave_edition(connection: Connection, notice_id: int, race_id: int) -> int | None:
    """For a page that now announces the next edition. Returns its contest, if there is nothing of the last to keep."""
    if (
        not contest_rows(connection, [race_id])[race_id].is_curated
        and len(membership(connection, race_ids=[race_id])) == 1
    ):
        return race_id
    assign_notices(connection, {notice_id: None})
    settle(connection, [race_id])
    return None


def settle(connection: Connection, ids: Collection[int], heir: int | None = None) -> None:
    """`heir` is the contest to which their notices went, if any."""
    if not ids:
        return
    members = members_of(connection, ids)
    for race_id, row in contest_rows(connection, ids).items():
        calls = [key for key, each in members[race_id].items() if _is_call(each) or key == row.anchor_id]
        if calls or race_id == heir:
            if row.anchor_id and row.anchor_id not in calls:
                update_contests(connection, {race_id: {"anchor_id": min(calls, default=None)}})
        elif heir:
            assign_notices(connection, dict.fromkeys(members[race_id], heir))
            _pass_on(connection, row, heir)
        elif row.is_curated:  # it lives on as if it had been typed
            public = row.held or row.crawled
            typed: dict[str, Any] = {"edits": _as_typed(public, row.edits), "anchor_id": None, "crawled": {}}
            typed |= {"reviewed": None, "held": None}
            if public.get("edits", row.edits) != row.edits:  # those of a merge still wait
                held = {"edits": _as_typed(public, public["edits"])}
                typed |= {"crawled": {"results": []}, "held": held, "reviewed": row.reviewed and held}
            update_contests(connection, {race_id: typed})
        else:
            forget_pairs(connection, race_id)
            remove_contest(connection, race_id)
    refresh(connection, ids)


def _as_typed(public: dict[str, Any], edits: dict[str, Any]) -> dict[str, Any]:
    kept = {name: public[name] for name in _KEPT_WITHOUT_NOTICES if public.get(name)}
    if not edits.keys() & {"rounds", "schedule", BASIS}:
        return kept | edits
    kept.pop("deadline", None)  # these edits say only how its dates differ from the source's
    return kept | without_source(public, edits)


def _is_call(notice: Notice) -> bool:
    return notice.kind != "result" and not later_kind(notice, load_lexicon())


def _pass_on(connection: Connection, row: Row[Any], heir: int) -> None:
    pass_on_pairs(connection, row.id, heir)
    if row.status == "new" and not row.is_curated:
        remove_contest(connection, row.id)
        return
    kept = contest_rows(connection, [heir])[heir]
    edits = merged_edits({heir: kept.edits, row.id: row.edits}, {})
    update_contests(connection, {heir: {"edits": edits, "is_curated": row.is_curated or kept.is_curated}})
    if kept.status == "published" and edits != kept.edits:
        update_contests(connection, {heir: waiting_for_edits(kept)})
    ending = {"status": "merged", "merged_into": heir} if row.status in LIVE else {}
    update_contests(connection, {row.id: {**ending, "anchor_id": None}})
