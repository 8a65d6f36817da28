"""The sources in ready_made.toml, which an editor can add without knowing their addresses."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from sqlalchemy import Connection

from racecrawl.items import InputError
from racecrawl.operations.sources import DEFAULT_SPIDER, add_source
from racecrawl.reasons import Reason
from racecrawl.scope.rules import with_board_defaults
from racecrawl.scope.seeds import Seed, described, quoted
from racecrawl.store.sources import saved_sources

GROUPS = ("portals", "official")


@dataclass(frozen=True)
class ReadyMade:
    group: str
    key: str
    name: str
    url: str
    tried_live: bool
    rules: dict[str, str] = field(default_factory=dict)  # as typed
    note: dict[str, str] = field(default_factory=dict)  # by language

    @property
    def seed(self) -> Seed:
        return described(self.url, {"name": self.name, **with_board_defaults(self.rules)})


@cache
def ready_made() -> list[ReadyMade]:
    data = tomllib.loads((files("racecrawl.operations") / "ready_made.toml").read_text(encoding="utf-8"))
    return [ReadyMade(group, **each) for group in GROUPS for each in data[group]]


def ready_made_records(connection: Connection, spider: str = DEFAULT_SPIDER) -> list[dict[str, Any]]:
    """`id` is the number of the saved source at that address, if there is one."""
    saved = saved_sources(connection, spider, [each.url for each in ready_made()])
    return [vars(each) | {"id": saved[each.url].id if each.url in saved else None} for each in ready_made()]


def add_ready_made(connection: Connection, keys: Collection[str], spider: str = DEFAULT_SPIDER) -> list[dict[str, Any]]:
    """A key may name a whole group. One that is saved already keeps what the editor has made of it."""
    known = {*GROUPS, *(each.key for each in ready_made())}
    if unknown := [key for key in keys if key not in known]:
        raise InputError(Reason("input/ready-made", text=quoted(unknown[0])))
    records = []
    for each, record in zip(ready_made(), ready_made_records(connection, spider), strict=True):
        if each.key in keys or each.group in keys:
            number = record["id"] or add_source(connection, each.seed, spider)[0].id
            records.append(record | {"id": number, "added": not record["id"]})
    return records
