"""Rows whose link has a parameter that changes on each visit, whatever its name."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import Connection, select

from racecrawl.scope.revisits import Visit
from racecrawl.scope.urls import identity
from racecrawl.store.sql import key_of
from racecrawl.store.tables import requests
from racecrawl.store.visits import find_visits

_LONG_VALUE = re.compile(r"(?<=[?&=])(?=[^&=]*\d)[^&=]{8,}(?==*(?:&|$))")
_CLOCK = re.compile(r"1\d{9}(?:\d{3}|\d{6}|\d{9}|\.\d+)?|0\.\d+")


def stem(url: str) -> str:
    """Without the values that could be a time or a token."""
    path, mark, query = identity(url).partition("?")
    return path + _LONG_VALUE.sub("", mark + query)


def only_defeats_caches(url: str, other: str) -> bool:
    """Whether the two differ in a time or a random number, which does not expire as a token may."""
    values = [set(_LONG_VALUE.findall(identity(each))) for each in (url, other)]
    return all(map(_CLOCK.fullmatch, values[0] ^ values[1]))


def find_twins(connection: Connection, spider: str, unknown: Iterable[Visit]) -> dict[str, Visit]:
    """For each, the latest request of an earlier round that had the same row under the same stem."""
    asked = [each for each in unknown if "?" in each.url and each.source and stem(each.url) != identity(each.url)]
    if not asked:
        return {}
    query = select(*requests.c["url_key", "url", "source"]).where(
        requests.c.source_key.in_({key_of(str(each.source)) for each in asked}),
        requests.c.spider == spider,
        requests.c.found == "notice",
        requests.c.first_round < asked[0].round_id,
        requests.c.state != "twin",
    )
    keys = defaultdict(list)
    for key, url, source in connection.execute(query):
        keys[source, stem(url)].append(key)
    groups = {each.url_key: keys[each.source, stem(each.url)] for each in asked}
    known = find_visits(connection, spider, {key for group in groups.values() for key in group})
    twins = {}
    for visit in asked:
        group, row = [known[key] for key in groups[visit.url_key]], _row_of(visit)
        # Where one stem has had rows with different titles, the long value is the article's id.
        if group and row[0] and all(_row_of(each)[0] == row[0] for each in group):
            latest = max(group, key=lambda each: (each.round_id, not each.failures))
            if _row_of(latest) == row:
                twins[visit.url_key] = latest
    return twins


def _row_of(visit: Visit) -> list[object]:
    meta = json.loads(visit.request).get("meta", {})
    return [meta.get(name) for name in ("row_title", "row_date")]
