"""Sets a site's fault page aside, and mends what was stored of it before it was known."""

from datetime import date
from typing import Any

from sqlalchemy import Connection

from racecrawl.catalog.contests import refresh
from racecrawl.catalog.removal import settle
from racecrawl.extract import read_afresh
from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.versions.faults import as_unread, asked_url, is_disowned, likeness
from racecrawl.items import Notice, Page
from racecrawl.store.aliases import delete_notice, find_notices
from racecrawl.store.contests import assign_notices, contest_rows, membership
from racecrawl.store.faults import Sightings
from racecrawl.store.moves import vacate
from racecrawl.store.notices import Saved, load_version, notice_key, replace_version, save_notices
from racecrawl.store.visits import fail_visits


def screen(connection: Connection, batch: list[Notice], lexicon: Lexicon) -> tuple[list[Notice], list[Saved]]:
    """The batch with each fault page as its row alone, and the notices that were mended."""
    sightings = Sightings(connection)
    entries = {index: sightings.note(notice) for index, notice in enumerate(batch) if is_disowned(notice)}
    faults = {index: entry for index, entry in entries.items() if entry["is_fault"]}
    arriving = {asked_url(batch[index]) for index in faults}
    mended = []
    for entry in faults.values():
        earlier, entry["copies"] = entry["copies"], []
        for copy in earlier:
            if copy["title"] and (saved := _mend(connection, copy, entry["likeness"], arriving, lexicon)):
                mended.append(saved)
    fail_visits(connection, [str(each.notice.url) for each in mended])
    sightings.save()
    return [as_unread(each, lexicon) if index in faults else each for index, each in enumerate(batch)], mended


def _mend(
    connection: Connection, copy: dict[str, Any], mark: str, arriving: set[str], lexicon: Lexicon
) -> Saved | None:
    url, key = copy["url"], notice_key(copy["url"])
    if row := find_notices(connection, [key], lock=True).get(key):
        stored = load_version(connection, row.id)
        is_real = not is_disowned(stored)
        if row.url_key == key:
            if is_real or row.revision > 1 or likeness(stored) != mark:
                return None
            unread = as_unread(stored, lexicon)
            replace_version(connection, row, unread)
            return Saved(unread, row.id, _contest_after(connection, row.id, row.race_id, unread), "unchanged")
        if likeness(stored) != mark:
            return None
        vacate(connection, row, key)  # the row redirected to the fault page's own address
        if not is_real:
            delete_notice(connection, row)
            settle(connection, [row.race_id] if row.race_id else [])
    if url in arriving:
        return None
    day = copy["date"] and date.fromisoformat(copy["date"])
    page = Page(url, "", row_title=copy["title"], row_date=day, obstacle="unreadable", is_partial=True)
    return save_notices(connection, [read_afresh({"url": url, "source": copy["source"]}, page, lexicon)], lexicon)[0]


def _contest_after(connection: Connection, notice_id: int, race_id: int | None, unread: Notice) -> int | None:
    """The copies of a fault page may have been taken for one contest."""
    if not race_id:
        return None
    is_alone = len(membership(connection, race_ids=[race_id])) == 1
    if is_alone and (unread.kind == "contest" or contest_rows(connection, [race_id])[race_id].is_curated):
        refresh(connection, [race_id])
        return race_id
    assign_notices(connection, {notice_id: None})
    settle(connection, [race_id])
    return None
