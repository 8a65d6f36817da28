"""Reads a contest's name, edition and part from a headline."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache

from racecrawl.extract.dates.numerals import read_number
from racecrawl.extract.lexicon import Lexicon, compile_words, fold

_LONGEST = 200
_DIGIT = "[一二三四五六七八九]"
_NUMBER = rf"\d{{1,5}}|(?:{_DIGIT}百零?)?{_DIGIT}?十{_DIGIT}?|{_DIGIT}百零?{_DIGIT}?|{_DIGIT}"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()  # noqa: SIM905
_EDITION = re.compile(
    rf"第? ?(?<!\d)(?!20\d\d ?届)({_NUMBER}) ?届|第 ?({_NUMBER}) ?[季回]|(?<!\d)(\d{{1,4}})(?:st|nd|rd|th)\b"
    rf"|\b({'|'.join(_ORDINALS)})\b|首届|\binaugural\b"
)
_YEAR = re.compile(
    r"(?<!\d)((?:19|20)\d\d)(?:[-—–~/至](?:20)?\d\d)?(?!\d)(?: ?(?:学年|年|级|赛季)度?)?"
    r"|(?<!\d)(1[0-2]\d) ?学?年度?|(二[〇○零][〇○零一二三四五六七八九]{2})年?度?"
)
_LABEL = re.compile(r"^(?:\s*[【\[][^】\]]{0,10}[】\]])+(?=.{4})")
_QUOTED = re.compile(r'[“「『"《]([^”」』"》]{1,40})[”」』"》]杯?')
_QUOTED_NAME = re.compile(
    r'[“「『"《]([^“「『《”」』"》]{2,40}[大竞比]赛)[”」』"》](?!杯)'
)  # the whole name, and no brand
_CLAUSE_BREAK = re.compile(r"[,;!?。|丨:]|——|(?<=[一-鿿]) +(?=[一-鿿“「\"\0])")
_SCHOOL = re.compile(r"[一-鿿]{2,10}?(?:大学(?!生)|学院|中学(?!生)|小学(?!生))(?:[一-鿿]{2,8}?学院)?")
_ENGLISH_SCHOOL = re.compile(r"university of [a-z]+|[a-z]+ (?:university|college)\b")
_NOT_WORD = re.compile(r"[\W_]+")
_HEAD_SPELLINGS = re.compile(r"(?:大奖|大|竞|比)赛$")
_NUMBERED = re.compile(r"\d+|\b[ivx]{1,4}$")
_DAY = re.compile(r"\d+ ?[月/] ?\d+|[\d,]+ ?[元万天日号]|第\d号")


@dataclass
class Name:
    full: str = ""  # without edition, year, school and punctuation; empty where the headline names no contest
    core: str = ""  # without its brand too
    brand: str = ""  # what stands in quotes
    tail: str = ""  # words after the name that no list explains
    school: str = ""
    editions: list[int] = field(default_factory=list)
    years: list[int] = field(default_factory=list)
    parts: dict[str, str] = field(default_factory=dict)
    is_wide: bool = False


@lru_cache(maxsize=1024)  # a title is read for its series and again for matching, so a Name is never changed
def read_name(headline: str, lexicon: Lexicon) -> Name:
    title = fold(headline[:_LONGEST]).strip()
    name = Name(
        editions=sorted({_edition(each) for each in _EDITION.finditer(title)}),
        years=sorted({_year(each) for each in _YEAR.finditer(title)}),
    )
    # A mark keeps their place, since a name often begins there.
    title = re.sub(r" ?\0[ \0]*", "\0", _YEAR.sub("\0", _EDITION.sub("\0", title)))
    for kind in lexicon.section("matching")["parts"]:
        if found := pattern_of(lexicon, "parts", kind).findall(title.replace("\0", "")):
            in_digits = {re.sub(_NUMBER, lambda number: str(read_number(number[0])), each) for each in found}
            name.parts[kind] = " ".join(sorted(in_digits))
    title = _QUOTED_NAME.sub(r"\1", _LABEL.sub("", title))
    if re.search("[一-鿿]", title):
        words, tail = _chinese_name(title, lexicon)
    else:
        words, tail = (title if pattern_of(lexicon, "name", "english_heads").search(title) else ""), ""
    if numbers := _NUMBERED.findall(_DAY.sub("", tail) if tail else words):
        name.parts["number"] = " ".join(numbers)
    for school in (_SCHOOL, _ENGLISH_SCHOOL):
        if found_school := school.search(re.sub("\0", " ", _QUOTED.sub(" ", f"{words} {tail}"))):
            name.school = found_school[0]
            words, tail = words.replace(name.school, ""), tail.replace(name.school, "")
    words = pattern_of(lexicon, "name", "fillers").sub("", words.replace("\0", " "))
    name.brand = bare("".join(_QUOTED.findall(words))).removesuffix("杯")
    name.full, name.core = (_HEAD_SPELLINGS.sub("赛", bare(each)) for each in (words, _QUOTED.sub("", words)))
    tail = re.sub("选拔赛?", "", pattern_of(lexicon, "notice", "campus_round").sub("", tail))
    name.tail = bare(pattern_of(lexicon, "name", "tail_fillers").sub("", tail))
    name.is_wide = bool(pattern_of(lexicon, "name", "wide").search(_QUOTED.sub("", words)))
    return name


def without_edition(folded: str) -> str:
    """A space stands where its year or its number was."""
    return _YEAR.sub(" ", _EDITION.sub(" ", folded))


def plain(words: str, lexicon: Lexicon) -> str:
    """Any words, spelt as `Name.full` is."""
    undated = _YEAR.sub(" ", _EDITION.sub(" ", fold(words)))
    return bare(re.sub("(?:大奖|大|竞|比)赛", "赛", pattern_of(lexicon, "name", "fillers").sub("", undated)))


def says(kind: str, headline: str | None, lexicon: Lexicon) -> bool:
    """`kind` is a list of the table `notice`, such as campus_round."""
    return bool(pattern_of(lexicon, "notice", kind).search(fold((headline or "")[:_LONGEST])))


@cache
def pattern_of(lexicon: Lexicon, table: str, key: str) -> re.Pattern[str]:
    return compile_words(lexicon.section("matching")[table][key])


def _chinese_name(title: str, lexicon: Lexicon) -> tuple[str, str]:
    """The name, and the rest of its clause."""
    # Quotes may hold any word, so they are blanked out, unless the whole name stands in them.
    blanked = _QUOTED.sub(lambda each: "_" * len(each[0]), title)
    for kind, searched in (("heads", blanked), ("heads", title), ("weak_heads", blanked), ("weak_heads", title)):
        for head in pattern_of(lexicon, "name", kind).finditer(searched):
            before = searched[: head.start()]
            breaks = (*_CLAUSE_BREAK.finditer(before), *pattern_of(lexicon, "name", "openers").finditer(before))
            start = max((each.end() for each in breaks), default=0)
            words, tail = title[start : head.end()], title[head.end() :]
            if len(bare(words)) <= 2:
                continue
            if kind == "weak_heads" or words.endswith("征文"):
                tail = tail.removeprefix("大赛").removeprefix("比赛")
            ends = [each.end() for each in pattern_of(lexicon, "name", "launches").finditer(tail)]
            end = next((at for at in ends if tail[at : at + 1] == " "), None)
            return words, re.split(r"[,;!?。|丨]", tail[:end])[0]
    return "", ""


def bare(words: str) -> str:
    return _NOT_WORD.sub("", words)


def _edition(found: re.Match[str]) -> int:
    if found[4]:
        return _ORDINALS.index(found[4]) + 1
    return read_number(found[1] or found[2] or found[3] or "1")


def _year(found: re.Match[str]) -> int:
    return int(found[2]) + 1911 if found[2] else read_number(found[1] or found[3])
