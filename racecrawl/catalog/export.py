"""Contests and notices as the records that `export` writes."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection

from racecrawl.items import to_record
from racecrawl.store.contests import Filters, iter_contests, iter_notices


def notice_records(connection: Connection, filters: Filters) -> Iterator[dict[str, Any]]:
    return map(to_record, iter_notices(connection, filters))


def contest_records(connection: Connection, filters: Filters) -> Iterator[dict[str, Any]]:
    for contest, members in iter_contests(connection, filters):
        yield {
            "id": contest.id,
            "status": contest.status,
            "urls": [each.url for each in members],
            **to_record(members[0]),
        }
