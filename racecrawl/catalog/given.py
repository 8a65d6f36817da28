"""Turns the values that a spider gave a notice into the fields' own types. docs/add-a-spider.md lists them."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, fields, is_dataclass
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial
from reprlib import repr as brief
from typing import Any
from urllib.parse import unquote, urljoin

from racecrawl.catalog.editing.fields import KIND_LABELS, LEVEL_LABELS, FieldError, clean_fields
from racecrawl.discover.jsonvalues import CHINA
from racecrawl.extract.dates.instants import clean_zone
from racecrawl.extract.facts.category import category_labels
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.items import Attachment, InputError, Milestone, Notice, Picture, from_record, to_record
from racecrawl.reasons import Reason

logger = logging.getLogger(__name__)

_NAMES = [each.name for each in fields(Notice)]
_KINDS = {**KIND_LABELS, "list": ("列表", "List")}
_DAY_AND_TIME = re.compile(r"(.*?)\s*(\d\d?[:：]\d\d(?:[:：]\d\d)?)?", re.S)


def given_fields(notice: Notice, lexicon: Lexicon) -> dict[str, Any]:
    """Those that are not blank, as a record. Raises InputError, which names the field, for a value that will not do."""
    given: dict[str, Any] = {}
    for name in _NAMES:
        if value := getattr(notice, name):
            try:
                given[name] = _READERS.get(name, _text)(value, notice, lexicon)
            except (TypeError, ValueError, OverflowError, FieldError):
                shown = f"{type(value).__name__} {brief(value)}"
                raise InputError(Reason("notice/field", name=name, value=shown)) from None
    for name in ("published", "deadline"):
        if isinstance(moment := given.get(name), datetime):
            given[name] = moment.date()
            if name == "deadline" and moment.time() != time():
                given.setdefault("deadline_time", f"{moment:%H:%M}")
                given |= {"deadline_zone": "+08:00"} if moment.tzinfo else {}  # it was converted to China's time
    return {name: to_record(value) for name, value in given.items() if value}


def _text(value: object, *_: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _amount(value: object, *_: object) -> str:
    return str(value) if type(value) in (int, float, Decimal) else _text(value)


def _number(value: object, *_: object) -> int:
    if not isinstance(value, int):
        raise TypeError
    return value


def _share(value: object, *_: object) -> float:
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise ValueError
    return float(value)


def _truth(value: object, *_: object) -> bool:
    if not isinstance(value, bool):
        raise TypeError
    return value


def _stamp(value: object, *_: object) -> datetime:
    return value if isinstance(value, datetime) else datetime.fromisoformat(_text(value))


def _moment(value: object, notice: Notice, lexicon: Lexicon) -> date | None:
    if isinstance(value, str):
        with suppress(ValueError):
            value = datetime.fromisoformat(value.strip())
    if isinstance(value, datetime):
        return value.astimezone(CHINA) if value.tzinfo else value
    if isinstance(value, date):
        return value
    match = _DAY_AND_TIME.fullmatch(_text(value).strip())
    assert match
    typed = clean_fields({"deadline": match[1], "deadline_time": match[2] or ""}, lexicon)
    if not typed["deadline_time"]:
        return typed["deadline"]  # type: ignore[no-any-return]
    return datetime.combine(typed["deadline"], time.fromisoformat(typed["deadline_time"].replace("24:00", "23:59")))


def _clock(value: object, notice: Notice, lexicon: Lexicon) -> Any:
    text = f"{value:%H:%M}" if isinstance(value, time) else _text(value)
    return clean_fields({"deadline_time": text}, lexicon)["deadline_time"]


def _code(name: str, value: object, notice: Notice, lexicon: Lexicon) -> str | None:
    """A site's own word for a level or a category is no mistake of the spider, so the notice is kept."""
    labels = {"kind": _KINDS, "level": LEVEL_LABELS}.get(name) or category_labels(lexicon)
    word = fold(_text(value).strip())
    for code, names in labels.items():
        if {word, f"{word}级"} & set(map(fold, (code, *names))):
            return code
    logger.warning("%s: %s=%r is none of %s, so it is read from the text", notice.url, name, value, ", ".join(labels))
    return None


def _each(read: Callable[..., Any], value: Any, *context: object) -> list[Any]:
    """One value stands for a list of one."""
    is_one = isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable)
    values = [value] if is_one else sorted(value, key=str) if isinstance(value, set | frozenset) else value
    return [read(each, *context) for each in values if each]


def _parts(value: Any) -> dict[str, Any]:
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else {**value}


def _link(value: object, notice: Notice, *_: object) -> str:
    return urljoin(notice.url or "", value) if "://" not in (value := _text(value).strip()) else value


def _picture(value: object, notice: Notice, *_: object) -> Picture:
    parts = {"url": value} if isinstance(value, str) else _parts(value)
    return Picture(_link(parts.get("url"), notice), parts.get("sha256"))


def _attachment(value: object, notice: Notice, *_: object) -> Attachment:
    parts = {"url": value} if isinstance(value, str) else _parts(value)
    url = _link(parts.get("url"), notice)
    return Attachment(_text(parts.get("name") or unquote(url.rpartition("/")[2])), url)


def _milestone(value: object, notice: Notice, lexicon: Lexicon) -> Milestone:
    parts = {"evidence": "", **_parts(value)}
    for name in ("date", "start"):
        if name == "date" or parts.get(name):
            day = _moment(parts.get(name), notice, lexicon)
            parts[name] = day.date() if isinstance(day, datetime) else day
    return from_record(Milestone, parts)


_READERS: dict[str, Callable[..., Any]] = {
    **{name: partial(_code, name) for name in ("kind", "level", "category")},
    **dict.fromkeys(("published", "deadline"), _moment),
    **dict.fromkeys(("fee", "prize"), _amount),
    **dict.fromkeys(("organizers", "flags", "doubts"), partial(_each, _text)),
    "deadline_time": _clock,
    "deadline_zone": lambda value, *_: clean_zone(_text(value).strip()),
    "registration_url": _link,
    "images": partial(_each, _picture),
    "attachments": partial(_each, _attachment),
    "schedule": partial(_each, _milestone),
    "contest_probability": _share,
    "is_sure": _truth,
    "revision": _number,
    "updated_at": _stamp,
}
