"""Checks a site's rules where they are given, so that a typing mistake does not surface mid-crawl."""

import json
import re
import unicodedata
from calendar import monthrange
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from racecrawl.items import InputError, Rules
from racecrawl.reasons import Reason

JSON_FIELDS = (
    *("items", "url", "title", "published", "deadline", "text", "summary", "organizer", "level"),
    *("detail", "tracks", "keep", "page", "offset", "order"),
)
MAX_DELAY = 3600
MAX_MONTHS = 1200
MAX_RULE_LENGTH = 4000

_YES = {"1", "true", "yes", "y", "on", "x", "是", "对", "需要", "开", "√", "✓", "✔"}
_NO = {"", "0", "false", "no", "n", "off", "-", "否", "不", "不需要", "关", "×"}
_SECONDS = re.compile(r"((?:\d+(?:\.\d*|,\d\d?)?|\.\d+)(?:e[+-]?\d\d?)?) ?(?:s|secs?|seconds?|秒)?")
_MONTHS = re.compile(r"(\d{1,9})(?:\.0+)? ?(?:months?|[个個]?月|(years?|年))?")
_NO_LIMIT = {"", "-", "no", "none", "all", "不限", "全部", "无"}
# A value may hold commas, so only one before a name parts two fields.
_NEXT_FIELD = re.compile(r"\s*(?:\n|[,，;；]\s*(?=\w+\s*=))\s*")


def read_switch(value: Any) -> bool:
    word = _folded(value)
    if word not in _YES | _NO:
        raise InputError(Reason("input/switch", text=repr(value)))
    return word in _YES


def _folded(value: Any) -> str:
    return unicodedata.normalize("NFKC", str(value)).strip().lower()


def _patterns(value: Any) -> list[str]:
    """Text holds one a line."""
    patterns = list(filter(None, map(str.strip, value.splitlines()) if isinstance(value, str) else value))
    for pattern in patterns:
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise InputError(Reason("input/pattern", text=repr(pattern), error=error)) from None
    return patterns


def check_selector(selector: str) -> None:
    try:
        LexborHTMLParser("<p>").css(selector)
    except SelectolaxError:
        raise InputError(Reason("input/selector", text=repr(selector))) from None


def _selector(value: Any) -> str | None:
    if selector := str(value).strip():
        check_selector(selector)
    return selector or None


def _delay(value: Any) -> float | None:
    if not (text := _folded(value)):
        return None
    match = _SECONDS.fullmatch(text)
    if not match or (seconds := float(match[1].replace(",", "."))) > MAX_DELAY:
        raise InputError(Reason("input/seconds", text=repr(value), limit=MAX_DELAY))
    return seconds


def _months(value: Any) -> int | None:
    if (text := _folded(value)) in _NO_LIMIT:
        return None
    match = _MONTHS.fullmatch(text)
    if not match or (months := int(match[1]) * (12 if match[2] else 1)) > MAX_MONTHS:
        raise InputError(Reason("input/months", text=repr(value), limit=MAX_MONTHS))
    return months or None


def _json_fields(value: Any) -> dict[str, str]:
    if isinstance(value, str):
        pairs = [each.partition("=")[::2] for each in _NEXT_FIELD.split(value.strip(" \n,，;；")) if each]
    else:
        pairs = list(dict(value).items())
    found = {re.sub("organi[sz]ers?", "organizer", name.strip().lower()): place.strip() for name, place in pairs}
    for name, place in found.items():
        if name not in JSON_FIELDS:
            raise InputError(f"{name!r} is none of {', '.join(JSON_FIELDS)}. Write: items=data.list,url=link")
        if not place and name != "items":  # the list may be the whole reply
            raise InputError(f"{name} has no value. Write: {name}=FIELD")
    if "=" not in found.get("keep", "="):
        raise InputError("keep needs a field and its value. Write: keep=phase=BEFORE")
    if found.get("order", "any") != "any":
        raise InputError("order can only be any, for a list whose newest rows are not first.")
    return found


def _post(value: Any) -> str | None:
    """A form or JSON. Numbers such as a month's may be placeholders."""
    body = json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value.strip()
    if body.startswith(("{", "[")):
        try:
            json.loads(re.sub(r"\{(?:yyyy|m)\}", "1", body))
        except (ValueError, RecursionError) as error:
            raise InputError(Reason("json/broken", error=error)) from None
    elif body not in ("", "empty") and ("=" not in body or "\n" in body):
        raise InputError(Reason("input/body", text=repr(body)))
    return body or None


_READERS: dict[str, Callable[[Any], Any]] = {
    "follow": _patterns,
    "notices": _patterns,
    "rows_css": _selector,
    "body_css": _selector,
    "title_css": _selector,
    "date_css": _selector,
    "strip": _patterns,
    "delay": _delay,
    "render": read_switch,
    "insecure": read_switch,
    "json_fields": _json_fields,
    "post": _post,
    "board_only": read_switch,
    "months": _months,
    "contest_pictures": read_switch,
}
RULE_NAMES = tuple(_READERS)


def read_rules(values: Mapping[str, Any]) -> dict[str, Any]:
    """The rules among `values`, checked and in their own types. Empty text gives a rule's default."""
    found = {}
    for name, read in _READERS.items():
        if (value := values.get(name)) is None:
            continue
        try:
            if len(str(value)) > MAX_RULE_LENGTH:
                raise InputError(Reason("input/too long", limit=MAX_RULE_LENGTH))
            found[name] = read(value)
        except InputError as error:
            raise InputError(Reason("input/field", name=name, why=error)) from None
        except (TypeError, ValueError, AttributeError):
            raise InputError(Reason("input/field", name=name, why=f"{value!r} has the wrong type.")) from None
    return found


def rules_from(values: Mapping[str, Any]) -> Rules:
    """From a spider's attributes, which `-a` gives as text."""
    return Rules(**read_rules(values))


def merge_rules(*layers: Mapping[str, Any] | None) -> dict[str, Any]:
    """Later layers win, and what is left at its default is left out."""
    merged = {name: value for layer in layers if layer for name, value in layer.items()}
    return {name: merged[name] for name in RULE_NAMES if merged.get(name) or isinstance(merged.get(name), float)}


def with_board_defaults(rules: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The rules of a source that is added at the desk or by `sources find`. Those that are given win."""
    return {"board_only": True, "months": 18, "contest_pictures": True, **(rules or {})}


def earliest_day(months: int | None, today: date) -> date | None:
    """How far back the rule `months` goes."""
    if not months:
        return None
    year, month = divmod(today.year * 12 + today.month - 1 - months, 12)
    return date(year, month + 1, min(today.day, monthrange(year, month + 1)[1]))


def rule_text(value: Any) -> str:
    """As a person would type it, and as `read_rules` reads it."""
    if isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, dict):
        return ",".join(f"{name}={place}" for name, place in value.items())
    if isinstance(value, float):
        return f"{value:f}".rstrip("0").rstrip(".")
    return "\n".join(value) if isinstance(value, list) else str(value or "")


def rules_for(spider: object, source: str | None) -> Rules:
    """A plain Scrapy spider has none."""
    rules_of = getattr(spider, "rules_of", None)
    return rules_of(source) if rules_of else Rules()


def matches(patterns: list[str], url: str) -> bool:
    return any(re.search(pattern, url) for pattern in patterns)
