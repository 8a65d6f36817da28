"""Finds, among the calls of a rendered list, the one from whose JSON reply its rows can be rebuilt."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self
from urllib.parse import quote

from racecrawl.discover.jsonlists import read_json, read_json_list
from racecrawl.discover.jsonvalues import as_moment, as_text
from racecrawl.discover.listcalls import EMPTY_BODY, Call, numbers_in, with_number
from racecrawl.discover.routes import as_shown
from racecrawl.discover.survey import Row
from racecrawl.extract.markup import weight
from racecrawl.scope.rules import MAX_RULE_LENGTH
from racecrawl.scope.urls import identity

_PAGE = "{page}"
_DEPTH = 6
_TITLE = 18  # in `weight`: six characters, which few entries of a menu have
_MAX_ITEMS = 2000
_NOW = r"(?:1\d{9}(?:\d{3})?|0\.\d{6,})"  # the clock, or a random number
_CACHE_BUSTER = re.compile(rf"(?<=[?&])(?:\w+=)?{_NOW}(?:&|$)")
_EXPIRES = re.compile(
    rf"""(?:token|\bsign|signature|\bsig|nonce|ticket|csrf|xsrf|secret|session_?id|\bauth|expires?)["']?\s*[=:]\s*["']?[\w%+/-]"""
    rf"|eyJ[\w-]{{10}}|(?<![\w.]){_NOW}(?!\w)",
    re.I,
)
_Item = dict[str, Any]
Exchanges = list[tuple[Call, bytes]]  # a page's calls, with their replies


@dataclass(frozen=True)
class LearntCall:
    """`post` and `json_fields` are written as a source's rules are. {page} is a page's number in the path."""

    url: str
    post: str | None
    json_fields: dict[str, str]
    first: int = 0
    step: int = 0  # 0 if one call gives all rows

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        return cls(**record)

    def page(self, index: int) -> Call:
        call, number = Call(self.url, "" if self.post == EMPTY_BODY else self.post), self.first + index * self.step
        name = self.json_fields.get("page") or self.json_fields.get("offset")
        return with_number(call, name, number) if name else Call(call.url.replace(_PAGE, str(number)), call.body)

    def rows(self, reply: bytes, content_type: str | None) -> list[Row] | None:
        """As the rendered page had them. None if the reply holds no list in the usual place."""
        found = read_json_list(reply, content_type, self.url, self.json_fields)
        if found and found.rows:
            return [Row(row.url, row.title, row.date) for row in found.rows]
        return [] if dict(_lists(_decoded(reply))).get(self.json_fields["items"]) == [] else None


def call_behind(rows: list[Row], exchanges: Exchanges) -> LearntCall | None:
    """For the first page. None if no reply gives every row."""
    wanted = {identity(row.url) for row in rows}
    for call, reply in exchanges if rows else ():
        for path, items in _lists(_decoded(reply)):
            for fields in _mappings(rows, items[:_MAX_ITEMS]):
                learnt = LearntCall(call.url, _post(call), {"items": path, **fields})
                if wanted <= {identity(row.url) for row in learnt.rows(reply, None) or ()}:
                    return learnt
    return None


def for_other_days(learnt: LearntCall, today: date) -> LearntCall | None:
    call = _lasting(learnt.page(0), today)
    return call and replace(learnt, url=call.url)


def shown_titles(text: str, exchanges: Exchanges) -> list[str]:
    """For rows without links: the field of a reply's list that the page's `text` shows for most items."""
    best: list[str] = []
    for _, reply in exchanges:
        for _, items in _lists(_decoded(reply)):
            flat = [dict(_values(item)) for item in items[:50]]
            for key in flat[0] if flat else ():
                texts = dict.fromkeys(squeezed(as_text(item.get(key))) for item in flat)
                shown = [
                    each for each in texts if weight(each) >= _TITLE and each in text and not as_moment(each[:10])[0]
                ]
                # Where summaries are shown too, they are the longer.
                if len(shown) > 1 and (len(shown), -len(shown[0])) > (len(best), -len(best[0]) if best else 0):
                    best = shown
    return best


def squeezed(text: str | None) -> str:
    return "".join((text or "").split())


def with_paging(learnt: LearntCall, size: int, rows: list[Row], exchanges: Exchanges, today: date) -> LearntCall | None:
    """From the calls that brought `rows`, the second page, after a first of `size` rows."""
    wanted, before = {identity(row.url) for row in rows}, dict(numbers_in(learnt.page(0)))
    steps = {size + 1: size, size: size, 2: 1, 1: 1}  # by the second page's number or offset
    for asked, reply in exchanges:
        call = _lasting(asked, today)
        if not call or not wanted <= {identity(row.url) for row in learnt.rows(reply, None) or ()}:
            continue
        for name, value in sorted(numbers_in(call), key=lambda pair: pair[0] not in before):
            if (step := steps.get(value)) and before.get(name, value - step) == value - step:
                fields = learnt.json_fields | {"page" if step == 1 else "offset": name}
                call = with_number(call, name, value - step)
                return LearntCall(call.url, _post(call), fields, value - step, step)
        for number in re.finditer(r"(?<=[^\d.:%])\d+(?!\d|\.\d)", call.url.partition("?")[0]):
            if (step := steps.get(int(number[0]))) and not learnt.url.startswith(call.url[: number.end()]):
                url = f"{call.url[: number.start()]}{_PAGE}{call.url[number.end() :]}"
                return LearntCall(url, _post(call), learnt.json_fields, int(number[0]) - step, step)
    return None


def _post(call: Call) -> str | None:
    return EMPTY_BODY if call.body == "" else call.body


def _lasting(call: Call, today: date) -> Call | None:
    """Without what only defeats caches. None if it holds a token, the time or today's date."""
    call = Call(_CACHE_BUSTER.sub("", call.url).rstrip("?&"), call.body)
    text = f"{call.url.partition('?')[2]}\n{call.body or ''}"
    is_dated = any(f"{today:{form}}" in text for form in ("%Y-%m", "%Y%m%d", "%Y/%m", "%Y%%2F%m"))
    return None if is_dated or _EXPIRES.search(text) or len(text) > MAX_RULE_LENGTH else call


def _decoded(reply: bytes) -> Any:
    return (read_json(reply, None) or (None, None))[0]


def _lists(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, list[_Item]]]:
    if isinstance(value, list):
        yield ".".join(path), [each for each in value if isinstance(each, dict)]
    if isinstance(value, dict | list) and len(path) < _DEPTH:
        for key, each in value.items() if isinstance(value, dict) else enumerate(value[:5]):
            yield from _lists(each, (*path, str(key)))


def _values(item: _Item, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    for key, value in item.items():
        if isinstance(value, dict) and len(path) < 2:
            yield from _values(value, (*path, key))
        elif type(value) in (str, int) and 0 < len(str(value)) <= 1000:
            yield ".".join((*path, key)), str(value)


def _mappings(rows: list[Row], items: list[_Item]) -> Iterator[dict[str, str]]:
    """Guesses, from the items that bear the rows' titles."""
    flat = [dict(_values(item)) for item in items]
    titles = [(row, squeezed(row.title).rstrip(".…")) for row in rows[:20]]
    for key in dict.fromkeys(key for item in flat[:5] for key in item):
        texts = [(squeezed(as_text(item.get(key))), item) for item in flat]
        pairs = []
        for row, title in titles:  # a row may cut its title short, or put a label before it
            equal = [item for text, item in texts if text == title]
            near = (
                item
                for text, item in texts
                if text.startswith(title) or (2 * len(text) > len(title) > 0 and text in title)
            )
            if not title or not (fitting := equal or list(near)):
                break
            pairs += [(row, fitting[0])] * (len(fitting) == 1)
        else:
            for link in _links(pairs) if pairs else ():
                yield {"title": key, "url": link, **_published(pairs)}


def _links(pairs: list[tuple[Row, dict[str, str]]]) -> Iterator[str]:
    """The key that holds each row's link, or templates for it."""
    row, item = pairs[0]
    url = as_shown(row.url)
    keys = [key for key in item if all(key in each and _is_in(each[key], as_shown(its.url)) for its, each in pairs)]
    keys.sort(key=lambda key: (-len({each[key] for _, each in pairs}), -len(item[key])))
    path_start, combined = url.find("/", 8), url
    for key in keys:
        spellings = "|".join(map(re.escape, (item[key], quote(item[key]))))
        value = re.compile(rf"(?<!\d)(?:{spellings})(?!\d)(?![^{{]*\}})")
        for match in reversed(list(value.finditer(url, path_start))):
            yield f"{url[: match.start()]}{{{key}}}{url[match.end() :]}"
        yield key
        if matches := list(value.finditer(combined, path_start)):
            combined = f"{combined[: matches[-1].start()]}{{{key}}}{combined[matches[-1].end() :]}"
            yield combined


def _is_in(value: str, url: str) -> bool:
    return value in url or quote(value) in url


def _published(pairs: list[tuple[Row, dict[str, str]]]) -> dict[str, str]:
    dated = [(row.date.isoformat(), item) for row, item in pairs if row.date]
    keys = (key for key in pairs[0][1] if all(as_moment(item.get(key))[0] == day for day, item in dated))
    return {"published": key} if dated and (key := next(keys, None)) else {}
