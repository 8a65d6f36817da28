"""Checks the fields that a person types, at the desk or in a sheet."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from datetime import date, datetime
from functools import partial
from typing import Any
from urllib.parse import unquote

from racecrawl.extract import MAX_TEXT, MAX_TITLE
from racecrawl.extract.dates.instants import clean_zone
from racecrawl.extract.facts.category import category_labels
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.items import Attachment, InputError
from racecrawl.scope.seeds import seed_url

LEVEL_LABELS = {
    "campus": ("校级", "Campus"),
    "city": ("市级", "City"),
    "provincial": ("省级", "Provincial"),
    "national": ("国家级", "National"),
    "international": ("国际级", "International"),
}
KIND_LABELS = {"contest": ("竞赛", "Contest"), "result": ("结果", "Result"), "other": ("其他", "Other")}
ROLES = ("opening", "registration", "submission", "event", "other")
MAX_FILES = 50
_FILE = re.compile(r"(.*?)\s*((?i:https?)://.+)")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_DATE = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)[日号]?|(\d{4})(\d\d)(\d\d)")
_ADDRESS = re.compile(r"://|\w\.\w")
_TIME = re.compile(r"([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)(?::\d\d)?")


class FieldError(InputError):
    """`problem` is a fixed sentence, so that the desk can translate it."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f"{name}: {problem}")
        self.name, self.problem = name, problem


def _text(value: str, most: int = MAX_TEXT) -> str:
    if len(value) > most:
        raise ValueError("It is too long.")
    return value.replace("\r\n", "\n")


def _line(value: str, most: int = 2000) -> str:
    return " ".join(_text(value, most).split())


def _date(value: str) -> date:
    try:
        if match := _DATE.fullmatch(unicodedata.normalize("NFKC", value).replace(" ", "")):
            day = date(*map(int, filter(None, match.groups())))
            if 1900 < day.year < 2200:
                return day
    except ValueError:
        pass
    raise ValueError("It is not a date. Give the year first, such as 2026-05-20.")


def _time(value: str) -> str:
    if not (match := _TIME.fullmatch(unicodedata.normalize("NFKC", value))):
        raise ValueError("It is not a time of day, such as 17:30.")
    return f"{int(match[1]):02}:{match[2]}"


def _url(value: str) -> str:
    try:
        if not _ADDRESS.search(unicodedata.normalize("NFKC", value)):  # a word such as 待定 would pass as a host's name
            raise ValueError
        _, mark, fragment = _line(value).partition("#")
        return seed_url(value) + mark + fragment.replace(" ", "%20")
    except ValueError:
        raise ValueError("It is not a web address.") from None


def _names(value: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_line, re.split(r"[\n;；、]", _text(value, 5000))))))


def _files(value: str) -> list[Attachment]:
    lines = [_FILE.fullmatch(_line(line, 4000)) for line in _text(value).splitlines() if line.strip()]
    if not all(lines):
        raise ValueError("Give each file a line: its name, and then its web address.")
    if len(lines) > MAX_FILES:
        raise ValueError("It is too long.")
    names = {_url(each[2]): each[1] for each in lines if each}
    return [Attachment(name or unquote(url.rpartition("/")[2]) or url, url) for url, name in names.items()]


def _choice(labels: Mapping[str, tuple[str, str]], value: str) -> str:
    for key, names in labels.items():
        if fold(value) in map(fold, (key, *names)):
            return key
    raise ValueError("It is none of the choices.")


def as_typed(value: object, *, is_long: bool = False) -> str:
    """A field as a form shows it, and as a browser sends it back when nobody has touched it."""
    text = "; ".join(value) if isinstance(value, list) else str(value or "")
    text = _CONTROL.sub("", text)
    return "\n".join(text.strip().splitlines()) if is_long else " ".join(text.split())


def clean_fields(typed: Mapping[str, str | date], lexicon: Lexicon) -> dict[str, Any]:
    """A blank clears its field. Names that are no field are left out."""
    readers: dict[str, Callable[[str], Any]] = {
        "title": partial(_line, most=MAX_TITLE),
        "text": _text,
        "deadline_time": _time,
        "deadline_zone": clean_zone,
        "organizers": _names,
        "category": partial(_choice, category_labels(lexicon)),
        "level": partial(_choice, LEVEL_LABELS),
        **dict.fromkeys(("published", "deadline"), _date),
        **dict.fromkeys(("eligibility", "fee", "prize", "place", "contact"), _line),
        **dict.fromkeys(("url", "registration_url"), _url),
    }
    return {name: _clean(name, readers[name], value) for name, value in typed.items() if name in readers}


def clean_form_field(name: str, typed: str, lexicon: Lexicon) -> Any:
    """The desk's form has more fields than a sheet: those of a round or a row among them."""
    readers: dict[str, Callable[[str], Any]] = {
        "name": partial(_line, most=MAX_TITLE),
        "how_to_enter": partial(_text, most=5000),
        "attachments": _files,
        "role": partial(_choice, {role: (role, role) for role in ROLES}),
        "time": _time,
        **dict.fromkeys(("start", "date"), _date),
    }
    if name in ("is_cancelled", "removed"):
        return bool(typed)
    return _clean(name, readers[name], typed) if name in readers else clean_fields({name: typed}, lexicon)[name]


def _clean(name: str, reader: Callable[[str], Any], value: str | date) -> Any:
    text = _CONTROL.sub("", str(value.date() if isinstance(value, datetime) else value)).strip()
    try:
        return reader(text) if text else [] if name in ("organizers", "attachments") else None
    except ValueError as error:
        raise FieldError(name, str(error)) from None
