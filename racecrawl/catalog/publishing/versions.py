"""Which version of a published contest the public sees. No database or clock.

A version is a record such as the column `crawled`. Beside a Contest's fields it has `text_key`, which names its text,
and `notices`, with the address and the fingerprint of each notice that it was made from. One that waits for a merge
or a split to be accepted also has its own `edits`.
"""

import re
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from racecrawl.catalog.publishing.certainty import CERTAINTY
from racecrawl.extract.versions.digest import steady_link, steady_text
from racecrawl.items import MOMENT, Contest, Notice
from racecrawl.scope.urls import origin_of
from racecrawl.store.sql import key_of
from racecrawl.store.texts import Text

Version = dict[str, Any]

# These tell of our reading, or are compared in a way of their own.
_UNSHOWN = (*CERTAINTY, "kind", "kind_reason", "flags", "source", "revision", "updated_at", "lead_id", "text", "html")
_SHOWN = [each.name for each in fields(Contest) if each.name not in _UNSHOWN]
_READ = [each.name for each in fields(Notice) if each.name not in (*_UNSHOWN, "url", "images", "attachments")]
_TIMING = (*MOMENT, "deadline_evidence", "deadlines", "is_cancelled")
_HREF = re.compile(r'\bhref="([^"]*)"')


def describe(members: Mapping[int, Notice]) -> dict[str, list[str]]:
    """A version's `notices`."""
    return {str(key): [str(each.url), _fingerprint(each)] for key, each in members.items()}


def _fingerprint(notice: Notice) -> str:
    files = [each.sha256 for each in notice.images], [each.name for each in notice.attachments]
    return key_of(f"{notice.revision}{[getattr(notice, name) for name in _READ]}{files}{notice.text}")[:12]


def unseen_notices(public: Version, crawled: Version) -> set[int]:
    """Those that have come, changed or gone."""
    old, new = public.get("notices", {}), crawled["notices"]
    return {int(key) for key in old.keys() | new.keys() if old.get(key) != new.get(key)}


def moves_between(old: Version, new: Version) -> dict[str, str]:
    """The present address of each notice that has moved, by its former one."""
    now = new.get("notices", {})
    return {url: now[key][0] for key, (url, _) in old.get("notices", {}).items() if key in now and now[key][0] != url}


def relocated(old: Version, new: Version) -> Version:
    """With the live addresses of its notices, and of the files that have moved with them or been signed anew."""
    moves = moves_between(old, new)
    origins = {origin_of(before): origin_of(now) for before, now in moves.items()}
    live = {_file_key(each["url"], {}): each["url"] for each in _files(new)}
    for each in _files(old):
        if (url := live.get(_file_key(each["url"], origins), each["url"])) != each["url"]:
            moves[each["url"]] = url
    return {name: each if name == "edits" else _replace(each, moves) for name, each in old.items()} if moves else old


def _files(version: Version) -> list[dict[str, str]]:
    return [each for part in (version, *version.get("rounds", ())) for each in part.get("attachments", ())]


def _file_key(url: str, origins: Mapping[str, str]) -> tuple[str, str]:
    return origins.get(origin_of(url), origin_of(url)), steady_link(url)


def _replace(value: Any, moves: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {name: _replace(each, moves) for name, each in value.items()}
    if isinstance(value, list):
        return [_replace(each, moves) for each in value]
    return moves.get(value, value) if isinstance(value, str) else value


def differing_fields(old: Version, new: Version) -> list[str]:
    """Those in which a reader could tell the two apart."""
    unequal = [name for name in _SHOWN if old.get(name) != new.get(name)]
    return [name for name in unequal if _as_shown(old.get(name)) != _as_shown(new.get(name))]


def _as_shown(value: Any) -> Any:
    """A blank is the same as what an earlier release left out, and a stored picture is the same at any address."""
    if isinstance(value, dict):
        return value.get("sha256") or {name: _as_shown(each) for name, each in value.items() if each}
    if isinstance(value, list):
        return [
            _as_shown(each) for each in value if not (isinstance(each, dict) and each.get("sha256", 1) is None)
        ] or None
    return value or None


def _links_in(text: Text, page_url: str | None) -> dict[tuple[str, str], str]:
    """Each by what remains of it when its site moves."""
    own = {origin_of(page_url): ""} if page_url else {}
    return {_link_key(url, own): url for url in _HREF.findall(text.html or "")}


def _link_key(url: str, origins: Mapping[str, str]) -> tuple[str, str]:
    try:
        return _file_key(url, origins) if url.startswith("http") else ("", url)
    except ValueError:
        return "", url


def is_same_text(old: Text, old_url: str | None, new: Text, new_url: str | None) -> bool:
    """But for counters, clocks, spacing and markup."""
    is_worded_alike = old.text == new.text or steady_text(old.text) == steady_text(new.text)
    return is_worded_alike and not new_targets(old, old_url, new, new_url)


def new_targets(old: Text, old_url: str | None, new: Text, new_url: str | None) -> list[str]:
    """The addresses that only the new text links to."""
    known = _links_in(old, old_url)
    return [url for key, url in _links_in(new, new_url).items() if key not in known and url not in known.values()]


def amended(public: Version, before: Version, after: Version) -> Version | None:
    """With the dates and the cancellation that a later notice brings, and nothing else that it says.

    `before` and `after` are composed without that notice and with it. None if it alters neither, or if it moves
    other dates than the public has.
    """
    timing = {name: after.get(name) for name in _TIMING if before.get(name) != after.get(name)}
    if timing.keys() == {"is_cancelled"}:  # it holds whatever the dates are
        after = before | {name: after[name] for name in ("amendments", "links") if name in after}
        after["rounds"] = public.get("rounds", ())
    elif not timing or _closings(public) != _closings(before):
        return None
    # The sentence around a date may say anything else too, so it waits.
    version: Version = public | timing | dict.fromkeys(timing.keys() & {"deadline_evidence"})
    for name in ("schedule", "amendments", "links"):
        gone = [_row_key(each) for each in before.get(name, ()) if each not in after.get(name, ())]
        new = [each for each in after.get(name, ()) if each not in before.get(name, ())]
        if name == "schedule":
            new = [each | {"evidence": ""} for each in new if each["role"] != "other"]
        version[name] = [each for each in public.get(name, ()) if _row_key(each) not in gone] + new
    version["schedule"].sort(key=lambda each: each["date"])
    stages = {each["level"]: each for each in public.get("rounds", ())}
    rounds = [
        stages[each["level"]] | {name: each[name] for name in MOMENT}
        for each in after.get("rounds", ())
        if each["level"] in stages
    ]
    return version | {"rounds": rounds if len(rounds) > 1 else [], "deadlines": version.get("deadlines") or []}


def _closings(version: Version) -> list[Any]:
    return [version.get("deadline"), *(each["date"] for each in version.get("deadlines", ()))]


def _row_key(row: Mapping[str, Any]) -> list[Any]:
    return [row.get(name) for name in ("role", "date", "url")]
