"""What a merge would give, and carrying it out only as the editor saw it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from racecrawl.catalog.compose import compose
from racecrawl.catalog.contests import to_contest
from racecrawl.catalog.editing import review
from racecrawl.catalog.editing.merging import clashes, merged_edits
from racecrawl.items import Contest, to_record
from racecrawl.store.contests import lock_catalog, members_of


@dataclass
class Preview:
    contests: dict[int, Contest]  # the one that stays comes first
    result: Contest
    clashes: dict[str, dict[int, Any]]  # for each field, the contests' records, of which one must be chosen
    lead_title: str | None  # of the notice whose text it will show
    version: str


def preview_merge(connection: Connection, ids: Collection[int]) -> Preview:
    rows = review.merge_order(connection, ids)
    kept, edits = next(iter(rows.values())), {key: row.edits for key, row in rows.items()}
    notices = {key: each for members in members_of(connection, rows).values() for key, each in members.items()}
    crawled = compose(dict(sorted(notices.items())), kept.anchor_id)
    contests = {key: to_contest(row, row.crawled) for key, row in rows.items()}
    return Preview(
        contests,
        to_contest(kept, crawled | {"edits": merged_edits(edits, {})}),
        {name: {key: to_record(contests[key]) for key in keys} for name, keys in clashes(edits).items()},
        crawled.get("title"),
        review.fingerprint([review.version_of(row) for row in rows.values()]),
    )


def merge_as_seen(
    connection: Connection, user: str, ids: Collection[int], choices: Mapping[str, int], version: str | None
) -> review.Step | None:
    """None if a clash has no choice, or if the contests are no longer at the preview's `version`."""
    lock_catalog(connection)
    preview = preview_merge(connection, ids)
    is_decided = all(choices.get(name) in options for name, options in preview.clashes.items())
    if not is_decided or version not in (None, preview.version):
        return None
    return review.merge_all(connection, user, ids, choices)
