"""What a contest must have to be found: for each term of the query, one of its spellings or facts."""

import re
from dataclasses import dataclass
from enum import Enum

from racecrawl.search.text import HAN, LETTER, as_written
from racecrawl.search.vocabulary import Fact

_LETTER = f"[{LETTER}]"
# A short name stands alone, or after a word such as 2027年 or 参加: 电赛 is not in 光电赛.
_PART_OF_A_WORD = f"(?![年届度次的加于办展与和及暨国省校生战])[{HAN}]"
_SHORTEST_PREFIX = 3  # "AI" is no beginning of "air"


class Reach(Enum):
    """How far into a contest's words a spelling counts."""

    NAME = 1
    OPENING = 2
    TEXT = 3


@dataclass(frozen=True)
class Spelling:
    text: str
    reach: Reach
    not_after: str = ""  # an expression for one character
    ending: str = ""  # an expression

    @property
    def pattern(self) -> str:
        """The text comes first, so that the engine can scan for it."""
        text = re.escape(self.text)
        return text + (f"(?<!{self.not_after}{text})" if self.not_after else "") + self.ending

    @property
    def pattern_as_written(self) -> str:
        """For text that has not been made comparable. Python and both kinds of MySQL read it alike."""
        return (f"(?<!{self.not_after})" if self.not_after else "") + as_written(self.text) + self.ending


@dataclass(frozen=True)
class Term:
    typed: str
    spellings: tuple[Spelling, ...] = ()
    facts: tuple[Fact, ...] = ()
    parts: tuple["Term", ...] = ()  # all of them together will do as well
    is_known: bool = False


def spelling(text: str, reach: Reach, *, is_prefix: bool = False, is_short_name: bool = False) -> Spelling:
    """Latin words match from their start, and numbers whole."""
    not_after = ending = ""
    if re.match(_LETTER, text):
        not_after = _LETTER
    elif text[0].isdigit():
        not_after = "[0-9]"
    elif is_short_name and len(text) == 2:
        not_after = _PART_OF_A_WORD
    if last_word := re.search(f"{_LETTER}+$", text):
        if len(last_word[0]) < _SHORTEST_PREFIX:
            ending = f"(?!{_LETTER})"
        elif not is_prefix:
            ending = f"{'(?:es)' if text.endswith(('s', 'x', 'ch', 'sh')) else 's'}?(?!{_LETTER})"
    elif text[-1].isdigit():
        ending = "(?![0-9])"
    return Spelling(text, reach, not_after, ending)


def singulars(word: str) -> list[str]:
    """What it may be the plural of."""
    endings = (("(?<=..)ies$", "y"), ("(?<=[sx])es$|(?<=[cs]h)es$|(?<=z)zes$", ""), (r"(?<=\w[a-hj-rt-z])s$", ""))
    return [single for ending, stem in endings if (single := re.sub(ending, stem, word)) != word]


def facts_of(terms: tuple[Term, ...]) -> set[Fact]:
    return {fact for term in terms for fact in (*term.facts, *facts_of(term.parts))}
