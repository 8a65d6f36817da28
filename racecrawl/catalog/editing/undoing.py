"""Puts contests back as a step found them. What has been crawled since then arrives again."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.publishing.gate import has_news
from racecrawl.store.contests import assign_notices, contest_rows, membership


def return_notices(connection: Connection, actions: list[Row[Any]]) -> None:
    """One that a crawl has moved on stays. One that it has added to a contest that now ends goes with the others."""
    homes = {int(key): home for key, home in actions[0].before[1].items()}
    ending = {each.race_id for each in actions if each.before[0]["status"] == "merged" or len(each.before[0]) == 1}
    origin = (actions[0].detail or {}).get("from")
    present = membership(connection, race_ids=[each.race_id for each in actions])
    # A later notice that was split off has no contest.
    present |= {key: None for key, home in membership(connection, ids=homes).items() if not home}
    moves = {key: homes.get(key, origin) for key, home in present.items() if key in homes or home in ending}
    assign_notices(connection, moves)


def former_values(connection: Connection, actions: list[Row[Any]]) -> dict[int, dict[str, Any]]:
    rows, changes = contest_rows(connection, [each.race_id for each in actions]), {}
    for action in actions:
        values = changes[action.race_id] = dict(action.before[0])
        if values.get("published_at"):
            values["published_at"] = datetime.fromisoformat(values["published_at"].removesuffix("Z"))
        if not values.get("reviewed") and "crawled" not in values:
            values.pop("reviewed", None)  # a change at the source since then still waits
        if values["status"] == "published" and _is_unknown(values.get("crawled"), rows[action.race_id]):
            values["status"] = "new"
    return changes


def _is_unknown(seen: dict[str, Any] | None, row: Row[Any]) -> bool:
    """A step that an earlier release recorded may not tell what the public saw."""
    return row.status != "published" and (not seen or ("notices" not in seen and has_news(seen, row.crawled)))
