"""Adding, changing and removing sources, for the command line and the web desk alike.

Each function takes a connection first, for `Database.write`. A source is named by its number, URL or name.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.moves import follow_source
from racecrawl.items import InputError
from racecrawl.reasons import Reason
from racecrawl.scope.prefixes import Directive
from racecrawl.scope.seeds import BadLine, Seed, parse_line, quoted
from racecrawl.store import sources
from racecrawl.store.learnt import learnt_of, save_learnt

DEFAULT_SPIDER = "race"

_MAX_ID_DIGITS = 18


def read_entry(text: str) -> Seed | Directive:
    if re.fullmatch(r"[^/:]+\.(?:txt|csv|tsv|xlsx?)", text.strip(), re.IGNORECASE):
        raise InputError(f"{quoted(text)} is a file. To read sources from it: racecrawl sources import FILE")
    entry = parse_line(text) or BadLine(text, Reason("input/not a url"))
    if isinstance(entry, BadLine):
        raise InputError(Reason("input/unusable", text=quoted(text), why=entry.reason))
    return entry


def read_url(text: str) -> str:
    if not isinstance(entry := read_entry(text), Seed):
        raise InputError(Reason("input/directive", text=repr(text)))
    return entry.url


def find_source(connection: Connection, text: str, spider: str | None = None) -> Row[Any]:
    text, entry = text.strip(), parse_line(text)
    found = []
    if text.isdecimal() and len(text) <= _MAX_ID_DIGITS:
        found = sources.find_sources(connection, spider, id=int(text))
    elif isinstance(entry, Seed):
        found = sources.find_sources(connection, spider, url_key=sources.source_url_key(entry.url))
    found = found or sources.find_sources(connection, spider, name=text)
    if not found:
        raise InputError(f"There is no source {quoted(text)}. See: racecrawl sources list")
    if len(found) > 1:
        numbers = ", ".join(f"{row.id} ({row.spider}, {row.url})" for row in found[:10])
        raise InputError(f"{text!r} names several sources. Give one's number: {numbers}")
    return found[0]


def add_source(connection: Connection, seed: Seed, spider: str = DEFAULT_SPIDER) -> tuple[Row[Any], str]:
    """The source, and whether it was `added`, `changed` or `unchanged`."""
    outcome = sources.save_sources(connection, spider, [seed]).most_common()[0][0]
    return sources.saved_sources(connection, spider, [seed.url])[seed.url], outcome


def board_name(board: Mapping[str, Any]) -> str:
    """For a board that `sources find` gave. Most are called 通知公告, so the site's name goes first."""
    site, name = board["site"] or "", str(board["name"])
    return site if name in site else f"{site} {name}".strip()


def add_entry(connection: Connection, text: str, details: Seed, spider: str) -> tuple[dict[str, Any], str]:
    """A source, or a + or - line. Returns its record, and a sentence that says what was done."""
    if isinstance(entry := read_entry(text), Directive):
        sources.remember_directives(connection, [(spider, entry.text)])
        return {"directive": entry.text}, f"Added {entry.text}"
    row, outcome = add_source(connection, replace(details, url=entry.url), spider)
    verb = {"added": "Added", "changed": "Changed", "unchanged": "Already saved as"}[outcome]
    return source_record(row), f"{verb} source {row.id}: {row.url}"


def edit_source(connection: Connection, text: str, changes: Seed, spider: str | None = None) -> Row[Any]:
    """`changes.url` is its new address, or empty."""
    source = find_source(connection, text, spider)
    url = changes.url or source.url
    if url != source.url:
        other = sources.saved_sources(connection, source.spider, [url]).get(url)
        if other and other.id != source.id:
            raise InputError(Reason("input/taken", url=url, number=other.id))
        follow_source(connection, source, url)
    return add_source(connection, replace(changes, url=url), source.spider)[0]


def set_paused(connection: Connection, text: str, is_paused: bool, spider: str | None = None) -> Row[Any]:
    return edit_source(connection, text, Seed("", is_paused=is_paused), spider)


def set_trusted(connection: Connection, text: str, is_trusted: bool, spider: str | None = None) -> Row[Any]:
    """From now on its new contests and its changes are published unread, or no longer."""
    source = find_source(connection, text, spider)
    sources.save_trust(connection, source.id, is_trusted)
    return find_source(connection, str(source.id))


def remove_source(connection: Connection, text: str, spider: str | None = None) -> str:
    """Or a + or - line. Returns what was removed."""
    entry = parse_line(text)
    if isinstance(entry, Directive) and sources.delete_directive(connection, spider or DEFAULT_SPIDER, entry.text):
        return entry.text
    source = find_source(connection, text, spider)
    sources.delete_source(connection, source)
    return str(source.url)


def source_record(row: Row[Any]) -> dict[str, Any]:
    return {
        "id": row.id,
        "source": row.url,
        "name": row.name,
        "spider": row.spider,
        "paused": row.is_paused,
        "trusted": row.is_trusted,
        "rules": row.rules or {},
    } | ({"learnt": learnt} if (learnt := learnt_of(row)) else {})


def forget_learnt(connection: Connection, text: str, spider: str | None = None) -> Row[Any]:
    """Its rules stay, and the next crawl finds out afresh how to read it."""
    source = find_source(connection, text, spider)
    save_learnt(connection, [(source.spider, source.url, {})])
    return source


def source_records(connection: Connection, spider: str | None = None) -> list[dict[str, Any]]:
    return [source_record(row) for row in sources.iter_sources(connection, spider)]
