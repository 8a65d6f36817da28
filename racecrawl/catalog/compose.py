"""What a contest's notices say together. No database or clock."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from racecrawl.items import Link, Notice, to_record

# The text is read from the lead notice when it is needed.
_COPIED = [each.name for each in fields(Notice) if each.name not in ("text", "html", "updated_at")]


def compose(members: Mapping[int, Notice], anchor_id: int | None) -> dict[str, Any]:
    """The column `crawled`: a Contest's fields as a record. The anchor is the notice that the contest began with."""
    calls = {key: each for key, each in members.items() if each.kind != "result" or key == anchor_id}
    results = [Link(each.title, str(each.url), each.published) for key, each in members.items() if key not in calls]
    record: dict[str, Any] = {"results": to_record(results)}
    if calls:
        lead_id = anchor_id if anchor_id in calls else min(calls)
        record |= {name: to_record(getattr(calls[lead_id], name)) for name in _COPIED}
        record["lead_id"] = lead_id
        record["links"] = to_record([Link(each.title, str(each.url), each.published) for each in calls.values()])
        record["revisions"] = {str(key): each.revision for key, each in calls.items()}
    return record
