"""What an editor does to contests. Each step is recorded with its user, and returns the batch that undoes it."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.certainty import substance
from racecrawl.catalog.contests import refresh
from racecrawl.items import InputError, to_record
from racecrawl.store.actions import batch_rows, later_action, mark_undone, record_action
from racecrawl.store.browse import LIVE, sure_among
from racecrawl.store.contests import (
    add_contest,
    assign_notices,
    contest_rows,
    load_notices,
    lock_catalog,
    membership,
    readings_of,
    set_dismissed,
    update_contests,
)
from racecrawl.store.images import ask_for_pictures, keep_images
from racecrawl.store.sql import key_of, utc_now

MAX_AT_ONCE = 500
STATUS_AFTER = {
    "publish": "published",
    "reject": "rejected",
    "no_contest": "rejected",  # a rejection that gives its reason
    "delete": "deleted",
    "requeue": "new",
}
_LABELLED = ("deadline", "category", "organizers")
_UNDONE = ("status", "edits", "merged_into", "anchor_id", "published_at")


class ReviewError(InputError):
    """Its message is a fixed sentence, so that the desk can translate it."""


@dataclass
class Step:
    rows: dict[int, Row[Any]]  # as they were
    changes: dict[int, dict[str, Any]] = field(default_factory=dict)
    moves: dict[int, int | None] = field(default_factory=dict)  # each notice's new contest
    added: int | None = None
    detail: dict[str, Any] | None = None
    batch: str = ""
    _: KW_ONLY
    judged: Collection[str] | None = None  # the fields that the editor decided; none if nothing was read


@contextmanager
def _step(
    connection: Connection, user: str, verb: str, ids: Collection[int], allowed: Collection[str] = LIVE
) -> Iterator[Step]:
    if len(ids) > MAX_AT_ONCE:
        raise ReviewError("Choose at most 500 contests at a time.")
    lock_catalog(connection)
    step = Step(contest_rows(connection, ids))
    if len(step.rows) < len(set(ids)) or any(row.status not in allowed for row in step.rows.values()):
        raise ReviewError("That contest has been deleted or merged meanwhile.")
    yield step
    before = {race_id: {name: to_record(getattr(row, name)) for name in _UNDONE} for race_id, row in step.rows.items()}
    for race_id, row in step.rows.items():
        if row.status == "published" and (verb != "edit" or row.held):
            before[race_id] |= {name: getattr(row, name) for name in ("crawled", "reviewed", "held")}
    if step.added:  # undone, it leaves a tombstone, since its id may have been public
        before[step.added] = {"status": "deleted"}
    homes = {str(key): home for key, home in membership(connection, ids=step.moves).items()}
    assign_notices(connection, step.moves)
    changes = {race_id: step.changes.get(race_id, {}) for race_id in before}
    _write(connection, changes)
    refresh(connection, changes, by_editor=True, accepted=changes if verb in ("publish", "publish_sure") else ())
    entries = [
        {"race_id": key, "subject": row.title, "before": [before[key], homes]}
        | {"detail": _detail(connection, step, verb, row)}
        for key, row in contest_rows(connection, before).items()
    ]
    step.batch = record_action(connection, user, verb, *entries)


def _detail(connection: Connection, step: Step, verb: str, row: Row[Any]) -> dict[str, Any] | None:
    """With what the editor saw, for `catalog.labels`: a crawl or `reextract` may change the contest later."""
    if step.judged is None:
        return step.detail
    if verb == "edit":
        fields = {name: row.edits[name] for name in step.judged}
    else:  # a blank that was left may only have been too much trouble to fill
        fields = {name: row.crawled[name] for name in step.judged if row.crawled.get(name) and name not in row.edits}
    is_kind_in_doubt = "kind" in row.crawled.get("doubts", ()) and row.closes_on >= date.today()
    revisions = row.crawled.get("revisions", {})
    seen = {"revisions": revisions, "readings": readings_of(connection, revisions), "fields": fields}
    return {**(step.detail or {}), "seen": seen | {"is_kind_in_doubt": is_kind_in_doubt}}


def _write(connection: Connection, changes: Mapping[int, dict[str, Any]]) -> None:
    for race_id, values in changes.items():
        update_contests(connection, {race_id: {**values, "is_curated": True, "updated_at": utc_now()}})


def set_status(connection: Connection, user: str, verb: str, ids: Collection[int], *, is_opened: bool = False) -> Step:
    """Publishing a changed contest again accepts its change. Only `requeue` brings a deleted one back.

    `is_opened` says that the editor had all its fields in view, and not just its row in a list.
    """
    with _step(connection, user, verb, ids, (*LIVE, "deleted") if verb in ("requeue", "delete") else LIVE) as step:
        for race_id, row in step.rows.items():
            if verb == "requeue" and not (row.title or row.crawled.get("lead_id")):
                raise ReviewError("Nothing is left of that contest: its notices have gone elsewhere.")
            step.changes[race_id] = {"status": STATUS_AFTER[verb], "reviewed": None}
            if verb == "publish" and row.status != "published":
                step.changes[race_id]["published_at"] = utc_now()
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
    with _step(connection, user, "publish_sure", ids) as step:
        step.changes = {key: {"status": "published", "reviewed": None, "published_at": utc_now()} for key in ids}
    return step


def edit(
    connection: Connection, user: str, race_id: int, values: Mapping[str, Any], reset: Collection[str] = ()
) -> Step:
    """`values` come from `fields.clean_fields`. Fields in `reset` follow the source again."""
    with _step(connection, user, "edit", [race_id]) as step:
        row = step.rows[race_id]
        edits = {name: value for name, value in row.edits.items() if name not in reset} | to_record(dict(values))
        if "text" in [*values, *reset] and "html" not in values:
            edits.pop("html", None)
        if not (row.crawled | edits).get("title") and (row.title or "title" in values):
            raise ReviewError("A contest needs a title.")
        _keep_pictures(connection, edits)
        step.changes[race_id] = {"edits": edits}
        if row.held and "edits" in row.held:  # those of a merge still wait, but this one does not
            named = {*values, *reset} | ({"html"} if "text" in [*values, *reset] else set())
            public = {name: value for name, value in row.held["edits"].items() if name not in named}
            public |= {name: edits[name] for name in named if name in edits}
            step.changes[race_id]["held"] = row.held | {"edits": public}
        step.detail = {"fields": sorted(values), "reset": sorted(reset)}
        step.judged = [name for name in _LABELLED if name in values]
    return step


def add_by_hand(
    connection: Connection, user: str, values: Mapping[str, Any], status: str = "new", import_key: str | None = None
) -> Step:
    if not values.get("title"):
        raise ReviewError("A contest needs a title.")
    with _step(connection, user, "import" if import_key else "add", []) as step:
        edits = to_record({name: value for name, value in values.items() if value})
        _keep_pictures(connection, edits)
        step.added = add_contest(connection, status, edits=edits, import_key=import_key)
    return step


def _keep_pictures(connection: Connection, edits: Mapping[str, Any]) -> None:
    if hashes := {each["sha256"] for each in edits.get("images", ()) if each["sha256"]}:
        keep_images(connection, hashes)


def merge_all(connection: Connection, user: str, ids: Collection[int]) -> Step:
    """Into the oldest published one, whose address may be known, or else the oldest in the queue."""
    rows, rank = contest_rows(connection, ids), {"published": 0, "new": 1}
    if len(rows) < len(set(ids)) or not rows:
        raise ReviewError("No contest has that number.")
    return merge(connection, user, min(rows, key=lambda key: (rank.get(rows[key].status, 2), key)), ids)


def merge(connection: Connection, user: str, into: int, others: Collection[int]) -> Step:
    """The first keeps its status and its edits, and takes the others' notices and the edits that it lacks."""
    if not (others := set(others) - {into}):
        raise ReviewError("Choose two different contests to merge.")
    with _step(connection, user, "merge", [into, *others]) as step:
        kept = step.rows[into]
        edits: dict[str, Any] = {}
        for race_id in sorted(others, reverse=True):
            edits |= step.rows[race_id].edits
            step.changes[race_id] = {"status": "merged", "merged_into": into}
        if "text" in kept.edits:
            edits.pop("html", None)
        step.changes[into] = {"edits": edits | kept.edits}
        # Merging must not take a public contest off the site.
        if kept.status == "new" and any(row.status == "published" for row in step.rows.values()):
            step.changes[into] |= {"status": "published", "published_at": utc_now()}
        step.moves = dict.fromkeys(membership(connection, race_ids=others), into)
        step.detail = {"into": into, "others": sorted(others)}
    return step


def split(connection: Connection, user: str, race_id: int, notice_ids: Collection[int]) -> Step:
    """The notices become a new contest in the queue."""
    with _step(connection, user, "split", [race_id]) as step:
        members, row = membership(connection, race_ids=[race_id]), step.rows[race_id]
        staying = {int(key) for key in row.crawled.get("revisions", ())} - set(notice_ids)
        if not notice_ids or not members.keys() >= set(notice_ids) or not (staying or row.edits.get("title")):
            raise ReviewError("Choose some of this contest's notices, and leave it at least one.")
        step.added = add_contest(connection, "new", anchor_id=min(notice_ids))
        step.moves = dict.fromkeys(notice_ids, step.added)
        step.detail = {"from": race_id, "into": step.added}
    return step


def rescue(connection: Connection, user: str, notice_id: int) -> Step:
    """A notice that was set aside becomes a contest in the queue, whatever its kind."""
    with _step(connection, user, "rescue", []) as step:
        if membership(connection, ids=[notice_id]) != {notice_id: None}:
            raise ReviewError("That notice is gone, or already belongs to a contest.")
        step.added = add_contest(connection, "new", anchor_id=notice_id)
        step.moves = {notice_id: step.added}
        step.judged = ()
        ask_for_pictures(connection, notice_id)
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
    if later_action(connection, rows):
        raise ReviewError("The contest has been worked on since. Undo the later step first.")
    assign_notices(connection, {int(key): home for key, home in rows[0].before[1].items()})
    changes = {}
    for row in rows:
        values = changes[row.race_id] = dict(row.before[0])
        if values.get("published_at"):
            values["published_at"] = datetime.fromisoformat(values["published_at"].removesuffix("Z"))
        if not values.get("reviewed") and "crawled" not in values:
            values.pop("reviewed", None)  # a change at the source since then still waits
    _write(connection, changes)
    refresh(connection, changes, by_crawl=changes)  # what has been crawled since the step now arrives again
