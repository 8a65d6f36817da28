"""What an item of a JSON list, and the reply to its detail call, say of a notice."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any
from urllib.parse import quote
from zlib import crc32

from racecrawl.discover.jsonpaths import Item, objects_at, unpacked, unwrapped, usual_keys, values_at
from racecrawl.discover.jsonvalues import as_level, as_moment, as_names, as_text
from racecrawl.discover.queries import with_parameters
from racecrawl.discover.survey import Row
from racecrawl.scope.urls import is_http, resolve, route_of, with_route

MAX_TEXT = 20_000  # it travels in the row's stored request
MAX_YEARS_OPEN = 6  # a deadline further from the row's own date stands for "never"

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_PAGE_ADDRESS = re.compile(r"(?:https?://|\.{0,2}/)\S+\.(?:s?html?|jsp|aspx?|php|jhtml|psp)(?:\?\S*)?")


def rows_of(items: list[Item], list_url: str, mapping: dict[str, str]) -> list[Row]:
    rows: dict[str, Row] = {}
    found = [row for item in items for row in _item_rows(unwrapped(item), list_url, mapping)]
    last = {row.url: row for row in found}  # the oldest, which keeps the plain address as newer ones come
    for row in found:
        if row.fields and "deadline" in row.fields and row.title != last[row.url].title:
            _set_apart(row, row.fields)
        rows[row.url] = row
    return list(rows.values())


def _set_apart(row: Row, fields: dict[str, str]) -> None:
    """Contests may share one site, and a notice is known by its address."""
    mark: dict[str, object] = {"row": f"{crc32((row.title or '').encode()):08x}"}
    row.url = with_parameters(row.url, mark)
    if "url" in fields:
        fields["url"] = with_parameters(fields["url"], mark)


def is_kept(item: Item, mapping: dict[str, str]) -> bool:
    if "keep" not in mapping:
        return True
    path, _, wanted = mapping["keep"].partition("=")
    values = {str(each).lower() for each in values_at(unwrapped(item), path.strip())}
    return not values.isdisjoint(each.strip().lower() for each in wanted.split("|"))


def _item_rows(item: Item, list_url: str, mapping: dict[str, str]) -> Iterator[Row]:
    """An item with tracks stands for them, and they take from it what they do not say."""
    tracks = objects_at(item, mapping["tracks"]) if "tracks" in mapping else []
    whole = title_of(item, mapping)
    for each in [item | {key: value for key, value in track.items() if value} for track in tracks] or [item]:
        title = title_of(each, mapping)
        if row := _row(each, title if whole in title else f"{whole} {title}"[:500], list_url, mapping):
            yield row


def _found(item: Item, name: str, mapping: dict[str, str]) -> Iterator[tuple[str, list[Any]]]:
    """Each place that may hold the field, likeliest first, with its values."""
    for path in map(str.strip, mapping[name].split("|")) if name in mapping else usual_keys(item, name):
        # WordPress wraps its texts.
        values = [each.get("rendered", each) if isinstance(each, dict) else each for each in values_at(item, path)]
        if any(values):
            yield path, values


def _texts(item: Item, name: str, mapping: dict[str, str]) -> Iterator[str]:
    return (text for _, values in _found(item, name, mapping) for each in values if (text := as_text(each)))


def title_of(item: Item, mapping: dict[str, str]) -> str:
    return " ".join(next(_texts(item, "title", mapping), "").split())[:500]


def link_of(item: Item, mapping: dict[str, str], name: str = "url") -> str | None:
    if name not in mapping:
        links = [values[0] for _, values in _found(item, name, mapping)]
        links = links or [each for each in item.values() if isinstance(each, str) and _PAGE_ADDRESS.fullmatch(each)]
    else:
        links = [_filled(item, each.strip()) for each in mapping[name].split("|")]
    return next((each.encode(errors="ignore").decode() for each in links if each and isinstance(each, str)), None)


def _filled(item: Item, template: str) -> Any:
    values = {path: next(iter(values_at(item, path)), None) for path in _PLACEHOLDER.findall(template) or [template]}
    if template in values:
        return values[template]
    if any(type(value) not in (str, int) or value == "" for value in values.values()):
        return None
    safe = "/:?&=%#" if _PLACEHOLDER.fullmatch(template) else "/"
    return _PLACEHOLDER.sub(lambda match: quote(str(values[match[1]]), safe, errors="ignore"), template)


def _address(list_url: str, link: str | None) -> str | None:
    return url if link and (url := resolve(list_url, link)) and is_http(url) else None


def _row(item: Item, title: str, list_url: str, mapping: dict[str, str]) -> Row | None:
    link = link_of(item, mapping)
    if not link or not (url := _address(list_url, link)):
        return None
    fields = _fields(item, mapping) | ({"title": title} if title else {})
    if route := route_of(link):
        url = fields["url"] = with_route(url, route)
    if "detail" in mapping and (call := _address(list_url, link_of(item, mapping, "detail"))):
        fields["url"], fields["detail"], url = url, call, call
    return Row(url, title or None, date.fromisoformat(fields["published"]) if "published" in fields else None, fields)


def _fields(item: Item, mapping: dict[str, str]) -> dict[str, str]:
    text = next(_texts(item, "text", mapping), "")
    days = (as_moment(each)[0] for _, values in _found(item, "published", mapping) for each in values)
    names = (as_names(values) for _, values in _found(item, "organizer", mapping))
    fields = {
        "text": text[:MAX_TEXT],
        "summary": "" if text else next(_texts(item, "summary", mapping), "")[:MAX_TEXT],
        "published": next(filter(None, days), ""),
        "organizers": "\n".join(next(filter(None, names), [])),
        "level": next(filter(None, map(as_level, _texts(item, "level", mapping))), ""),
    }
    fields |= _deadline(item, mapping, fields["published"])
    return {name: value for name, value in fields.items() if value}


def _deadline(item: Item, mapping: dict[str, str], published: str) -> dict[str, str]:
    """Of several stages', the earliest: that is the one which a new entrant must meet."""
    last_year = int(published[:4] or 9999) + MAX_YEARS_OPEN
    for path, values in _found(item, "deadline", mapping):
        moments = [(*as_moment(each, is_end=True), as_text(each) or str(each)) for each in values]
        if real := [each for each in moments if each[0] and int(each[0][:4]) <= last_year]:
            day, time, written = min(real)
            shown = f" ({day} {time}".rstrip() + ")" if day not in written else ""  # a stamp tells an editor nothing
            return {"deadline": day, "deadline_time": time, "deadline_evidence": f"{path}: {written[:200]}{shown}"}
    return {}


def read_detail(data: Any, mapping: dict[str, str]) -> tuple[dict[str, str], str]:
    """Its fields, and its text as it was sent. A path may start at the reply, or at any object within it."""
    fields: dict[str, str] = {}
    texts: list[str] = []
    for item in _objects_within(data):
        fields = _fields(item, mapping) | fields
        name = "text" if "text" in mapping else "summary"
        texts += [each for _, values in _found(item, name, mapping) for each in values if isinstance(each, str)]
    return fields, max(texts, key=len, default="")


def _objects_within(value: Any) -> Iterator[Item]:
    """Not the members of longer lists, nor what is called previous or next: those are other notices."""
    value = unpacked(value)
    if isinstance(value, list) and len(value) == 1:
        yield from _objects_within(value[0])
    elif isinstance(value, dict):
        yield value
        for key, each in value.items():
            if not key.lower().startswith(("pre", "next", "relate")):
                yield from _objects_within(each)
