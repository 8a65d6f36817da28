"""The English sentences that 0.1.0 stored become codes with arguments. One that is not known stays text."""

import re
from functools import cache, lru_cache
from typing import Any

import sqlalchemy as sa
from alembic import op

from racecrawl.reasons import Reason, wordings
from racecrawl.store.column_types import ReasonJSON, ReasonText

revision = "0002"
down_revision = "0001"

_BATCH = 500
# The kinds of code that 0.1.0 stored. A later one, such as "{name}: {why}", could fit any text.
_STORED = re.compile(
    r"(?:browser|calendar|cap|challenge|dead end|deep path|directive|download|empty|filter|growing query|handed over"
    r"|hops|http|identical page|json|login|moved|offsite|private address|render|repeating path|result|robots"
    r"|robots\.txt|run|same rows|scheme|scope|session id|since|suffix|type|unreachable|worker)(?:/.*)?"
)
# These hold another sentence, whose own pattern could swallow their words.
_OUTERMOST = ("run/all failed", "moved/failed", "empty/unmapped")
_SENTENCES = ("move", "why", "last")
_ARGUMENTS = {"move": "it has moved to .+?", "count": r"[\d,]+"}


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    english = {code: each["en"] for code, each in wordings().items() if _STORED.fullmatch(code)}
    patterns = {}
    for code in (*_OUTERMOST, *sorted(english, key=lambda code: -len(english[code]))):
        parts = re.split(r"\{(\w+)\}", english[code])
        parts[::2] = map(re.escape, parts[::2])
        parts[1::2] = [f"(?P<{name}>{_ARGUMENTS.get(name, '.*?')})" for name in parts[1::2]]
        patterns[code] = re.compile("".join(parts), re.DOTALL)
    return patterns


@lru_cache(_BATCH)
def _sentence(text: str) -> str:
    for code, pattern in _patterns().items():
        if match := pattern.fullmatch(text):
            parts = match.groupdict().items()
            return Reason(code, **{name: _sentence(part) if name in _SENTENCES else part for name, part in parts})
    return text


def _coded(text: Any) -> Any:
    return _sentence(text) if type(text) is str else text


def _health(health: dict[str, Any]) -> dict[str, Any]:
    problem = health.get("problem")
    return health | {"problem": problem and [problem[0], _coded(problem[1])]}


def _summary(summary: dict[str, Any]) -> dict[str, Any]:
    seeds = [seed | {"reason": _coded(seed["reason"])} for seed in summary["seeds"]]
    return summary | {"seeds": seeds, "failures": list(map(_coded, summary["failures"]))}


def upgrade() -> None:
    connection = op.get_bind()
    for table_name, key_names, column, convert in (
        ("sources", ["id"], sa.column("reason", ReasonText), _coded),
        ("sources", ["id"], sa.column("health", ReasonJSON), _health),
        ("runs", ["id"], sa.column("summary", ReasonJSON), _summary),
        ("requests", ["url_key", "spider"], sa.column("reason", ReasonText), _coded),
        ("skips", ["url_key"], sa.column("detail", ReasonText), _coded),
    ):
        keys: list[Any] = list(map(sa.column, key_names))
        table = sa.table(table_name, *keys, column)
        update = table.update().where(*(key == sa.bindparam(f"old_{key.name}") for key in keys))
        batch = query = sa.select(table).where(column.is_not(None)).order_by(*keys).limit(_BATCH)
        while rows := connection.execute(batch).all():
            values = [
                {f"old_{name}": each for name, each in zip(key_names, key, strict=True)}
                | {column.name: value and convert(value)}
                for *key, value in rows
            ]
            connection.execute(update, values)
            # The first comparison lets MariaDB use the index.
            batch = query.where(keys[0] >= rows[-1][0], sa.tuple_(*keys) > tuple(rows[-1][:-1]))
