"""Looks for terms in many texts at once.

Beside each text, and its opening, is a Bloom filter of its neighbouring characters, so a word is looked for only
where it may be.
"""

import re
from collections.abc import Mapping
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from typing import Any

import numpy as np

from racecrawl.search.terms import Reach, Spelling, Term
from racecrawl.search.text import comparable
from racecrawl.search.vocabulary import Fact

OPENING = 300  # characters after the name
_BITS = 13
_ODD = (2654435761, 2246822519, 3266489917)  # multipliers that spread well
_TESTED = 8  # characters of a word

Facts = Mapping[Fact, AbstractSet[int]]


@dataclass(frozen=True, slots=True)
class Entry:
    text: str  # its first line is the name
    name_end: int
    blooms: bytes  # the whole text's, then its opening's


def entry_of(folded: str) -> Entry:
    text, bits = comparable(folded), np.zeros((2, 1 << _BITS), bool)
    name_end = len(text.partition("\n")[0])
    bits[0, _bits_of(text)] = True
    bits[1, _bits_of(text[: name_end + OPENING + _TESTED])] = True
    return Entry(text, name_end, np.packbits(bits).tobytes())


def _bits_of(text: str) -> Any:
    """Two for each pair of characters. Latin pairs are in every text, so triples have one too."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    first, second, third = map(np.uint32, _ODD)
    pairs = (codes[:-1] * first + codes[1:]) * second
    triples = ((pairs[:-1] + codes[2:]) * third)[codes[2:] < 128]
    return np.concatenate([triples, pairs, (pairs ^ (pairs >> 15)) * third]) >> (32 - _BITS)


class Index:
    def __init__(self, entries: Mapping[int, Entry]) -> None:
        self.entries, self._all = entries, frozenset(entries)
        self._ids = np.fromiter(entries, np.int64, len(entries))
        blooms = b"".join(each.blooms for each in entries.values())
        self._blooms = np.frombuffer(blooms, np.uint8).reshape(-1, 2, (1 << _BITS) // 8)

    def find(
        self, terms: tuple[Term, ...], facts: Facts, among: AbstractSet[int] | None = None
    ) -> tuple[AbstractSet[int], AbstractSet[int]]:
        """Those that have every term, and those of them that have every term in their name or as a fact."""
        found = named = self._all if among is None else among
        for term in sorted(terms, key=lambda each: each.is_known):  # an unknown word is likely to be rarer
            if found:
                found, in_name = self._with(term, facts, found)
                named = named & in_name
        return found, named

    def _with(self, term: Term, facts: Facts, among: AbstractSet[int]) -> tuple[set[int], set[int]]:
        named = {key for fact in term.facts for key in facts[fact] & among}
        found = set(named)
        for spelling in term.spellings:
            search, reach = re.compile(spelling.pattern).search, spelling.reach
            margin = len(spelling.text) + 3  # so that the limit does not look like the end of a word
            beyond_name = {Reach.NAME: 0, Reach.OPENING: OPENING, Reach.TEXT: 1 << 30}[reach]
            for key in self.candidates(spelling):
                if key in among and key not in named:
                    entry = self.entries[key]
                    end = entry.name_end + (0 if key in found else beyond_name)
                    if (match := search(entry.text, 0, end + margin)) and match.start() < end:
                        found.add(key)
                        if match.start() < entry.name_end:
                            named.add(key)
        if term.parts:
            by_parts, named_by_parts = self.find(term.parts, facts, among)
            return found.union(by_parts), named.union(named_by_parts)
        return found, named

    def candidates(self, spelling: Spelling) -> list[int]:
        """All that have it, and some that do not."""
        rows, blooms = np.arange(len(self._ids)), self._blooms[:, int(spelling.reach != Reach.TEXT)]
        for bit in _bits_of(spelling.text[:_TESTED]).tolist():
            rows = rows[blooms[rows, bit >> 3] & (128 >> (bit & 7)) != 0]
        found: list[int] = self._ids[rows].tolist()
        return found
