"""Answers "Why is X missing?", for a link or a name."""

import re
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from racecrawl.catalog.matching.profiles import hashed, speaker_of
from racecrawl.catalog.searchable import with_search
from racecrawl.catalog.series.finding import in_order, matching
from racecrawl.catalog.series.listing import histories
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.pasted import link_in
from racecrawl.items import InputError
from racecrawl.operations.fates import (
    Answer,
    contest_fate,
    notice_fate,
    series_fate,
    skip_fate,
    source_fate,
    visit_fate,
)
from racecrawl.operations.why import unseen_fate
from racecrawl.reasons import Reason
from racecrawl.scope.seeds import seed_url
from racecrawl.scope.urls import host_of, identity
from racecrawl.search.terms import Term
from racecrawl.store.aliases import find_notices
from racecrawl.store.browse import LIVE, MAX_QUERY, Filters, find_contests
from racecrawl.store.matches import key_owners
from racecrawl.store.notices import notice_key
from racecrawl.store.skips import find_skip
from racecrawl.store.sources import find_sources, iter_sources, source_url_key
from racecrawl.store.traces import idle_sources, named_notices, unfetched_rows
from racecrawl.store.visits import visits_of_url

MOST_OF_A_KIND = 8
_MOST_SOURCES = 5
_SEARCHED_ROWS = 20_000
_LOOKS_LIKE_A_LINK = re.compile(
    r"(?i:[a-z][a-z0-9+.-]*[:：]//|www\.)|[\w.-]+(?:\.[a-z]{2,}|\.\d+|localhost)(?::\d+)?/", re.A
)
_BARE_HOST = re.compile(
    r"(?:[a-z0-9-]+\.)+(?:cn|com|org|net|edu|gov|io|tw|hk|uk)|(?:localhost|\d+(?:\.\d+){3})(?::\d+)?"
)


@dataclass
class Question:
    words: str
    url: str | None = None


def read_question(typed: str) -> Question:
    """A name such as Node.js is no address."""
    words = " ".join(typed.split())
    try:
        if _LOOKS_LIKE_A_LINK.match(words) or _BARE_HOST.fullmatch(words.lower()):
            return Question(words, link_in(words) or seed_url(words))
        if url := link_in(words):
            return Question(words, url)
    except ValueError as error:
        raise InputError(Reason("why/bad link", why=error)) from None
    if not 0 < len(words) <= MAX_QUERY:
        raise InputError(Reason("why/bad name", count=MAX_QUERY))
    return Question(words)


def answer(
    connection: Connection, question: Question, now: datetime, lexicon: Lexicon, dropped_suffixes: frozenset[str]
) -> list[Answer]:
    """Never none. What is likeliest to be meant comes first."""
    if question.url:
        return _of_link(connection, question.url, now, lexicon, dropped_suffixes)
    return _of_name(connection, question.words, now, lexicon)


def _of_link(
    connection: Connection, url: str, now: datetime, lexicon: Lexicon, dropped: frozenset[str]
) -> list[Answer]:
    found = [notice_fate(connection, row, now, lexicon) for row in find_notices(connection, [notice_key(url)]).values()]
    if not any(each.contest for each in found):  # one that was typed in or imported has the link, and no notice
        owners = key_owners(connection, [key := hashed(("url", identity(url)))])[key]
        found = [contest_fate(connection, -owner, now) for owner in owners if owner < 0] or found
    if own := find_sources(connection, None, url_key=source_url_key(url)):
        return found + [source_fate(row) for row in own]
    if found:
        return found
    visits = visits_of_url(connection, url).values()
    neighbours = [row for row in iter_sources(connection) if host_of(row.url) == host_of(url)]
    page = _page_fate(connection, url) or unseen_fate(connection, url, neighbours, dropped)
    if page.fate == "list" and not any(each.is_seed for each in visits):
        page.remedies = ["add source"]
    its = [row for row in neighbours if row.url in {each.source for each in visits}] or neighbours
    idle = [each for each in map(source_fate, its) if each.fate != "source ok"][:_MOST_SOURCES]
    if page.fate == "no source" and not speaker_of(url, lexicon)[0]:
        page.sentences, page.remedies = [Reason("why/shared host", host=host_of(url))], ["paste", "fetch"]
    return [page, *idle]


def _page_fate(connection: Connection, url: str) -> Answer | None:
    visits, skip = visits_of_url(connection, url).values(), find_skip(connection, url)
    latest = max(visits, key=lambda each: (each.round_id, each.state == "done"), default=None)
    if skip and not (latest and latest.round_id >= skip.round_id and latest.state != "pending"):
        return skip_fate(url, skip.reason, skip.detail)
    return visit_fate(latest) if latest else None


def _of_name(connection: Connection, words: str, now: datetime, lexicon: Lexicon) -> list[Answer]:
    filters = with_search(connection, Filters.at(now, words, statuses=(*LIVE, "deleted", "merged")), lexicon)
    assert filters.search
    terms = filters.search.terms
    contests = _contests(connection, filters, now, filters.search.named) if terms else []
    rows = named_notices(connection, filters, MOST_OF_A_KIND, has_contest=False) if terms else []
    aside = [notice_fate(connection, row, now, lexicon) for row in rows]
    unread = _unread_rows(connection, terms) if terms else []
    current, past = ([each for each in contests if each.is_current == wanted] for wanted in (True, False))
    known = in_order(matching(histories(connection), words))[:MOST_OF_A_KIND]
    awaited = [each for each in known if not _has_open(connection, each.series.id, now)]
    held, unseen = ([series_fate(each, now) for each in awaited if bool(each.editions) == was] for was in (True, False))
    found = [*current, *unread, *aside, *held, *past, *unseen]
    if not found and terms:
        found = [_mentioning(each) for each in _contests(connection, filters, now, filters.search.ids)]
    if current:
        return found
    if not found:
        found = [Answer("unknown", None, [Reason("why/unknown")], ["paste", "add source"])]
    idle = idle_sources(connection)
    idle.sort(key=lambda row: fold(words) not in fold(row.name or ""))
    return found + [source_fate(row) for row in idle[:_MOST_SOURCES]]


def _has_open(connection: Connection, series_id: int, now: datetime) -> bool:
    return bool(find_contests(connection, Filters.at(now, state="open", series_id=series_id), "id", 0, 1))


def _contests(connection: Connection, filters: Filters, now: datetime, ids: frozenset[int]) -> list[Answer]:
    """Beside `ids`, one that only a further notice names, which is told under that notice's title."""
    titles: dict[int, list[str]] = {}
    for row in named_notices(connection, filters, 50 * MOST_OF_A_KIND, has_contest=True):
        titles.setdefault(row.race_id, []).append(row.title)
    found: dict[int | None, Answer] = {}
    assert filters.search
    terms, filters = filters.search.terms, replace(filters, search=replace(filters.search, ids=ids.union(titles)))
    for race_id in find_contests(connection, filters, "urgent", 0, 2 * MOST_OF_A_KIND):
        fate = contest_fate(connection, race_id, now)
        if race_id in titles and fate.subject not in titles[race_id] and not _names(fate.subject, terms):
            fate = contest_fate(connection, race_id, now, titles[race_id][0])
        if fate.contest not in found or found[fate.contest].fate == "merged":
            found[fate.contest] = fate
    return list(found.values())[:MOST_OF_A_KIND]


def _mentioning(fate: Answer) -> Answer:
    return replace(fate, sentences=[Reason("why/mentions"), *fate.sentences])


def _names(title: str | None, terms: tuple[Term, ...]) -> bool:
    def has(term: Term) -> bool:
        is_spelt = any(re.search(each.pattern_as_written, (title or "").lower()) for each in term.spellings)
        return is_spelt or (bool(term.parts) and all(map(has, term.parts)))

    return all(map(has, terms))


def _unread_rows(connection: Connection, terms: tuple[Term, ...]) -> list[Answer]:
    named = {url: title for url, title in unfetched_rows(connection, _SEARCHED_ROWS) if _names(title, terms)}
    urls = list(named)[: 4 * MOST_OF_A_KIND]
    stored = find_notices(connection, list(map(notice_key, urls)))
    fates = ((url, _page_fate(connection, url)) for url in urls if notice_key(url) not in stored)
    return [replace(fate, subject=named[url]) for url, fate in fates if fate][:MOST_OF_A_KIND]
