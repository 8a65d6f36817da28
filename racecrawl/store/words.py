"""Finds contests by their words, in a copy of `race_words` that each process keeps in memory.

Neither database's full-text index finds two Chinese characters, and both scan text too slowly.
"""

from dataclasses import dataclass
from datetime import date
from threading import Lock
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from sqlalchemy import ColumnElement, Connection, Engine, and_, false, func, or_, select

from racecrawl.search.query import Reader
from racecrawl.search.terms import Term, facts_of
from racecrawl.search.vocabulary import Fact
from racecrawl.store.sql import batches
from racecrawl.store.tables import notices, race, race_words

if TYPE_CHECKING:
    from racecrawl.search.index import Index

_BATCH = 500
_WEIGHTS = 251


@dataclass(frozen=True)
class Search:
    """With the contests that it finds, whatever their status."""

    query: str
    terms: tuple[Term, ...]
    ids: frozenset[int]
    named: frozenset[int]  # those that need no word of their text


@dataclass
class _Copy:
    checksums: dict[int, int]
    index: "Index"
    total: int  # of the checksums, each weighted by its id, so that it changes whenever a row does


_copies: WeakKeyDictionary[Engine, _Copy] = WeakKeyDictionary()
_lock = Lock()


def search_contests(connection: Connection, query: str, reader: Reader | None = None) -> Search:
    terms = (reader or Reader()).terms(query)
    facts = {
        fact: set(connection.scalars(select(race.c.id).where(_has(fact))).all()) for fact in sorted(facts_of(terms))
    }
    ids, named = current_copy(connection).index.find(terms, facts)
    return Search(query, terms, frozenset(ids), frozenset(named))


def contests_with(connection: Connection, words: list[str]) -> list[int]:
    """The ids of those that a search for all the words finds, whatever their status."""
    return sorted(search_contests(connection, " ".join(words)).ids)


def _has(fact: Fact) -> ColumnElement[bool]:
    name, value = fact
    if name == "year":
        is_announced = race.c.published.between(date(int(value), 1, 1), date(int(value), 12, 31))
        return (race.c.edition_year == value) | race.c.edition_year.is_(None) & is_announced
    return race.c["series_id" if name == "series" else name] == value


def notice_has(term: Term) -> ColumnElement[bool]:
    """In its title, or as its category or level."""
    columns = {"category": notices.c.category, "level": notices.c.details["level"].as_string()}
    ways = [columns[name] == value for name, value in term.facts if name in columns]
    if term.spellings:
        pattern = "|".join(each.pattern_as_written for each in term.spellings)
        ways.append(func.lower(notices.c.title).regexp_match(pattern))
    return or_(*ways, and_(*map(notice_has, term.parts)) if term.parts else false())


def current_copy(connection: Connection) -> _Copy:
    weighted = race_words.c.checksum * (race_words.c.race_id % _WEIGHTS + 1)
    total = connection.scalar(select(func.sum(weighted))) or 0
    with _lock:
        copy = _copies.get(connection.engine)
        if not copy or copy.total != total:
            copy = _copies[connection.engine] = _updated(connection, copy)
    return copy


def _updated(connection: Connection, old: _Copy | None) -> _Copy:
    """Reads only the rows that differ. Other threads may still be searching `old`."""
    from racecrawl.search.index import Index, entry_of  # a crawl never searches, and is spared NumPy's memory

    checksums, entries, stale = {}, {}, []
    for race_id, checksum in connection.execute(select(*race_words.c["race_id", "checksum"])).all():
        if old and old.checksums.get(race_id) == checksum:
            checksums[race_id], entries[race_id] = checksum, old.index.entries[race_id]
        else:
            stale.append(race_id)
    for batch in batches(stale, _BATCH):
        for row in connection.execute(select(race_words).where(race_words.c.race_id.in_(batch))):
            checksums[row.race_id], entries[row.race_id] = row.checksum, entry_of(row.words.decode())
    total = sum(checksum * (race_id % _WEIGHTS + 1) for race_id, checksum in checksums.items())
    return _Copy(checksums, Index(entries), total)
