"""Other queries to try when one finds nothing."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from racecrawl.search.query import Reader
from racecrawl.search.terms import Term
from racecrawl.search.text import HAN

_SHORTEST_MISTYPED = 3
_LIKENESS = {True: 0.8, False: 0.65}  # by whether it is Latin: one wrong character of three is a Chinese slip


def alternatives(terms: tuple[Term, ...], reader: Reader) -> list[str]:
    """The closest first: with its slips mended, with one term fewer, then each term or piece of one alone."""
    typed = [term.typed for term in terms]
    mended = [_mended(term, reader) for term in terms]
    found = [mended, [each.strip('"') for each in typed]]
    if len(terms) <= 3:
        doubtful_first = sorted(range(len(terms)), key=lambda at: terms[at].is_known)
        found += [typed[:at] + typed[at + 1 :] for at in doubtful_first]
    found += [[term.typed] for term in sorted(terms, key=lambda each: not each.is_known)]
    found += [[piece] for term in terms if term.typed in mended for piece in _pieces(term)]
    return list(dict.fromkeys(" ".join(words) for words in found if words and words != typed))


def _mended(term: Term, reader: Reader) -> str:
    word = term.typed
    if term.is_known or len(word) < _SHORTEST_MISTYPED or word.startswith('"'):
        return word
    return next(iter(get_close_matches(word, [*reader.words, *reader.series], 1, _LIKENESS[word.isascii()])), word)


def _pieces(term: Term) -> Iterator[str]:
    if term.is_known:
        yield from (part.typed for part in term.parts)
    elif re.fullmatch(f"[{HAN}]{{3,}}", term.typed):
        yield from (term.typed[-2:], term.typed[:2])
