"""What an editor does to contests. Each step is recorded with its user, and returns the batch that undoes it."""

import json
from collections.abc import Collection, Mapping
from datetime import date
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.contests import refresh, waiting_for_edits
from racecrawl.catalog.editing.merging import by_field, joined, merged_edits
from racecrawl.catalog.editing.splitting import Family
from racecrawl.catalog.editing.steps import MAX_AT_ONCE, taking_step, write_curated
from racecrawl.catalog.editing.steps import ReviewError as ReviewError
from racecrawl.catalog.editing.steps import Step as Step
from racecrawl.catalog.editing.undoing import former_values, return_notices
from racecrawl.catalog.later.amendments import later_among
from racecrawl.catalog.overlay import BASIS
from racecrawl.catalog.publishing.certainty import substance
from racecrawl.items import to_record
from racecrawl.store.actions import batch_rows, later_action, mark_undone, record_action
from racecrawl.store.browse import LIVE, sure_among
from racecrawl.store.contests import (
    add_contest,
    contest_rows,
    load_notices,
    lock_catalog,
    membership,
    readings_of,
    set_dismissed,
)
from racecrawl.store.images import ask_for_pictures, keep_images
from racecrawl.store.sql import key_of, utc_now

STATUS_AFTER = {
    "publish": "published",
    "reject": "rejected",
    "no_contest": "rejected",  # a rejection that gives its reason
    "delete": "deleted",
    "requeue": "new",
    "decline": "published",  # the site keeps its version, and the contest leaves the queue
}
_LABELLED = ("deadline", "category", "organizers")


def set_status(connection: Connection, user: str, verb: str, ids: Collection[int], *, is_opened: bool = False) -> Step:
    """Publishing a changed contest again accepts its change. Only `requeue` brings a deleted one back.

    `is_opened` says that the editor had all its fields in view, and not just its row in a list.
    """
    with taking_step(
        connection, user, verb, ids, (*LIVE, "deleted") if verb in ("requeue", "delete") else LIVE
    ) as step:
        for race_id, row in step.rows.items():
            if verb == "requeue" and not (row.title or row.crawled.get("lead_id")):
                raise ReviewError("Nothing is left of that contest: its notices have gone elsewhere.")
            if verb == "decline" and not (row.is_changed and row.held):
                raise ReviewError("No change of that contest is waiting.")
            step.changes[race_id] = {"status": STATUS_AFTER[verb], "reviewed": None}
            if verb == "publish" and row.status != "published":
                step.changes[race_id]["published_at"] = utc_now()
        if verb != "decline":
            step.judged = () if verb != "publish" else _LABELLED if is_opened else ("deadline",)
    return step


def fingerprint(value: object) -> str:
    return key_of(json.dumps(value, sort_keys=True))[:12]


def version_of(row: Row[Any]) -> str:
    """It differs once a crawl or a person has changed the contest."""
    return fingerprint([row.status, substance(row.crawled), row.edits])


def decide(connection: Connection, user: str, verb: str, seen: Mapping[int, str]) -> Step:
    """`set_status` for those that are still at the version that the editor saw. The step's rows say which."""
    lock_catalog(connection)
    rows = contest_rows(connection, seen)
    return set_status(connection, user, verb, [key for key, row in rows.items() if version_of(row) == seen[key]])


def publish_sure(connection: Connection, user: str, seen: Mapping[int, str], today: date) -> Step:
    """Those that are as the editor saw them, and still sure. They count as unread. The step's rows say which."""
    lock_catalog(connection)
    rows = contest_rows(connection, sure_among(connection, seen, today))
    ids = [key for key, row in rows.items() if version_of(row) == seen[key]]
    with taking_step(connection, user, "publish_sure", ids) as step:
        step.changes = {key: {"status": "published", "reviewed": None, "published_at": utc_now()} for key in ids}
    return step


def edit(
    connection: Connection, user: str, race_id: int, values: Mapping[str, Any], reset: Collection[str] = ()
) -> Step:
    """`values` come from `fields.clean_fields`. Fields in `reset` follow the source again."""
    with taking_step(connection, user, "edit", [race_id]) as step:
        row = step.rows[race_id]
        edits = {name: value for name, value in row.edits.items() if name not in reset} | to_record(dict(values))
        if "text" in [*values, *reset] and "html" not in values:
            edits.pop("html", None)
        if not (row.crawled | edits).get("title") and (row.title or "title" in values):
            raise ReviewError("A contest needs a title.")
        _keep_pictures(connection, edits)
        step.changes[race_id] = {"edits": edits}
        if row.held and "edits" in row.held:  # those of a merge still wait, but this one does not
            named = by_field(dict.fromkeys([*values, *reset]))
            public = joined(part for name, part in by_field(row.held["edits"]).items() if name not in named)
            public |= joined(part for name, part in by_field(edits).items() if name in named)
            step.changes[race_id]["held"] = row.held | {"edits": public}
        step.detail = {"fields": sorted(values.keys() - {BASIS}), "reset": sorted({*reset} - {BASIS})}
        step.judged = [name for name in _LABELLED if name in values]
    return step


def add_by_hand(
    connection: Connection, user: str, values: Mapping[str, Any], status: str = "new", import_key: str | None = None
) -> Step:
    if not values.get("title"):
        raise ReviewError("A contest needs a title.")
    with taking_step(connection, user, "import" if import_key else "add", []) as step:
        edits = to_record({name: value for name, value in values.items() if value})
        _keep_pictures(connection, edits)
        step.added = add_contest(connection, status, edits=edits, import_key=import_key)
    return step


def add_with_notice(connection: Connection, user: str, notice_id: int, values: Mapping[str, Any], status: str) -> Step:
    """`values` are the editor's changes to what the notice says."""
    with taking_step(connection, user, "add", []) as step:
        _keep_pictures(connection, edits := to_record(dict(values)))
        step.added = add_contest(connection, status, anchor_id=notice_id, edits=edits)
        step.moves = {notice_id: step.added}
    return step


def _keep_pictures(connection: Connection, edits: Mapping[str, Any]) -> None:
    if hashes := {each["sha256"] for each in edits.get("images", ()) if each["sha256"]}:
        keep_images(connection, hashes)


def merge_order(connection: Connection, ids: Collection[int]) -> dict[int, Row[Any]]:
    """The one that stays comes first: the oldest published, whose address may be known, or else the oldest queued."""
    if len(ids) > MAX_AT_ONCE:
        raise ReviewError("Choose at most 500 contests at a time.")
    rows, rank = contest_rows(connection, ids), {"published": 0, "new": 1}
    if len(rows) < len(set(ids)) or not rows:
        raise ReviewError("No contest has that number.")
    if len(rows) < 2:
        raise ReviewError("Choose two different contests to merge.")
    if any(row.status not in LIVE for row in rows.values()):
        raise ReviewError("That contest has been deleted or merged meanwhile.")
    first = min(rows, key=lambda key: (rank.get(rows[key].status, 2), key))
    return {key: rows[key] for key in [first, *sorted(rows)]}


def merge_all(
    connection: Connection, user: str, ids: Collection[int], choices: Mapping[str, int] | None = None
) -> Step:
    return merge(connection, user, next(iter(merge_order(connection, ids))), ids, choices)


def merge(
    connection: Connection, user: str, into: int, others: Collection[int], choices: Mapping[str, int] | None = None
) -> Step:
    """The first takes the others' notices and edits. `choices` says whose edit of a field holds, if not the first's."""
    if not (others := sorted(set(others) - {into})):
        raise ReviewError("Choose two different contests to merge.")
    with taking_step(connection, user, "merge", [into, *others]) as step:
        rows = [step.rows[key] for key in (into, *others)]
        step.changes = {key: {"status": "merged", "merged_into": into} for key in others}
        step.changes[into] = {"edits": merged_edits({row.id: row.edits for row in rows}, choices or {})}
        # Merging must neither take a public contest off the site, nor change it there.
        if rows[0].status != "rejected" and (public := next((x for x in rows if x.status == "published"), None)):
            step.changes[into] |= waiting_for_edits(public)
            step.changes[into] |= {name: getattr(public, name) for name in ("status", "published_at", "crawled")}
        step.moves = dict.fromkeys(membership(connection, race_ids=others), into)
        step.detail = {"into": into, "others": others}
    return step


def split(connection: Connection, user: str, race_id: int, notice_ids: Collection[int]) -> Step:
    """A contest that was merged lives again, with its number and its edits. Other notices begin one in the queue.

    Later notices alone begin none. They are set aside, where matching leaves them to the editor.
    """
    with taking_step(connection, user, "split", [race_id]) as step:
        members, row, leaving = membership(connection, race_ids=[race_id]), step.rows[race_id], set(notice_ids)
        later = later_among(load_notices(connection, members), row.anchor_id).keys()
        calls = {int(key) for key in row.crawled.get("revisions", ())} - later
        if not leaving or not members.keys() >= leaving or not (calls - leaving or row.edits.get("title")):
            raise ReviewError("Choose some of this contest's notices, and leave it at least one.")
        family = Family(connection, row)
        if parting := family.part(leaving, members.keys() - leaving):
            step.rows, step.changes = family.rows, parting.changes
            step.added, leaving = parting.revived, parting.notice_ids
        elif leaving - later:
            step.added = add_contest(connection, "new", anchor_id=min(leaving - later))
        else:
            for notice_id in leaving:
                set_dismissed(connection, notice_id, True)
        own = step.changes.setdefault(race_id, {})
        own |= waiting_for_edits(row) if row.status == "published" else {}
        own |= {"anchor_id": min(calls - leaving, default=None)} if row.anchor_id in leaving else {}
        step.moves = dict.fromkeys(leaving, step.added)
        step.detail = {"from": race_id, "into": step.added}
    return step


def rescue(connection: Connection, user: str, notice_id: int) -> Step:
    """A notice that was set aside becomes a contest in the queue, whatever its kind."""
    with taking_step(connection, user, "rescue", []) as step:
        if membership(connection, ids=[notice_id]) != {notice_id: None}:
            raise ReviewError("That notice is gone, or already belongs to a contest.")
        step.added = add_contest(connection, "new", anchor_id=notice_id)
        step.moves = {notice_id: step.added}
        step.judged = ()
        ask_for_pictures(connection, notice_id)
    return step


def attach(connection: Connection, user: str, notice_id: int, race_id: int) -> Step:
    """A later notice joins the contest that it concerns. The public sees what it changes once that is accepted."""
    with taking_step(connection, user, "attach", [race_id]) as step:
        if membership(connection, ids=[notice_id]) != {notice_id: None}:
            raise ReviewError("That notice is gone, or already belongs to a contest.")
        step.moves = {notice_id: race_id}
    return step


def dismiss_notice(connection: Connection, user: str, notice_id: int) -> Step:
    """A notice that may be a contest is none. It stays set aside, where it can still be rescued."""
    lock_catalog(connection)
    if membership(connection, ids=[notice_id]) != {notice_id: None}:
        raise ReviewError("That notice is gone, or already belongs to a contest.")
    notice = load_notices(connection, [notice_id])[notice_id]
    set_dismissed(connection, notice_id, True)
    seen = {"revisions": {str(notice_id): notice.revision}, "readings": readings_of(connection, [notice_id])}
    entry = {"subject": notice.title, "detail": {"seen": seen}, "before": {"notice_id": notice_id}}
    return Step({}, batch=record_action(connection, user, "dismiss_notice", entry))


def undo(connection: Connection, user: str, batch: str) -> list[int]:
    """Returns the contests that it put back."""
    lock_catalog(connection)
    rows = [row for row in batch_rows(connection, batch) if row.before and not row.is_undone]
    if not rows:
        raise ReviewError("There is nothing to undo.")
    if rows[0].verb == "dismiss_notice":
        set_dismissed(connection, rows[0].before["notice_id"], False)
    else:
        _put_back(connection, rows)
    mark_undone(connection, batch)
    entries = [{"race_id": row.race_id, "subject": row.subject, "detail": {"verb": row.verb}} for row in rows]
    record_action(connection, user, "undo", *entries)
    return [row.race_id for row in rows if row.race_id]


def _put_back(connection: Connection, rows: list[Row[Any]]) -> None:
    if later := later_action(connection, rows):
        error = ReviewError("The contest has been worked on since. Undo the later step first.")
        error.subject = f"#{later.race_id} {later.subject or ''}"
        raise error
    return_notices(connection, rows)
    changes = former_values(connection, rows)
    write_curated(connection, changes)
    refresh(connection, changes, by_crawl=changes)
