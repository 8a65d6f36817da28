"""What has changed at the source of a published contest since an editor last saw it."""

from dataclasses import dataclass

from sqlalchemy import Connection

from racecrawl.extract.versions.diff import FieldChange, Passage, diff
from racecrawl.items import Contest, Link, from_record
from racecrawl.store.contests import contest_rows, load_notices
from racecrawl.store.revisions import load_revisions


@dataclass
class Changes:
    fields: list[FieldChange]  # as crawled: an edit may lie over any of them
    passages: list[Passage]
    new_links: list[Link]


def changes_of(connection: Connection, race_id: int) -> Changes | None:
    row = contest_rows(connection, [race_id]).get(race_id)
    if not row or not row.is_changed:
        return None
    old, new = from_record(Contest, row.reviewed), from_record(Contest, row.crawled)
    seen = {int(key): revision for key, revision in row.reviewed.get("revisions", {}).items()}
    passages = []
    for notice_id, notice in load_notices(connection, seen).items():
        earlier = load_revisions(connection, notice_id, (notice.revision or 1) - seen[notice_id])
        passages += diff(earlier[0], notice).text if earlier else []
    known = {link.url for link in old.links}
    return Changes(diff(old, new).fields, passages, [link for link in new.links if link.url not in known])
