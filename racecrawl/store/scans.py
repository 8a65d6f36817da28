"""What OCR found in each picture, and the notices that may need it."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from racecrawl.extract.scans import LIKELY
from racecrawl.items import Picture, Scan, from_record, to_record
from racecrawl.store.aliases import find_notices
from racecrawl.store.notices import notice_key
from racecrawl.store.pages import load_origin
from racecrawl.store.runs import live_runs
from racecrawl.store.sql import among, select_among, upsert
from racecrawl.store.tables import hosts, notices, scans

_SCANS = select(scans).where(among(scans.c.sha256))


def load_scans(connection: Connection, hashes: Collection[str]) -> dict[str, Scan]:
    return {row.sha256: from_record(Scan, row.content) for row in select_among(connection, _SCANS, hashes)}


def save_scan(connection: Connection, scan: Scan) -> None:
    upsert(connection, scans, [{"sha256": scan.sha256, "content": to_record(scan)}], ["sha256"], ["content"])


def pictures_of_files(connection: Connection, url: str) -> dict[str, list[Picture]]:
    """Those that the stored notice's files were found to hold, by each file's hash."""
    key = notice_key(url)
    row = find_notices(connection, [key]).get(key)
    origin = row and load_origin(connection, row.url_key)
    return (
        {each.sha256: each.pictures for each in origin.page.documents if each.sha256} if origin and origin.page else {}
    )


def likely_without_deadline(connection: Connection) -> list[int]:
    """Newest first. Each query has an index, so that other notices cost nothing."""
    undated = select(notices.c.id).where(notices.c.deadline.is_(None))
    maybe = (notices.c.race_id.is_(None), notices.c.is_dismissed.is_(False), notices.c.contest_probability >= LIKELY)
    queries = (undated.where(notices.c.race_id > 0), undated.where(*maybe))
    return sorted((each for query in queries for each in connection.scalars(query)), reverse=True)


def hosts_of_other_runs(connection: Connection, run_id: int) -> set[str]:
    others = [each.id for each in live_runs(connection) if each.id != run_id]
    return set(connection.scalars(select(hosts.c.host).where(hosts.c.run_id.in_(others))))
