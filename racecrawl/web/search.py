"""A request's search, and what to suggest when it finds nothing."""

from dataclasses import dataclass, replace

from flask import g

from racecrawl.catalog.searchable import reader_of, with_search
from racecrawl.search.alternatives import alternatives
from racecrawl.store.browse import MAX_QUERY, Filters, count_contests
from racecrawl.store.words import search_contests
from racecrawl.web.context import site

_TRIED = 6
_SUGGESTED = 3


@dataclass
class Suggestion:
    query: str
    count: int


def searched(filters: Filters) -> Filters:
    """One search serves all the lists and counts of a page."""
    if filters.words and not (g.get("search") and g.search.query == filters.query):
        g.search = site().database.read(with_search, filters, site().lexicon).search
    return replace(filters, search=g.get("search"))


def suggestions(filters: Filters) -> list[Suggestion]:
    """Searches that find something with no other filter: the same one if it does, or else some that are like it."""
    if not filters.search:
        return []
    plain = Filters(filters.today, filters.query, statuses=filters.statuses, search=filters.search)
    with site().database.reading() as connection:
        if count := count_contests(connection, plain):
            return [Suggestion(filters.search.query, count)]
        reader, found = reader_of(connection, site().lexicon), []
        for query in [each for each in alternatives(filters.search.terms, reader) if len(each) <= MAX_QUERY][:_TRIED]:
            other = replace(plain, query=query, search=search_contests(connection, query, reader))
            if count := count_contests(connection, other):
                found.append(Suggestion(query, count))
            if len(found) == _SUGGESTED:
                break
    return found
