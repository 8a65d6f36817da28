"""The editor's decisions as labels, to train the reader on and to score it by.

Each is about the version of the notice that the editor saw, whatever a crawl or `reextract` does later.

- Publish or Accept: it is a contest, and the deadline shown is right. On its own page, so are the category and the
  organisers, but a blank says nothing.
- An edit of one of those three: it is a contest, and this is the right value.
- Rescue: it is a contest, unless it is then merged or rejected. Not a contest, Dismiss: it is none.
- Reject, Delete: nothing, since it may be a contest that is not wanted, unless it was open and its kind was in doubt.

Of a contest with several notices, the deadline and the organisers count only for those that state them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.extract.facts import read_facts
from racecrawl.extract.lexicon import fold, load_lexicon
from racecrawl.items import Notice, from_record, to_record
from racecrawl.scope.urls import host_of
from racecrawl.store.actions import standing_actions
from racecrawl.store.contests import load_notices
from racecrawl.store.revisions import load_revisions
from racecrawl.store.sql import batches

# Nobody has read each of more contests than this that one step decides.
MAX_READ_AT_ONCE = 10
_DECISIONS = {
    "publish": "published",
    "rescue": "rescued",
    "edit": "corrected",
    "no_contest": "no contest",
    "dismiss_notice": "dismissed",
    "reject": "rejected",
    "delete": "rejected",
}
_BATCH = 200


@dataclass
class _Verdict:
    """What has been decided about one version of a notice."""

    revision: int
    reading: dict[str, Any]  # what the reader had said, before the first decision
    decision: str | None = None  # the last
    is_contest: bool | None = None  # none where the decision does not tell
    fields: dict[str, Any] = field(default_factory=dict)
    corrected: set[str] = field(default_factory=set)
    shared: set[str] = field(default_factory=set)  # decided for several notices together


def editor_labels(connection: Connection) -> list[dict[str, Any]]:
    """In the format of a labels.jsonl, with the `decision` that each comes from. A `doubtful` one tells nothing."""
    return [label for label, _ in labelled_readings(connection)]


def labelled_readings(connection: Connection) -> Iterator[tuple[dict[str, Any], Notice]]:
    """Each label with what the reader had said of its notice until then. Word-for-word copies count once."""
    verdicts, met = _replay(standing_actions(connection, [*_DECISIONS, "requeue", "merge"])), set()
    ids = sorted(verdicts, key=lambda key: (verdicts[key].is_contest is None, key))
    for batch in batches(ids, _BATCH):
        notices = load_notices(connection, batch)
        for key in filter(notices.__contains__, batch):
            notice = _version(connection, key, notices[key], verdicts[key].revision)
            if notice and (words := hash((notice.title, notice.text, notice.published))) not in met:
                met.add(words)
                yield _label(key, notice, verdicts[key]), from_record(Notice, verdicts[key].reading)


def _replay(rows: list[Row[Any]]) -> dict[int, _Verdict]:
    sizes = Counter(row.batch for row in rows)
    verdicts: dict[int, _Verdict] = {}
    readings: dict[tuple[int, int], dict[str, Any]] = {}
    decided: defaultdict[int, set[int]] = defaultdict(set)  # the notices of each contest
    for row in rows:
        seen = (row.detail or {}).get("seen", {})
        revisions = {int(key): revision for key, revision in seen.get("revisions", {}).items()}
        decided[row.race_id] |= revisions.keys()
        if row.verb in ("requeue", "merge"):
            # A result page is moved to its contest by rescuing and merging it, and a restored contest is undecided.
            taken_back = ("rescued",) if row.verb == "merge" else ("rejected", "no contest")
            for key in decided[row.race_id] & verdicts.keys():
                if verdicts[key].decision in taken_back and not verdicts[key].corrected:
                    del verdicts[key]
        elif sizes[row.batch] <= MAX_READ_AT_ONCE:
            for key, revision in revisions.items():
                reading = readings.setdefault((key, revision), seen.get("readings", {}).get(str(key), {}))
                is_known = key in verdicts and verdicts[key].revision == revision
                verdict = verdicts[key] if is_known else _Verdict(revision, reading)
                _apply(verdict, row, seen, is_shared=len(revisions) > 1)
                if verdict.decision:
                    verdicts[key] = verdict
    return {key: verdict for key, verdict in verdicts.items() if verdict.decision}


def _apply(verdict: _Verdict, row: Row[Any], seen: dict[str, Any], *, is_shared: bool) -> None:
    decision, fields = _DECISIONS[row.verb], seen.get("fields", {})
    if decision == "corrected":
        for name in row.detail.get("reset", ()):
            verdict.fields.pop(name, None)
            verdict.corrected.discard(name)
        if not fields:
            if verdict.decision == "corrected" and not verdict.fields:
                verdict.decision = verdict.is_contest = None
            return
        verdict.corrected |= fields.keys()
    if decision in ("corrected", "published"):
        verdict.fields |= fields
        verdict.shared = verdict.shared | fields.keys() if is_shared else verdict.shared - fields.keys()
    if decision != "rejected":
        verdict.decision, verdict.is_contest = decision, decision not in ("no contest", "dismissed")
    elif verdict.decision in (None, "rescued", "rejected"):
        # It may be a true contest that is unwanted, so it counts only where the desk had asked whether it is one.
        verdict.decision, verdict.is_contest = decision, False if seen.get("is_kind_in_doubt") else None


def _version(connection: Connection, notice_id: int, notice: Notice, revision: int) -> Notice | None:
    if (later := (notice.revision or 1) - revision) <= 0:
        return notice
    return next((each for each in load_revisions(connection, notice_id, later) if each.revision == revision), None)


def _label(notice_id: int, notice: Notice, verdict: _Verdict) -> dict[str, Any]:
    label: dict[str, Any] = {
        "id": f"notice-{notice_id}",
        "set": "editor",
        "site": host_of(str(notice.source or notice.url)),
        "url": notice.url,
        "title": notice.title,
        "text": notice.text or "",
        "published": to_record(notice.published),
        "decision": verdict.decision,
    }
    if not verdict.is_contest:  # the editor does not say what it is instead
        kind = "result" if verdict.reading.get("kind") == "result" else "other"
        return label | {"kind": kind} | ({"doubtful": True} if verdict.is_contest is None else {})
    label["kind"] = "contest"
    for name, value in verdict.fields.items():
        is_own = name not in verdict.shared or _states(notice, name, value)
        if is_own and (value or name != "category"):
            label[name] = value if name == "organizers" else value and [value]
    return label


def _states(notice: Notice, name: str, value: Any) -> bool:
    """Whether a value that was decided for a contest is that of this one among its notices."""
    if name == "category":
        return True
    if not value:
        return False
    if name == "organizers":
        return all(fold(each) in fold(f"{notice.title}\n{notice.text}") for each in value)
    # Without the year, which may be just what the reader got wrong.
    day = date.fromisoformat(value)
    found = read_facts(notice.title, notice.text or "", notice.published, load_lexicon()).deadline.candidates
    return any((each.milestone.date.month, each.milestone.date.day) == (day.month, day.day) for each in found)
