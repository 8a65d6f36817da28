"""Contests and notices as the records that `export` writes."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from racecrawl.archive.texts import write_picture, write_text
from racecrawl.items import to_record
from racecrawl.store.contests import Filters, iter_contests, iter_notices
from racecrawl.store.images import load_image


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


def write_files(connection: Connection, records: Iterable[dict[str, Any]], folder: Path) -> int:
    """The old system's layout. Returns how many notices it holds."""
    for name in ("news", "image"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    count = 0
    for record in records:
        count += 1
        write_text(folder, record)
        for picture in record["images"]:
            if picture["sha256"] and (image := load_image(connection, picture["sha256"])):
                write_picture(folder, picture["url"], image)
    return count
