"""What a contest's notices say together. No database or clock."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from racecrawl.catalog.later.amendments import Course, closing_of, follow, later_among
from racecrawl.catalog.later.rounds import rounds_and_files
from racecrawl.catalog.publishing.certainty import certainty_of
from racecrawl.items import LevelDeadline, Link, Milestone, Notice, to_record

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
# What the address of a notice begins with if it has none, such as a pasted text.
NO_ADDRESS = "urn:racecrawl:notice:"


def compose(members: Mapping[int, Notice], anchor_id: int | None) -> dict[str, Any]:
    """The column `crawled`: a Contest's fields as a record. The anchor is the notice that the contest began with."""
    later = later_among(members, anchor_id)
    calls = {key: each for key, each in members.items() if each.kind != "result" or key == anchor_id or key in later}
    record: dict[str, Any] = {"results": _links(each for key, each in members.items() if key not in calls)}
    if not calls:
        return record
    course = follow({key: each for key, each in calls.items() if key not in later}, later)
    ranked = sorted(
        calls, key=lambda key: (key in later, key in course.void, _is_unread(calls[key]), key != anchor_id, key)
    )
    # A typed contest has no call, and a later notice does not describe it.
    values = {} if ranked[0] in later else {name: getattr(calls[ranked[0]], name) for name in _COPIED}
    lead: dict[str, Any] = {"lead_id": ranked[0]} if values else {}
    if len(calls) > 1 or later:
        notices = [calls[key] for key in ranked if key not in course.void]
        for name in _FILLED if values else ():
            values[name] = next(filter(None, (getattr(each, name) for each in notices)), values[name])
        values |= _dates(course, values.get("schedule", []))
        values |= rounds_and_files(notices, values)
        if givers := [each for each in notices if each in course.givers]:
            values |= certainty_of(givers, values["deadline"])
            values["is_sure"] &= any(each.deadline == values["deadline"] for each in givers)  # or it was worked out
    if course.amendments:
        values |= {"amendments": course.amendments, "sure_amendments": course.sure}
    if course.is_cancelled:
        values |= {"is_cancelled": True, "is_sure": False}
    revisions = {str(key): each.revision for key, each in calls.items()}
    record |= {**to_record(values), **lead, "links": _links(calls.values()), "revisions": revisions}
    return _with_real_addresses(record) if any(map(_has_no_address, calls.values())) else record


def _has_no_address(notice: Notice) -> bool:
    return str(notice.url).startswith(NO_ADDRESS)


def _with_real_addresses(record: dict[str, Any]) -> dict[str, Any]:
    for each in (record, *record.get("rounds", ()), *record.get("deadlines", ()), *record.get("amendments", ())):
        if str(each.get("url")).startswith(NO_ADDRESS):
            each["url"] = "" if "new_deadline" in each else None  # an amendment's is always text
    return record


def with_copy(crawled: dict[str, Any], notice_id: int, notice: Notice) -> dict[str, Any]:
    """A word-for-word copy of one of its calls adds only a link."""
    revisions = {**crawled["revisions"], str(notice_id): notice.revision}
    return crawled | {"links": crawled["links"] + _links([notice]), "revisions": revisions}


def _links(notices: Iterable[Notice]) -> Any:
    return to_record([Link(each.title, str(each.url), each.published) for each in notices if not _has_no_address(each)])


def _is_unread(notice: Notice) -> bool:
    return bool(notice.flags) and len(notice.text or "") < 100


def _dates(course: Course, schedule: list[Milestone]) -> dict[str, Any]:
    """The campus round and the contest itself each have one deadline, and the earlier comes first."""
    standing = sorted(course.standing.items(), key=lambda each: closing_of(each[1]))
    first = standing[0][1] if standing else Notice()
    replaced = course.former_days - {each.deadline for _, each in standing}
    kept = [each for each in schedule if each.role == "event" or each.date not in replaced]
    for _, notice in standing:
        if all(each.date != notice.deadline for each in kept):
            kept += [each for each in notice.schedule if each.date == notice.deadline]
    for old, new in course.rescheduled:
        kept = [each for each in kept if (each.role, each.date) not in ((old.role, old.date), (new.role, new.date))]
        kept.append(new)
    values = {
        name: getattr(first, name) for name in ("deadline", "deadline_time", "deadline_zone", "deadline_evidence")
    }
    values["schedule"] = sorted(kept, key=lambda each: each.date)
    if standing and first.deadline != standing[-1][1].deadline:
        values["deadlines"] = [
            LevelDeadline(name, closing_of(each)[0], each.deadline_time, each.url, zone=each.deadline_zone)
            for name, each in standing
        ]
    return values
