"""The call that gives a page of a list: its address and, for a POST, its body."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple
from urllib.parse import unquote

from racecrawl.discover.jsonpaths import values_at
from racecrawl.discover.queries import with_parameters

EMPTY_BODY = "empty"  # as a rule's value, where '' would clear the rule
MONTHS = (1, 2, 3, -1)  # from this one. The last may have gained rows since the last run in it

PAGE_NAME = re.compile(r"(?:cur(?:r|rent)?_?|now_?|to_?)?page(?:_?(?:no|num|number|index|idx|now))?|current|pn|p", re.I)
_OFFSET_NAME = re.compile(r"offset|skip(?:_?count)?|from|(?:start|begin)(?:_?(?:row|index|record|num))?", re.I)
_MONTH = re.compile(r"(?:\{|%7B)(month|yyyy|mm|m)(?:\}|%7D)", re.I)


class Call(NamedTuple):
    url: str
    body: str | None = None  # None is a GET


class Place(NamedTuple):
    """The parameter that turns a list's pages."""

    name: str
    number: int | None  # None if the call leaves it out, which may mean page 0
    is_offset: bool

    def following(self, size: int) -> int:
        return (self.number or 0) + (size if self.is_offset else 1)

    def is_later(self, counts_from: int | None) -> bool:
        return (self.number or 0) > (0 if counts_from == 0 else 1)


def first_call(url: str, post: str | None, month: date) -> Call:
    """From a source's address and its rule `post`, either of which may hold a month's placeholders."""
    values = {"month": f"{month:%Y-%m}", "yyyy": str(month.year), "mm": f"{month:%m}", "m": str(month.month)}

    def filled(text: str) -> str:
        return _MONTH.sub(lambda match: values[match[1].lower()], text)

    return Call(filled(url), None if not post else "" if post == EMPTY_BODY else filled(post))


def is_json(body: str) -> bool:
    return body.startswith(("{", "["))


def content_type(body: str) -> str:
    return "application/json" if is_json(body) else "application/x-www-form-urlencoded"


def other_months(url: str, post: str | None, today: date) -> list[Call]:
    """The first calls for the months around this one. There are none without a placeholder."""
    months = (divmod(today.year * 12 + today.month - 1 + step, 12) for step in (0, *MONTHS))
    return list(dict.fromkeys(first_call(url, post, date(year, month + 1, 1)) for year, month in months))[1:]


def place_of(call: Call, mapping: dict[str, str]) -> Place | None:
    """As `page` or `offset` is mapped, or else by the usual names, in the body or the query."""
    given = dict(numbers_in(call))
    for role in ("page", "offset"):
        if name := mapping.get(role):
            path = next((path for path in given if name in (path, _last_word(path))), name)
            return Place(path, given.get(path), role == "offset")
    for names in (PAGE_NAME, _OFFSET_NAME):
        for path, number in given.items():
            if names.fullmatch(_last_word(path)) and number < 100_000:  # a greater one is a date or an id
                return Place(path, number, names is _OFFSET_NAME)
    return None


def with_number(call: Call, name: str, number: int) -> Call:
    """In the query or the body, wherever the parameter is. A POST's new one goes into its body."""
    if call.body is None or name in dict(_pairs(call.url.partition("?")[2])):
        return Call(with_parameters(call.url, {name: number}), call.body)
    if (data := _json_body(call.body)) is None:
        return Call(call.url, with_parameters("?" + call.body.replace("#", "%23"), {name: number})[1:])
    path, _, key = ("", "", name) if name in data else name.rpartition(".")
    for holder in values_at(data, path):
        if isinstance(holder, dict):
            holder[key] = str(number) if isinstance(holder.get(key), str) else number
    return Call(call.url, json.dumps(data, separators=(",", ":")))


def _last_word(path: str) -> str:
    """Of `query.pageNo` or `page[offset]`."""
    return re.split(r"[.\[]", unquote(path).rstrip("]"))[-1]


def _json_body(body: str) -> Any:
    with suppress(ValueError):
        return json.loads(body) if is_json(body) else None
    return None


def _pairs(query: str) -> Iterator[tuple[str, Any]]:
    return (each.partition("=")[::2] for each in query.split("&"))


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(each, f"{path}.{key}" if path else str(key))
    else:
        yield path, value


def numbers_in(call: Call) -> Iterator[tuple[str, int]]:
    data = _json_body(body := call.body or "")
    for name, value in (*(_pairs(body) if data is None else _leaves(data)), *_pairs(call.url.partition("?")[2])):
        if re.fullmatch(r"[0-9]{1,9}", str(value)):
            yield name, int(value)
