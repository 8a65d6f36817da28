"""A JSON list, read through a source's `json_fields`. What is not mapped is guessed from the usual keys."""

import json
import re
from collections.abc import Iterator
from datetime import date
from typing import Any
from urllib.parse import quote

from w3lib.encoding import http_content_type_encoding

from racecrawl.discover.jsonvalues import as_moment, as_text
from racecrawl.discover.queries import number_in, page_parameter, with_parameters
from racecrawl.discover.survey import Row, Survey
from racecrawl.reasons import Reason
from racecrawl.scope.urls import is_http, resolve

MAX_ITEMS = 20_000
MAX_NESTING = 100
MAX_TEXT = 20_000  # it travels in the row's stored request

_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:[\w$.]++\s*+\(\s*+)?[\[{]")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_BRACKET = re.compile(r"[\[\]{}]")
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
# In lower case and without separators, likeliest first. A bare "end" may be the event's, so it is no deadline.
_USUAL_KEYS = {
    "url": "url link href htmlurl detailurl linkurl pageurl permalink docpuburl 链接",
    "title": "title name doctitle subject headline 标题 名称",
    "published": "published publishedat publishdate publishtime pubdate pubtime datepublished releasetime docreltime "
    "date createdat createtime 发布时间 发布日期",
    "deadline": "deadline signupdeadline registrationdeadline signupendtime signendtime registerendtime "
    "截止时间 截止日期",
    "summary": "content contenttext contenthtml text description summary intro brief",
}


def read_json_list(body: bytes, content_type: str | None, url: str, mapping: dict[str, str]) -> Survey | None:
    """None if it is no JSON. JSONP's wrapper is ignored."""
    if not _START.match(body):
        return None
    text = body.decode(http_content_type_encoding(content_type) or "utf-8", "replace")
    found = Survey(is_list=True, is_declared=True)
    if _is_too_deep(text):
        found.problem = Reason("json/deep", limit=MAX_NESTING)
        return found
    try:
        data, _ = json.JSONDecoder(strict=False).raw_decode(text, next(_BRACKET.finditer(text)).start())
    except ValueError as error:
        found.problem = Reason("json/broken", error=error)
        return found if mapping or b"<" not in body[:4096] else None
    items = _items(data, mapping)
    parameter = mapping.get("page") or page_parameter(url)
    page = number_in(url, parameter) if parameter else None
    found.is_later_page = (page or 0) > 1
    if len(items) > MAX_ITEMS:
        found.problem = Reason("json/long", limit=f"{MAX_ITEMS:,}", count=f"{len(items):,}")
    rows = (_row(item, url, mapping) for item in items[:MAX_ITEMS])
    found.rows = list({row.url: row for row in rows if row}.values())
    if found.rows and parameter:
        # Without a number, the address may mean page 0.
        found.next_pages = [with_parameters(url, {parameter: 1 if page is None else page + 1})]
    elif not found.rows and (items or not page):
        found.problem = _why_empty(items, mapping)
    return found


def _why_empty(items: list[dict[str, Any]], mapping: dict[str, str]) -> str:
    if items:
        return Reason("json/no url", keys=", ".join(map(ascii, list(items[0])[:20])))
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


def _at(value: Any, path: str) -> Any:
    if isinstance(value, dict) and path in value:  # a key may hold a dot
        return value[path]
    for step in filter(None, path.removeprefix("$").split(".")):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def _objects(value: Any) -> list[dict[str, Any]]:
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [each for each in members if isinstance(each, dict)]


def _lists(value: Any) -> Iterator[list[dict[str, Any]]]:
    if isinstance(value, list):
        yield _objects(value)
    elif isinstance(value, dict):
        for each in value.values():
            yield from _lists(each)


def _items(data: Any, mapping: dict[str, str]) -> list[dict[str, Any]]:
    if "items" in mapping:
        return _objects(_at(data, mapping["items"]))
    fitting = (
        items
        for items in _lists(data)
        if any(_link(item, mapping) and _value(item, "title", mapping) for item in items[:10])
    )
    return max(fitting, key=len, default=[])


def _key(item: dict[str, Any], name: str, mapping: dict[str, str]) -> str | None:
    if name in mapping or name not in _USUAL_KEYS:
        return mapping.get(name)
    keys = {key.lower().replace("_", "").replace("-", ""): key for key, value in item.items() if value}
    return next((keys[each] for each in _USUAL_KEYS[name].split() if each in keys), None)


def _value(item: dict[str, Any], name: str, mapping: dict[str, str]) -> Any:
    value = _at(item, key) if (key := _key(item, name, mapping)) else None
    return value.get("rendered") if isinstance(value, dict) else value  # as WordPress wraps its texts


def _link(item: dict[str, Any], mapping: dict[str, str]) -> str | None:
    template = mapping.get("url", "")
    if not (paths := _PLACEHOLDER.findall(template)):
        link = _value(item, "url", mapping)
        return link.encode(errors="ignore").decode() if isinstance(link, str) else None
    values = {path: _at(item, path) for path in paths}
    if any(type(value) not in (str, int) or value == "" for value in values.values()):
        return None
    safe = "/:?&=%#" if _PLACEHOLDER.fullmatch(template) else "/"
    return _PLACEHOLDER.sub(lambda match: quote(str(values[match[1]]), safe, errors="ignore"), template)


def _row(item: dict[str, Any], list_url: str, mapping: dict[str, str]) -> Row | None:
    link = _link(item, mapping)
    if not link or not (url := resolve(list_url, link)) or not is_http(url):
        return None
    fields = {name: as_text(_value(item, name, mapping))[:MAX_TEXT] for name in ("title", "text", "summary")}
    fields["title"] = " ".join(fields["title"].split())[:500]
    if fields["text"]:
        del fields["summary"]
    if (route := link.partition("#")[2]).startswith(("/", "!")):
        # An application's pages may differ only in their fragment, which is no part of a notice's identity.
        url = fields["url"] = f"{with_parameters(url, {'route': quote(route)})}#{quote(route, '/!?&=%')}"
    fields["published"], _ = as_moment(_value(item, "published", mapping))
    written = _value(item, "deadline", mapping)
    fields["deadline"], fields["deadline_time"] = as_moment(written, is_end=True)
    if fields["deadline"]:
        fields["deadline_evidence"] = f"{_key(item, 'deadline', mapping)}: {as_text(written)[:200]}"
    day = date.fromisoformat(fields["published"]) if fields["published"] else None
    return Row(url, fields["title"] or None, day, {name: value for name, value in fields.items() if value})
