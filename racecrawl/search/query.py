"""Cuts a query into terms. Chinese has no spaces, so it is cut at the words that search knows."""

import re
from collections.abc import Iterator, Mapping

from racecrawl.extract.dates.numerals import read_number
from racecrawl.extract.lexicon import Lexicon, fold, load_lexicon
from racecrawl.search.terms import Reach, Spelling, Term, singulars, spelling
from racecrawl.search.text import HAN, LETTER, comparable, simplified
from racecrawl.search.vocabulary import Meaning, SeriesNames, key_of, known_series, known_words

_QUOTED = re.compile(
    r'["“”„‟〝]([^"“”„‟〞〟]+)["“”〞〟]|[「『｢《〈«‹]([^」』｣》〉»›]+)[」』｣》〉»›]|(?<![a-z])[\'‘]([^\'‘]+)\'(?![a-z])'
)
_EDITION = re.compile("第?([0-9]{1,2}|[一二三四五六七八九]?十[一二三四五六七八九]?|[一二三四五六七八九]|首)届")
_YEAR = re.compile("((?:19|20)[0-9]{2})(?:年度?)?")
# What is never cut: an edition, a year, a Latin word such as 3d or c++, a number, or one other character.
_UNCUT = re.compile(
    rf"{_EDITION.pattern}|{_YEAR.pattern}(?![0-9])|[0-9]{{0,2}}[{LETTER}]+(?:[0-9]{{1,2}}(?![0-9])[{LETTER}]*)?[+#]*"
    r"|[0-9]+(?:\.[0-9]+)*|[\w+]"
)
_UNSPACED = re.compile(f"[^{LETTER}0-9]")
_LONGEST_WORD = 40  # in uncut pieces
_LONG_NAME = 5  # a series' name of this length is made of words, which may stand apart in a title
_CONTEST = "比赛"


class Reader:
    def __init__(self, lexicon: Lexicon | None = None, series: SeriesNames = ()) -> None:
        self.words, self.series = known_words(lexicon or load_lexicon()), known_series(series)

    def terms(self, query: str) -> tuple[Term, ...]:
        """Words such as 比赛 and 报名 fit every contest, so they count only where there is nothing else."""
        folded = fold(query).lower()
        phrases = [comparable("".join(each)).strip() for each in _QUOTED.findall(folded)]
        words = self._cut(simplified(_QUOTED.sub(",", folded)), self.series)
        found = [self._phrase(each) for each in phrases if each]
        found += map(self._term, self._telling(words) or ([] if found else words))
        if not found and (signs := folded.strip()):
            return (Term(signs, (Spelling(signs, Reach.TEXT),)),)
        return tuple(dict.fromkeys(found))

    def _meaning(self, word: str) -> Meaning | None:
        return next((self.words[each] for each in (word, *singulars(word)) if each in self.words), None)

    def _telling(self, words: list[str]) -> list[str]:
        return [word for word in words if not ((meaning := self._meaning(word)) and meaning.is_ignored)]

    def _cut(self, text: str, series: Mapping[str, Meaning]) -> list[str]:
        """The cheapest way to cut it: known words are cheap, and a character that is left alone is dear."""
        pieces = list(_UNCUT.finditer(text))
        best: list[tuple[float, list[str]]] = [(0, [])]
        for end, last in enumerate(pieces, 1):
            ways, is_run = [], True
            for start in range(end - 1, max(end - _LONGEST_WORD, 0) - 1, -1):
                written = text[pieces[start].start() : last.end()]
                is_run = is_run and bool(_UNSPACED.fullmatch(pieces[start][0])) and len(written) == end - start
                word = written if is_run or start == end - 1 else key_of(written)
                if word in series or self._meaning(word):
                    cost = 0.9
                elif is_run:
                    cost = len(word) + 0.5 if len(word) > 1 else 4
                elif start == end - 1:
                    cost = 1
                else:
                    continue
                ways.append((best[start][0] + cost, [*best[start][1], word]))
            best.append(min(ways, key=lambda way: way[0]))
        return best[-1][1]

    def _term(self, word: str) -> Term:
        term = self._word(word)
        if not (series := self.series.get(word)):
            return term
        own = term.spellings if term.is_known else (spelling(word, Reach.TEXT, is_short_name=True),)
        names = (spelling(each, Reach.OPENING, is_short_name=True) for each in series.equivalents)
        parts = self._telling(self._cut(word, {})) if len(word) >= _LONG_NAME and not term.is_known else []
        spellings = tuple(dict.fromkeys([*own, *names]))
        return Term(word, spellings, (*term.facts, *series.facts), tuple(map(self._word, parts)), is_known=True)

    def _word(self, word: str) -> Term:
        if edition := _EDITION.fullmatch(word):
            return Term(word, tuple(spelling(each, Reach.TEXT) for each in _editions(edition[1])), is_known=True)
        if year := _YEAR.fullmatch(word):
            return Term(word, (spelling(year[1], Reach.OPENING),), (("year", int(year[1])),), is_known=True)
        spellings = {each.text: each for each in _forms(word)}
        if not (meaning := self._meaning(word)):
            return Term(word, tuple(spellings.values()), parts=_pairs(word))
        for words, reach in ((meaning.equivalents, Reach.OPENING), (meaning.narrower, Reach.NAME)):
            spellings |= {each: spelling(each, reach) for each in words if each not in spellings}
        return Term(word, tuple(spellings.values()), tuple(meaning.facts), is_known=True)

    def _phrase(self, phrase: str) -> Term:
        """As it stands, but for the word for a contest at its end."""
        endings = self.words[_CONTEST].equivalents
        stem = next((phrase.removesuffix(each) for each in endings if len(each) > 1 and phrase.endswith(each)), "")
        spellings = [*_forms(phrase), *(spelling(stem + each, Reach.TEXT) for each in endings if stem)]
        if series := self.series.get(key_of(phrase)):
            spellings[0] = spelling(phrase, Reach.TEXT, is_short_name=True)
        facts = [fact for each in (series, self.words.get(key_of(phrase))) if each for fact in each.facts]
        return Term(f'"{phrase}"', tuple(dict.fromkeys(spellings)), tuple(facts))


def _forms(word: str) -> Iterator[Spelling]:
    yield spelling(word, Reach.TEXT, is_prefix=True)
    plurals = [word[:-1] + "ies"] if re.search("[a-z][^aeiou ]y$", word) else []
    yield from (spelling(each, Reach.TEXT) for each in (*singulars(word), *plurals))


def _pairs(word: str) -> tuple[Term, ...]:
    """Unknown Chinese may be several words. It is found if each character stands beside one of its neighbours."""
    if not re.fullmatch(f"[{HAN}]{{4,}}", word):
        return ()
    pairs = [Spelling(word[at : at + 2], Reach.OPENING) for at in range(len(word) - 1)]
    return tuple(Term(each, tuple(pairs[max(at - 1, 0) : at + 1])) for at, each in enumerate(word))


def _editions(written: str) -> list[str]:
    number, digits = 1 if written == "首" else read_number(written), ["", *"一二三四五六七八九"]
    tens, units = divmod(number, 10)
    chinese = (digits[tens] if tens > 1 else "") + ("十" if tens else "") + digits[units]
    return [f"{number}届", f"第{chinese}届", *(["首届"] if number == 1 else [])]
