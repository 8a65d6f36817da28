"""Notices: one row for each article URL."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, Select, select

from racecrawl.extract.lexicon import Lexicon, load_lexicon
from racecrawl.extract.scans import pictures_of
from racecrawl.extract.second import asks_the_same, keep_answer
from racecrawl.extract.versions import judge, with_hashes, with_listed_deadline
from racecrawl.extract.versions.digest import digest
from racecrawl.extract.versions.faults import is_disowned, is_stray
from racecrawl.extract.versions.moves import is_other_article, is_same_article
from racecrawl.extract.versions.standins import displaces, is_moved_copy, is_related, is_stand_in
from racecrawl.items import Notice, from_record, to_record
from racecrawl.scope.urls import identity, split
from racecrawl.store.aliases import add_aliases, find_notices, merge_notices
from racecrawl.store.database import StoreError
from racecrawl.store.faults import is_confirmed
from racecrawl.store.matches import forget_profiles
from racecrawl.store.moves import find_namesakes, is_dead, set_address, vacate
from racecrawl.store.pages import load_origin, save_origins
from racecrawl.store.revisions import add_revision, is_flapping, load_revisions
from racecrawl.store.sql import MAX_ROW_BYTES, among, key_of, select_among, update_by_id, utc_now
from racecrawl.store.tables import aliases, image_urls, images, notices, pages, revisions, scans

_COLUMNS = ("url", "source", "kind", "title", "text", "html", "published", "deadline", "category")
_SET_BY_STORE = ("revision", "updated_at")
_IDS = select(notices.c.id, notices.c.url_key).where(among(notices.c.url_key))


@dataclass
class Saved:
    notice: Notice  # as it now stands, under its live URL and its first source
    id: int
    race_id: int | None
    outcome: Literal["new", "changed", "unchanged"]
    is_written: bool = True
    is_kept: bool = False  # the visit brought something worse, and the stored version stays
    is_new_contest: bool = False
    previous: Notice | None = None  # what a change replaced
    former_contests: set[int] = field(default_factory=set)  # those of two notices that have proved to be this one
    is_fault: bool = False  # the visit brought the site's fault page
    mended: list[str] = field(default_factory=list)  # the addresses of that page's earlier copies


def notice_key(url: str) -> str:
    return key_of(identity(url))


def save_notices(
    connection: Connection, batch: list[Notice], lexicon: Lexicon | None = None, last_id: int = 0
) -> list[Saved]:
    """Insert or update each notice. Saving the same one again writes nothing.

    Those up to `last_id` are from earlier runs, and may have moved. Two copies in one run are both on the site.
    """
    lexicon = lexicon or load_lexicon()
    addresses = [_keys_of(notice) for notice in batch]
    # Locked, or two crawls could each give the same notice a revision or a contest.
    known = find_notices(connection, [key for keys in addresses for key in keys], lock=True)
    touched = [each for keys in addresses for each in {known[key].id if key in known else key for key in keys}]
    strangers = [
        notice
        for notice, keys in zip(batch, addresses, strict=True)
        if last_id and (keys[0] not in known or known[keys[0]].title != notice.title)
    ]
    namesakes = find_namesakes(connection, strangers)
    has_namesake = any(row.id <= last_id for rows in namesakes.values() for row in rows)
    if len(batch) > 1 and (len(set(touched)) < len(touched) or has_namesake):  # the later must see what the earlier did
        return [saved for notice in batch for saved in save_notices(connection, [notice], lexicon, last_id)]
    results, fresh = [], {}
    for notice, keys in zip(batch, addresses, strict=True):
        earlier = [each for each in namesakes[notice.source, notice.title] if each.id <= last_id]
        moved = _find_moved(connection, notice, keys, known, earlier, lexicon)
        if row := moved or _own_row(connection, notice, keys, known, lexicon):
            has_moved = bool(moved) or _has_moved(connection, row, notice, keys)
            saved = _revisit(connection, row, notice, lexicon, has_moved)
            if len(twins := {known[key].id: known[key].race_id for key in keys if key in known}) > 1:
                saved.former_contests = set(filter(None, twins.values()))
        else:
            saved = fresh[keys[0]] = Saved(notice, 0, None, "new")
            notice.revision, notice.updated_at = 1, utc_now()
        notice.revision, notice.updated_at = saved.notice.revision, saved.notice.updated_at
        results.append(saved)
    _insert(connection, fresh)
    further: dict[str, int] = {}
    for saved, keys in zip(results, addresses, strict=True):
        # Many rows may lead to one error page, whose address is none of theirs.
        if len(keys) > 1 and not saved.is_kept and not is_stand_in(saved.notice, lexicon):
            own = notice_key(str(saved.notice.url))
            further |= {key: saved.id for key in keys if key != own and (key not in known or known[key].id != saved.id)}
    add_aliases(connection, further)
    return results


def _keys_of(notice: Notice) -> list[str]:
    """Of its URL, and then of those that redirected to it."""
    return list(dict.fromkeys(map(notice_key, [str(notice.url), *(notice.page.earlier_urls if notice.page else ())])))


def _find_moved(
    connection: Connection,
    notice: Notice,
    keys: list[str],
    known: dict[str, Row[Any]],
    namesakes: list[Row[Any]],
    lexicon: Lexicon,
) -> Row[Any] | None:
    """The stored notice that this one is, from another address. One that had this address leaves it, and `known`."""
    row = known.get(keys[0])
    is_retitled = row is not None and row.title != notice.title and row.source == notice.source
    if not (is_retitled if row else namesakes and not any(key in known for key in keys)):
        return None
    # A fault page may be one of the site's real notices.
    if row and (is_disowned(notice) or is_stand_in(notice, lexicon)):
        return None
    moved = next((each for each in namesakes if is_same_article(load_version(connection, each.id), notice)), None)
    if row and (moved or is_other_article(load_version(connection, row.id), notice)):
        vacate(connection, known.pop(keys[0]), keys[0])
    return moved


def _has_moved(connection: Connection, row: Row[Any], notice: Notice, keys: list[str]) -> bool:
    """Of two addresses that both answer, the stored one stays, unless the other is its https form."""
    if row.url_key == keys[0]:
        is_read = notice.page and notice.page.html
        return bool(is_read) and (split(row.url)[0], split(str(notice.url))[0]) == ("http", "https")
    return row.url_key in keys or row.url_key != notice_key(row.url) or is_dead(connection, row.url_key)


def _own_row(
    connection: Connection, notice: Notice, keys: list[str], known: dict[str, Row[Any]], lexicon: Lexicon
) -> Row[Any] | None:
    """The notice stored under its URL, or under one from which it has moved. If there are both, they become one."""
    row = known.get(keys[0])
    former = next((known[key] for key in keys[1:] if key in known and (not row or known[key].id != row.id)), None)
    if not former:
        return row
    old = load_version(connection, former.id)
    if (
        is_stray(old, notice)
        or is_stand_in(notice, lexicon)
        or (not is_stand_in(old, lexicon) and displaces(old, notice))
    ):
        return former
    if not is_stand_in(old, lexicon) and not is_moved_copy(old, notice):
        return row
    return merge_notices(connection, former, row) if row else former


def _revisit(connection: Connection, row: Row[Any], found: Notice, lexicon: Lexicon, has_moved: bool) -> Saved:
    notice = copy(found)  # the transaction may be run again
    if row.details.get("second_reading") and asks_the_same(answered := load_version(connection, row.id), notice):
        notice = keep_answer(answered, notice)
    notice.url, notice.source = row.url, row.source or found.source
    notice.revision, notice.updated_at = row.revision, row.updated_at
    saved = Saved(notice, row.id, row.race_id, "unchanged", is_written=False)
    # Only the stored page tells which pictures its files hold.
    has_scanned_file = notice.page and any(each.pictures for each in notice.page.documents)
    if not has_moved and not has_scanned_file and _is_stored_as(row, notice):
        return saved
    old = load_version(connection, row.id)
    notice.images = with_hashes(notice.images, old.images)
    if not has_moved and notice.images != found.images and _is_stored_as(row, notice):
        return saved
    verdict = judge(old, notice, lexicon)
    if verdict == "worse" and (extended := with_listed_deadline(old, notice, lexicon)):
        verdict, notice, saved.notice = "changed", extended, extended
    if verdict == "changed" and _is_doubtful(old, notice) and not is_confirmed(connection, found):
        verdict = "worse"
    if verdict == "same" and _misses_its_row(old, notice):
        notice = saved.notice = old
    if verdict == "worse" or (notice is old and not has_moved):
        saved.notice, saved.is_kept = old, verdict == "worse"
        return saved
    key = row.url_key
    # Many rows may redirect to one error page.
    is_led_astray = found.page and found.page.earlier_urls and (is_stand_in(found, lexicon) or is_disowned(found))
    if has_moved and (not is_led_astray or (verdict == "same" and not is_stand_in(old, lexicon))):
        notice.url, key = found.url, set_address(connection, row, str(found.url))
    if verdict == "changed" and not is_flapping(connection, row.id, old, notice):
        notice.revision, notice.updated_at = row.revision + 1, utc_now()
        saved.outcome, saved.previous = "changed", old
        add_revision(connection, row.id, old)
    elif verdict == "filled":
        notice.updated_at = utc_now()
    rewrite_notice(connection, row.id, notice)
    save_origins(connection, {key: notice})
    saved.is_written = True
    return saved


def _is_doubtful(old: Notice, new: Notice) -> bool:
    """Another page altogether, for which no row vouches. A source's own page has no others to be compared with."""
    if not (new.page and new.page.html and old.text) or "text" in (new.given or ()) or new.source in (None, new.url):
        return False
    return is_stray(old, new) if new.page.row_title else not is_related(old, new)


def replace_version(connection: Connection, row: Row[Any], notice: Notice) -> None:
    """With no revision, for what should never have been stored."""
    notice.url, notice.source, notice.revision, notice.updated_at = row.url, row.source, row.revision, utc_now()
    rewrite_notice(connection, row.id, notice)
    save_origins(connection, {row.url_key: notice})
    forget_profiles(connection, [row.id])


def _is_stored_as(row: Row[Any], notice: Notice) -> bool:
    values = _values(notice)
    in_digest = dict.fromkeys(("images", "attachments"))
    return values["details"] | in_digest == row.details | in_digest and all(
        values[name] == getattr(row, name) for name in ("digest", "source", "kind", "published", "category")
    )


def _misses_its_row(old: Notice, new: Notice) -> bool:
    """Reached by a plain link this time, it lacks the title or the date that a list gave it."""
    had_row = old.page and new.page and old.page.row_title and not new.page.row_title
    return bool(had_row) and (old.title, old.published) != (new.title, new.published)


def _insert(connection: Connection, fresh: dict[str, Saved]) -> None:
    if not fresh:
        return
    rows = [
        {**_values(each.notice), "url_key": key, "created_at": each.notice.updated_at} for key, each in fresh.items()
    ]
    connection.execute(notices.insert(), rows)
    save_origins(connection, {key: each.notice for key, each in fresh.items()})
    for row in select_among(connection, _IDS, fresh):
        fresh[row.url_key].id = row.id


def load_version(connection: Connection, notice_id: int) -> Notice:
    """With what it was read from."""
    row = connection.execute(select(notices).where(notices.c.id == notice_id)).one()
    notice = to_notice(row)
    if origin := load_origin(connection, row.url_key):
        notice.given, notice.page = origin.given, origin.page
    return notice


def load_history(connection: Connection, url: str) -> list[Notice]:
    """Every version of the notice at any of its addresses, oldest first. Empty if there is none."""
    key = notice_key(url)
    row = find_notices(connection, [key]).get(key)
    return [*load_revisions(connection, row.id), load_version(connection, row.id)] if row else []


def _rows_after(after_id: int, count: int) -> Select[Any]:
    return select(notices).where(notices.c.id > after_id).order_by(notices.c.id).limit(count)


def next_rows(connection: Connection, after_id: int, count: int, *conditions: ColumnElement[bool]) -> list[Row[Any]]:
    return list(connection.execute(_rows_after(after_id, count).where(*conditions)))


def lock_rows(connection: Connection, after_id: int, count: int) -> list[Row[Any]]:
    return list(connection.execute(_rows_after(after_id, count).with_for_update()))


def rewrite_notice(connection: Connection, notice_id: int, notice: Notice) -> None:
    update_by_id(connection, notices, {notice_id: _values(notice)})


def _values(notice: Notice) -> dict[str, Any]:
    record = to_record(notice)
    if sum(len(str(value).encode(errors="replace")) for value in record.values()) > MAX_ROW_BYTES:
        # MySQL would drop the connection, which looks like an outage and would end the crawl.
        raise StoreError(f"Cannot store {notice.url}: its text and HTML exceed {MAX_ROW_BYTES >> 20} MiB")
    details = {name: value for name, value in record.items() if name not in _COLUMNS + _SET_BY_STORE}
    return {
        **{name: getattr(notice, name) for name in _COLUMNS + _SET_BY_STORE},
        "details": details,
        "contest_probability": notice.contest_probability,
        "source_key": key_of(notice.source) if notice.source else None,
        "digest": digest(notice),
    }


def to_notice(row: Row[Any]) -> Notice:
    return from_record(Notice, {**row.details, **{name: getattr(row, name) for name in _COLUMNS + _SET_BY_STORE}})


def iter_rows(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[Row[Any]]:
    """Oldest first, and a few at a time, so that memory stays flat."""
    last = 0
    while rows := next_rows(connection, last, 200, *conditions):
        yield from rows
        last = rows[-1].id


def delete_notices_of(connection: Connection, source: str) -> list[int | None]:
    """With the pictures that only they had. Returns the contest of each, for `catalog.removal` to settle."""
    rows = list(iter_rows(connection, notices.c.source_key == key_of(source)))
    if not rows:
        return []
    versions = [*map(to_notice, rows)]
    versions += [each for row in rows if row.revision > 1 for each in load_revisions(connection, row.id)]
    pictures = [picture for version in versions for picture in version.images]
    origins = (load_origin(connection, row.url_key) for row in rows)
    pictures += [each for origin in origins if origin and origin.page for each in pictures_of(origin.page)]
    for table in (revisions, aliases):
        connection.execute(table.delete().where(table.c.notice_id.in_([row.id for row in rows])))
    connection.execute(notices.delete().where(notices.c.source_key == key_of(source)))
    connection.execute(pages.delete().where(pages.c.url_key.in_([row.url_key for row in rows])))
    forget_profiles(connection, [row.id for row in rows])
    connection.execute(image_urls.delete().where(image_urls.c.url_key.in_([key_of(each.url) for each in pictures])))
    unused = ~select(image_urls.c.url_key).where(image_urls.c.sha256 == images.c.sha256).exists()
    hashes = [each.sha256 for each in pictures]
    connection.execute(images.delete().where(images.c.sha256.in_(hashes), unused))
    is_stored = select(images.c.sha256).where(images.c.sha256 == scans.c.sha256).exists()
    connection.execute(scans.delete().where(scans.c.sha256.in_(hashes), ~is_stored))
    return [row.race_id for row in rows]
