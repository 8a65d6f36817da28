"""What a contest's notices say together. No database or clock."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from datetime import date
from typing import Any

from racecrawl.catalog.certainty import certainty_of
from racecrawl.catalog.matching.names import says
from racecrawl.catalog.rounds import rounds_and_files
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import LevelDeadline, Link, Milestone, Notice, to_record
from racecrawl.scope.urls import host_of

# The text is read from the lead notice when it is needed.
_COPIED = [each.name for each in fields(Notice) if each.name not in ("text", "html", "updated_at")]
_FILLED = (
    "organizers",
    "category",
    "eligibility",
    "level",
    "fee",
    "prize",
    "place",
    "contact",
    "registration_url",
    "schedule",
    "images",
    "published",
)


def compose(members: Mapping[int, Notice], anchor_id: int | None) -> dict[str, Any]:
    """The column `crawled`: a Contest's fields as a record. The anchor is the notice that the contest began with."""
    calls = {key: each for key, each in members.items() if each.kind != "result" or key == anchor_id}
    record: dict[str, Any] = {"results": _links(each for key, each in members.items() if key not in calls)}
    if not calls:
        return record
    ranked = sorted(
        calls, key=lambda key: (_is_unread(calls[key]), _says("amendment", calls[key]), key != anchor_id, key)
    )
    values = {name: getattr(calls[ranked[0]], name) for name in _COPIED}
    if len(calls) > 1:
        notices = [calls[key] for key in ranked]
        for name in _FILLED:
            values[name] = next(filter(None, (getattr(each, name) for each in notices)), values[name])
        values |= _dates(notices, values["schedule"])
        values |= rounds_and_files(notices, values)
        values |= certainty_of(notices, values["deadline"])
    revisions = {str(key): each.revision for key, each in calls.items()}
    return record | {**to_record(values), "lead_id": ranked[0], "links": _links(calls.values()), "revisions": revisions}


def with_copy(crawled: dict[str, Any], notice_id: int, notice: Notice) -> dict[str, Any]:
    """A word-for-word copy of one of its calls adds only a link."""
    revisions = {**crawled["revisions"], str(notice_id): notice.revision}
    return crawled | {"links": crawled["links"] + _links([notice]), "revisions": revisions}


def _links(notices: Iterable[Notice]) -> Any:
    return to_record([Link(each.title, str(each.url), each.published) for each in notices])


def _is_unread(notice: Notice) -> bool:
    return bool(notice.flags) and len(notice.text or "") < 100


def _says(kind: str, notice: Notice) -> bool:
    return says(kind, notice.title, load_lexicon())


def _dates(notices: list[Notice], schedule: list[Milestone]) -> dict[str, Any]:
    """The campus round and the contest itself each have one deadline, and the earlier comes first."""
    dated = [each for each in notices if each.deadline]
    own = [each for each in notices if _says("campus_round", each) or _says("relay", each)]
    others = [each for each in notices if each not in own and not _says("amendment", each)]
    # A school that extends its round seldom says again that it is one.
    hosts = {host_of(str(each.url)) for each in own} - {host_of(str(each.url)) for each in others}
    campus = [each for each in dated if each in own or host_of(str(each.url)) in hosts]
    wider = [each for each in dated if each not in campus]
    level = next((each.level for each in others if each.level not in (None, "campus")), None)
    standing = [(name, _standing(group)) for name, group in (("campus", campus), (level, wider)) if group]
    if not standing:
        return {}
    standing.sort(key=lambda each: _closing(each[1]))
    first = standing[0][1]
    replaced = {each.deadline for each in dated} - {each.deadline for _, each in standing}
    kept = [each for each in schedule if each.role == "event" or each.date not in replaced]
    for _, notice in standing:
        if all(each.date != notice.deadline for each in kept):
            kept += [each for each in notice.schedule if each.date == notice.deadline]
    values = {
        name: getattr(first, name) for name in ("deadline", "deadline_time", "deadline_zone", "deadline_evidence")
    }
    values["schedule"] = sorted(kept, key=lambda each: each.date)
    if first.deadline != standing[-1][1].deadline:
        values["deadlines"] = [
            LevelDeadline(name, _closing(each)[0], each.deadline_time, each.url, zone=each.deadline_zone)
            for name, each in standing
        ]
    return values


def _standing(notices: list[Notice]) -> Notice:
    """The notice whose deadline holds: the latest amendment, or a page revised since, or else the earliest date."""
    revised = [each for each in notices if (each.revision or 1) > 1]
    if amendments := [each for each in notices if _says("amendment", each)]:
        latest = max(amendments, key=lambda each: (each.published or date.min, _closing(each)))
        since = [
            each for each in revised if each.updated_at and latest.updated_at and each.updated_at > latest.updated_at
        ]
        overtaking = [each for each in since if _closing(each) > max(map(_closing, amendments))]
        return max(overtaking, key=_closing, default=latest)
    return max(revised, key=_closing) if revised else min(notices, key=_closing)


def _closing(notice: Notice) -> tuple[date, str]:
    return notice.deadline or date.max, notice.deadline_time or "24:00"
