"""Finds contests by their words, in a copy of `race_words` that each process keeps in memory.

Neither database's full-text index finds two Chinese characters, and both scan text too slowly.
"""

from dataclasses import dataclass, field
from threading import Lock
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Engine, func, select

from racecrawl.extract.lexicon import fold
from racecrawl.store.tables import race_words

_BATCH = 500
_WEIGHTS = 251


@dataclass
class _Copy:
    checksums: dict[int, int] = field(default_factory=dict)
    words: dict[int, str] = field(default_factory=dict)
    total: int = 0  # of the checksums, each weighted by its id, so that it changes whenever a row does
    last_search: tuple[list[str], list[int]] = ([], [])  # one page may count it in several ways


_copies: WeakKeyDictionary[Engine, _Copy] = WeakKeyDictionary()
_lock = Lock()


def contests_with(connection: Connection, words: list[str]) -> list[int]:
    """The ids of those in which all the words occur, whatever their status."""
    copy = current_copy(connection)
    searched, ids = copy.last_search
    if searched != words:
        ids = list(copy.words)
        for word in map(fold, words):
            # One character is looked for several times as fast as two, and most texts lack one of a word's ends.
            texts, first, last = copy.words, word[0], word[-1]
            ids = [each for each in ids if first in (text := texts[each]) and last in text and word in text]
        copy.last_search = words, ids
    return ids


def current_copy(connection: Connection) -> _Copy:
    weighted = race_words.c.checksum * (race_words.c.race_id % _WEIGHTS + 1)
    total = connection.scalar(select(func.sum(weighted))) or 0
    with _lock:
        copy = _copies.get(connection.engine, _Copy())
        if copy.total != total:
            copy = _copies[connection.engine] = _updated(connection, copy)
    return copy


def _updated(connection: Connection, old: _Copy) -> _Copy:
    """Reads only the rows that differ. Other threads may still be searching `old`."""
    new, stale = _Copy(), []
    for race_id, checksum in connection.execute(select(*race_words.c["race_id", "checksum"])).all():
        if old.checksums.get(race_id) == checksum:
            new.checksums[race_id], new.words[race_id] = checksum, old.words[race_id]
        else:
            stale.append(race_id)
    for start in range(0, len(stale), _BATCH):
        for row in connection.execute(
            select(race_words).where(race_words.c.race_id.in_(stale[start : start + _BATCH]))
        ):
            new.checksums[row.race_id], new.words[row.race_id] = row.checksum, row.words.decode()
    new.total = sum(checksum * (race_id % _WEIGHTS + 1) for race_id, checksum in new.checksums.items())
    return new
