"""Finds a list's words in a long text, with the same result as its pattern, but sooner.

One pattern of many words is tried at nearly every letter of an English text. One that holds a `re:` word is tried at
every character of any text. It is quicker to find where a word could begin, and to try the pattern only there.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from string import ascii_lowercase

from racecrawl.extract.lexicon import Lexicon, compile_words, fold
from racecrawl.extract.patterns import CHINESE, needs

_SHORT = 150
_LETTERS = re.compile("[a-z]+")
_ONLY_LETTERS = bytes(code if chr(code) in ascii_lowercase else ord(" ") for code in range(256))


@lru_cache(maxsize=8)  # many lists are sought in one text
def _vocabulary(folded: str) -> tuple[frozenset[bytes], bool]:
    """The text's runs of Latin letters, and whether it has any Chinese."""
    return frozenset(folded.encode("ascii", "replace").translate(_ONLY_LETTERS).split()), bool(CHINESE.search(folded))


class WordSearch:
    def __init__(self, words: Iterable[str], followed_by: str = "") -> None:
        self._words = list(words)
        self._pattern = compile_words(self._words, "{}" + followed_by)
        self._latin: dict[bytes, list[str]] = {}  # by the run of letters that each begins with
        self._others: list[str] = []
        for word in (fold(word) for word in self._words if not word.startswith("re:")):
            if letters := _LETTERS.match(word):
                for run in (letters[0], f"{letters[0]}s"):
                    self._latin.setdefault(run.encode(), []).append(word)
            else:
                self._others.append(word)
        self._runs = frozenset(self._latin)

    @cached_property
    def _scanners(self) -> list[tuple[re.Pattern[str], str, bool]]:
        """Alone, and with no `\\b` before it, an expression lets the engine skip to its first character."""
        expressions = [word[3:].removeprefix(r"\b") for word in self._words if word.startswith("re:")]
        expressions += [compile_words(self._others).pattern] if self._others else []
        return [(re.compile(each), *needs(each)) for each in expressions]

    def finditer(self, folded: str) -> Iterator[re.Match[str]]:
        return self._pattern.finditer(folded) if len(folded) < _SHORT else self._matches(folded)

    def search(self, folded: str) -> re.Match[str] | None:
        return next(self.finditer(folded), None)

    def _matches(self, folded: str) -> Iterator[re.Match[str]]:
        end = 0
        for start in sorted(self._starts(folded)):
            if start >= end and (match := self._pattern.match(folded, start)):
                end = match.end()
                yield match

    def _starts(self, folded: str) -> Iterator[int]:
        runs, has_chinese = _vocabulary(folded)
        for run in runs & self._runs:
            for word in self._latin[run]:
                start = -1
                while (start := folded.find(word, start + 1)) >= 0:
                    yield start
        for scanner, needed, is_chinese in self._scanners:
            if (is_chinese and not has_chinese) or needed not in folded:
                continue
            start = -1
            while start < len(folded) and (match := scanner.search(folded, start + 1)):
                yield (start := match.start())


@cache
def word_search(lexicon: Lexicon, section: str, name: str, followed_by: str = "") -> WordSearch:
    return WordSearch(lexicon.section(section)[name], followed_by)
