"""The words by which search finds a contest, and a search that knows this database's series."""

from dataclasses import replace

from sqlalchemy import Connection

from racecrawl.catalog.series.known import series_index
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.items import Contest
from racecrawl.search.query import Reader
from racecrawl.store.browse import Filters
from racecrawl.store.words import search_contests

# The site keeps every contest's words in memory, so a notice that holds a whole book is cut short.
SEARCHED_TEXT = 20_000


def words_of(contest: Contest) -> str:
    """Its first line is the name that it is shown under."""
    corrected = contest.name if "name" in contest.edited else None
    names = [corrected, contest.title, *(link.title for link in contest.links), *contest.organizers, contest.place]
    return fold("\n".join([*dict.fromkeys(filter(None, names)), (contest.text or "")[:SEARCHED_TEXT]]))


def reader_of(connection: Connection, lexicon: Lexicon) -> Reader:
    listed = series_index(connection).series.values()
    return Reader(lexicon, tuple((each.id, (each.name, *each.aliases)) for each in listed))


def with_search(connection: Connection, filters: Filters, lexicon: Lexicon) -> Filters:
    """Otherwise its query is read with the shipped words alone, and anew for each list or count."""
    if not filters.words:
        return filters
    return replace(filters, search=search_contests(connection, filters.query or "", reader_of(connection, lexicon)))
