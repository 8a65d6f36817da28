"""The columns of a sheet of contests: what `export` calls them, and what people do."""

import tomllib
import unicodedata
from datetime import datetime
from importlib.resources import files
from typing import NamedTuple

from racecrawl.catalog.editing.fields import KIND_LABELS as KIND_LABELS
from racecrawl.extract.lexicon import fold
from racecrawl.sheets import Columns
from racecrawl.store.sql import key_of


class Column(NamedTuple):
    zh: str
    en: str
    width: int
    others: str = ""  # further headings that are read, the surest first
    is_read: bool = True


_TABLES = tomllib.loads((files(__package__) / "columns.toml").read_text("utf-8"))
COLUMNS = {name: Column(**table) for name, table in _TABLES.items()}
CONTEST_NAMES = [name for name in COLUMNS if name not in ("kind", "source", "revision")]
_OF_CONTESTS = ("id", "status", "urls", "record_key", "name", "series", "grade", "is_cancelled", "is_changed")
NOTICE_NAMES = [name for name in COLUMNS if name not in _OF_CONTESTS]
DERIVED_HEADINGS = {heading for each in COLUMNS.values() if not each.is_read for heading in (each.zh, each.en)}
YES = ("是", "Yes")

CONTEST_COLUMNS = Columns(
    {name: [each.zh, each.en, *each.others.split()] for name, each in COLUMNS.items() if each.is_read}, key="title"
)

STATUS_LABELS = {
    "new": ("待审核", "New"),
    "published": ("已发布", "Published"),
    "rejected": ("已拒绝", "Rejected"),
    "deleted": ("已删除", "Deleted"),
}


def title_key(title: str | None) -> str:
    return "".join(fold(unicodedata.normalize("NFKC", title or "")).split())


def record_key(race_id: int, created: datetime, title: str | None) -> str:
    """Tells an exported row its contest, however that is edited later. A copy of the row, renamed, does not fit."""
    return f"r{race_id}-{key_of(f'{created:%Y%m%d%H%M%S} {title_key(title)}')[:10]}"
