"""Contests and notices as the records that `export` writes."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from sqlalchemy import Connection

from racecrawl.archive.files import replacing
from racecrawl.archive.texts import write_picture, write_text
from racecrawl.catalog.contests import iter_contests
from racecrawl.exchange.calendar import ics_parts
from racecrawl.extract.dates.instants import DEFAULT_ZONE
from racecrawl.items import Contest, InputError, from_record, to_record
from racecrawl.store.browse import Filters, find_contests, notice_conditions
from racecrawl.store.images import load_image
from racecrawl.store.notices import iter_rows, to_notice


def notice_records(connection: Connection, filters: Filters) -> Iterator[dict[str, Any]]:
    return (to_record(to_notice(row)) for row in iter_rows(connection, *notice_conditions(filters)))


def contest_records(connection: Connection, filters: Filters) -> Iterator[dict[str, Any]]:
    yield from map(contest_record, iter_contests(connection, find_contests(connection, filters, "id")))


def contest_record(contest: Contest) -> dict[str, Any]:
    record = {"id": contest.id, "status": contest.status, **to_record(contest)}
    return {name: value for name, value in record.items() if name not in ("merged_into", "lead_id")}


def contest_link(contest: Contest, site_url: str | None) -> str | None:
    """Its page on our site, which is at the desk until it is published, or else its source."""
    if not site_url:
        return contest.url
    return f"{site_url.strip().rstrip('/')}{'' if contest.status == 'published' else '/admin'}/contests/{contest.id}"


def calendar_parts(
    records: Iterable[dict[str, Any]], name: str, site_url: str | None, lang: str, zone: str = DEFAULT_ZONE
) -> Iterator[bytes]:
    def link(contest: Contest) -> str | None:
        return contest_link(contest, site_url if contest.status == "published" else None)

    return ics_parts((from_record(Contest, record) for record in records), name=name, link=link, lang=lang, zone=zone)


def json_parts(records: Iterable[dict[str, Any]], *, as_lines: bool) -> Iterator[str]:
    """A record at a time, so that memory stays flat."""
    texts = (json.dumps(record, ensure_ascii=False) for record in records)
    if as_lines:
        return (f"{text}\n" for text in texts)
    return chain("[", (f"{',' if number else ''}\n{text}" for number, text in enumerate(texts)), ["\n]\n"])


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """A failure leaves the old file. What is no file, such as a pipe, is written as it is."""
    try:
        with path.open("wb") if path.exists() and not path.is_file() else replacing(path.resolve()) as file:
            yield file
    except OSError as error:
        hint = " Is it open in a spreadsheet?" if isinstance(error, PermissionError) else ""
        raise InputError(f"Cannot write {path}: {error.strerror or error}.{hint}") from None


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
