"""A notice's revisions, and what each changed."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from sqlalchemy import Connection

from racecrawl.extract.versions.diff import Diff, diff
from racecrawl.items import InputError, Notice
from racecrawl.scope.urls import resolve
from racecrawl.store.notices import load_history


def history_of(connection: Connection, typed: str) -> list[tuple[Notice, Diff | None]]:
    """The oldest first."""
    if not (versions := next(filter(None, (load_history(connection, url) for url in _spellings(typed))), None)):
        raise InputError(f"No notice is stored for {typed}. `racecrawl why URL` says what became of it.")
    return [(versions[0], None), *((new, diff(old, new)) for old, new in pairwise(versions))]


def _spellings(typed: str) -> list[str]:
    """As given, and as a link on a page in UTF-8 or in GBK would have made it."""
    url = typed.strip().strip("<>\"'")
    url = url if "://" in url.partition("?")[0] else f"http://{url.lstrip('/')}"
    return [url, *filter(None, (resolve(url, url, encoding) for encoding in ("utf-8", "gb18030")))]


def describe(version: Notice, changes: Diff | None) -> Iterator[str]:
    yield f"Revision {version.revision}, {version.updated_at:%Y-%m-%d %H:%M} UTC"
    if not changes:
        yield f"  first version, deadline: {_shown(version.deadline)}"
        return
    for field in changes.fields:
        yield f"  {field.name}: {_shown(field.before)} → {_shown(field.after)}"
    for passage in changes.text:
        yield f"  text, line {passage.line}:"
        yield from (f"  - {line}" for line in passage.removed)
        yield from (f"  + {line}" for line in passage.added)


def _shown(value: Any) -> str:
    if isinstance(value, list) and value:
        return ", ".join(map(_shown, value))
    if isinstance(value, dict):  # a picture or an attachment
        return " ".join(filter(None, (value.get("name"), value["url"])))
    return str(value or "none")
