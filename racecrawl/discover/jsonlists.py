"""A JSON list, read through a source's `json_fields`. What is not mapped is guessed from the usual keys."""

import json
import re
from collections.abc import Iterator
from typing import Any

from w3lib.encoding import http_content_type_encoding

from racecrawl.discover.jsonpaths import (
    Item,
    lists_in,
    objects_at,
    plain_key,
    unpacked,
    unwrapped,
    usual_keys,
    values_at,
)
from racecrawl.discover.jsonrows import is_kept, link_of, rows_of, title_of
from racecrawl.discover.listcalls import PAGE_NAME, Call, Place, place_of, with_number
from racecrawl.discover.survey import Survey
from racecrawl.reasons import Reason
from racecrawl.scope.urls import is_http, resolve

MAX_ITEMS = 20_000
MAX_NESTING = 100

_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:[\w$.]++\s*+\(\s*+|(?:var|let|const)\s++[\w$]++\s*+=\s*+)?[\[{]")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_BRACKET = re.compile(r"[\[\]{}]")
# What a reply says of itself, as plain keys.
_ROW_COUNT = re.compile(
    r"total(?:count|num|number|rows?|records?|elements|items|size|results)?|(?:records?|rows?|all)(?:count|total)|count"
)
_PAGE_COUNT = re.compile(r"total(?:pages?|pagecount|pagenum)|page(?:s|count|total)|(?:last|max)page|numpages")
_PAGE_SIZE = re.compile(r"(?:page)?size|perpage|limit")
_HAS_MORE = re.compile(r"has(?:more|next)(?:page)?|more")
_NEXT = re.compile(r"next(?:page)?(?:url|link)?")


def read_json(body: bytes, content_type: str | None) -> tuple[Any, Reason | None] | None:
    """The data, or why there are none. None if it is no JSON. JSONP's wrapper, or `var list =`, is ignored."""
    if not _START.match(body):
        return None
    try:
        text = body.decode()
    except UnicodeDecodeError:
        text = body.decode(http_content_type_encoding(content_type) or "gb18030", "replace")
    if _is_too_deep(text):
        return None, Reason("json/deep", limit=MAX_NESTING)
    try:
        return json.JSONDecoder(strict=False).raw_decode(text, next(_BRACKET.finditer(text)).start())[0], None
    except ValueError as error:
        return None, Reason("json/broken", error=error)


def read_json_list(
    body: bytes,
    content_type: str | None,
    url: str,
    mapping: dict[str, str],
    post: str | None = None,
    counts_from: int | None = None,
) -> Survey | None:
    """None if it is no JSON. `post` is the body that asked for it, and `counts_from` is from the page before."""
    if not (read := read_json(body, content_type)):
        return None
    data, problem = read
    found = Survey(is_list=True, is_declared=True, problem=problem)
    if problem:
        return found if mapping or problem.code == "json/deep" or b"<" not in body[:4096] else None
    items = objects_at(data, mapping["items"]) if "items" in mapping else _likeliest_items(data, mapping)
    if len(items) > MAX_ITEMS:
        found.problem = Reason("json/long", limit=f"{MAX_ITEMS:,}", count=f"{len(items):,}")
    kept = [item for item in items[:MAX_ITEMS] if is_kept(item, mapping)]
    found.rows = rows_of(kept, url, mapping)
    found.may_be_empty = bool(items) and not kept
    place = place_of(call := Call(url, post), mapping)
    found.is_later_page = bool(place and place.is_later(counts_from))
    if found.rows or found.may_be_empty:
        said = dict(_envelope(data))
        _note_promises(found, said, place, len(items), counts_from)
        _note_next_page(found, said, call, place, len(items))
        if "keep" in mapping or (len(found.rows) < len(items) and all(link_of(each, mapping) for each in items)):
            found.row_count = None  # it counts items that are rightly no rows
    elif items or not (place and place.number):
        found.problem = _why_empty(data, items, mapping)
    return found


def _envelope(value: Any) -> Iterator[tuple[str, Any]]:
    """The values outside all lists."""
    for key, each in value.items() if isinstance(value, dict) else ():
        if isinstance(each := unpacked(each), dict):
            yield from _envelope(each)
        elif not isinstance(each, list):
            yield key, each


def _said(said: Item, keys: re.Pattern[str]) -> list[Any]:
    return [value for key, value in said.items() if keys.fullmatch(plain_key(key))]


def _number(said: Item, keys: re.Pattern[str]) -> int:
    return max((int(each) for each in map(str, _said(said, keys)) if each.isdecimal() and len(each) < 10), default=0)


def _note_promises(found: Survey, said: Item, place: Place | None, size: int, counts_from: int | None) -> None:
    """A total that the page itself disproves is dropped, and "no more" is never believed: services get both wrong."""
    if place and not place.is_offset and place.number is not None:
        found.counts_from = min(place.number, 1) if counts_from is None else counts_from
        found.page_number = place.number + 1 - found.counts_from
    number, rows, pages = found.page_number or 1, _number(said, _ROW_COUNT), _number(said, _PAGE_COUNT)
    # At least so many have been shown, since no earlier page is shorter than this one.
    shown = (place.number or 0) + size if place and place.is_offset else number * size
    found.row_count = rows if rows >= shown else None
    # Some services call the number of rows, or of this page's, `pageCount`.
    is_page_count = pages >= number and not (rows and (pages - 1) * size >= rows)
    found.page_count = pages if is_page_count else None
    if True in _said(said, _HAS_MORE):
        found.has_more = True
    elif found.page_count:
        found.has_more = number < pages and not (place and place.is_offset and shown >= rows)
    else:  # a later page may be the short last one
        found.has_more = rows > shown and (number == 1 or _number(said, _PAGE_SIZE) == size)


def _note_next_page(found: Survey, said: Item, call: Call, place: Place | None, size: int) -> None:
    links = [resolve(call.url, each) for each in _said(said, _NEXT) if str(each).startswith(("http", "/", "?"))]
    if not place and (link := next((each for each in links if each and is_http(each)), None)):
        found.next_pages, found.next_form, found.has_more = [link], call.body, True
        return
    if not place and found.has_more:  # a reply often repeats the parameter that it was not given
        echoes = ((key, value) for key, value in said.items() if PAGE_NAME.fullmatch(key) and value in (0, 1))
        place = next((Place(key, int(value), False) for key, value in echoes), None)
    if place:
        following = with_number(call, place.name, place.following(size))
        found.next_pages, found.next_form, found.is_next_guessed = [following.url], following.body, not found.has_more


def _why_empty(data: Any, items: list[Item], mapping: dict[str, str]) -> str:
    if items:
        return Reason("json/no url", keys=", ".join(map(ascii, list(items[0])[:20])))
    lists = values_at(data, mapping["items"]) if "items" in mapping else [each for each, _ in lists_in(data)]
    if lists and not any(lists):
        return Reason("json/none")
    if path := mapping.get("items"):
        return Reason("json/no items", path=repr(path))
    return Reason("json/no list")


def _is_too_deep(text: str) -> bool:
    depth = 0
    for bracket in _BRACKET.finditer(_STRING.sub("", text)):
        depth += 1 if bracket[0] in "[{" else -1
        if depth > MAX_NESTING:
            return True
    return False


def _likeliest_items(data: Any, mapping: dict[str, str]) -> list[Item]:
    """Dates tell notices from a menu. Dated lists of one shape, such as pinned rows and the rest, are one list."""

    def fit(items: list[Item], depth: int) -> tuple[bool, bool, int, int]:
        titled = [item for item in map(unwrapped, items[:10]) if title_of(item, mapping)]
        is_dated = any(usual_keys(item, name) for item in titled for name in ("published", "deadline"))
        return any(link_of(item, mapping) for item in titled), is_dated, -depth, len(items)

    lists = [(items, depth) for items, depth in lists_in(data) if items]
    best, depth = max(lists, key=lambda each: fit(*each), default=([], 0))
    has_links, is_dated, *_ = fit(best, depth)
    if has_links and is_dated:
        return [
            item for items, level in lists if level == depth and items[0].keys() == best[0].keys() for item in items
        ]
    return best if has_links or is_dated else []
