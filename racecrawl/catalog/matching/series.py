"""Which series a title names.

Years, numbers, marks, a sponsor's cup, 与 or 及, and 比赛 for 大赛 or 竞赛 make no difference. The longest name wins.
A short name matches only as a whole: 电赛 is not in 光电赛.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from racecrawl.catalog.matching.spelling import Spelling, spell, words
from racecrawl.extract.lexicon import fold

_CUP = re.compile(r'[“「『"]([^”」』"]{1,12}?)(?:杯[”」』"]|[”」』"]杯)')
_BRACKETED = re.compile(r"\(([^)]*)\)")
_REMARK = re.compile(r"[(（](?:含|包[含括]|原|简称)[^()（）]*[)）]|(?<=.)①.*②.*")  # what a list says a contest includes
_ABBREVIATION = re.compile(r"[a-z][a-z0-9/ -]{2,}")
_DISTINCT = 4  # characters of a topic that is no everyday word, as 英语 and 机器人 are
_UNIQUE = 8
_OWNER = re.compile("(?:大学|学院|[省市区校院])(?:大学生)?$")
_OPENING = 3000  # characters of a text


@dataclass(frozen=True)
class Series:
    id: int
    name: str
    aliases: tuple[str, ...] = ()  # short and former names
    site: str | None = None
    grade: str | None = None  # the office's own
    note: str | None = None  # the office's own, and never public
    is_national: bool = False  # on the national list
    is_muted: bool = False  # its new contests stay out of the queue
    is_formed: bool = False  # by contests that recur. Its name may be any school's, so titles are not matched to it


@dataclass(frozen=True)
class _Form:
    """One way to write a series' name."""

    text: str
    series: Series
    kind: str  # wide: it holds anywhere; whole: only as a whole word; bare: without its 全国; topic: without 赛 too
    is_given: bool = False  # it is one of the series' names, and not made from one


class _Forms:
    """Most begin with the same few words, so a text is followed only as far as some form goes with it."""

    def __init__(self) -> None:
        self._by_beginning: dict[str, list[_Form]] = {}  # those that end there

    def add(self, form: _Form) -> None:
        for end in range(2, len(form.text) + 1):
            self._by_beginning.setdefault(form.text[:end], [])
        self._by_beginning[form.text].append(form)

    def found_in(self, text: str) -> Iterator[tuple[int, _Form]]:
        for start in range(len(text) - 1):
            end = start + 2
            while end <= len(text) and (forms := self._by_beginning.get(text[start:end])) is not None:
                for form in forms:
                    yield start, form
                end += 1


class SeriesIndex:
    def __init__(self, series: Iterable[Series], joined: Mapping[int, int] | None = None) -> None:
        self.series = {each.id: each for each in series}
        self.joined = joined or {}  # each series that was joined to another, and that other
        self._forms, self._topic_forms = _Forms(), _Forms()
        self._topics: dict[int, set[str]] = {}
        self._names: defaultdict[str, list[Series]] = defaultdict(list)
        for each in self.series.values():
            for spelling in _spellings(each):
                self._names[spelling].append(each)
            names = each.aliases if each.is_formed else (each.name, *each.aliases)
            self._topics[each.id] = {pair for name in names for pair in _pairs(spell(_CUP.sub("", name)).text)}
            for form in dict.fromkeys(form for name in names for form in _forms_of(name, each)):
                if len(form.text) > 1:
                    (self._topic_forms if form.kind == "topic" else self._forms).add(form)
        self._remembered = lru_cache(maxsize=4096)(self._candidates)

    def get(self, series_id: int) -> Series | None:
        """For one that was joined to another, that other."""
        while series_id in self.joined:
            series_id = self.joined[series_id]
        return self.series.get(series_id)

    def match(self, title: str | None, text: str | None = None) -> Series | None:
        """None also where it could be either of two. The text only confirms what the title suggests."""
        found = self.candidates(title) or [
            series
            for series, topic in self.local_namesakes(title).items()
            if len(topic) >= _UNIQUE or self._is_named_in(text or "", series)
        ]
        return found[0] if len(found) == 1 else None

    def local_namesakes(self, title: str | None) -> dict[Series, str]:
        """With their topics. 青松大学电子设计竞赛 may be a round of the national contest, or the school's own."""
        text, found = spell(_CUP.sub(" ", title or "")).text, {}
        for start, form in self._topic_forms.found_in(text):
            if start and _OWNER.search(text, 0, start):
                after = text[start + len(form.text) :]
                if len(form.text) >= _UNIQUE or words("after").sub("", after).startswith("赛"):
                    found[form.series] = form.text
        return found

    def _is_named_in(self, text: str, series: Series) -> bool:
        clauses = re.split("[。，,；;\n]", text[:_OPENING])
        return any(series in self._candidates(each) for each in clauses if _trace_of(series).search(fold(each)))

    def candidates(self, title: str | None) -> tuple[Series, ...]:
        """Those that fit best: 挑战杯 alone is the name of two."""
        return self._remembered(title) if title else ()

    def named(self, name: str) -> tuple[Series, ...]:
        """Those that a list means by this name. One that adds words, as a track or a province does, is another."""
        spelling = spell(name).text
        if found := self._names.get(spelling):
            return tuple(each for each in found if spell(each.name).text == spelling) or tuple(found)
        if (short := _REMARK.sub("", name)) != name:
            return self.named(short)
        own = set(words("idle").sub("", spell(_CUP.sub(" ", name)).text))
        # With no owner named, 数学建模竞赛 in a list is the national one. A cup may be a school's own.
        found_in = self.candidates(name) or (() if _CUP.search(name) else self.candidates(f"全国{name}"))
        return tuple(each for each in found_in if own <= set("".join(_spellings(each))))

    def _candidates(self, title: str) -> tuple[Series, ...]:
        scores: dict[int, tuple[int, bool, int]] = {}
        # A sponsor's cup may stand in the middle of a name.
        for spelling in map(spell, {title, _CUP.sub(" ", title)}):
            for start, form in self._forms.found_in(spelling.text):
                if fit := self._fit(form, spelling, start):
                    score = fit, form.is_given, -start
                    scores[form.series.id] = max(score, scores.get(form.series.id, score))
        best = max(scores.values(), default=None)
        return tuple(self.series[key] for key in sorted(scores) if scores[key] == best)

    def _fit(self, form: _Form, title: Spelling, start: int) -> int:
        """How many characters speak for the series; 0 where the form is part of another name."""
        end = start + len(form.text)
        before, after = title.text[:start], title.text[end:]
        if (_is_latin(form.text[0]) and start not in title.breaks) or (
            _is_latin(form.text[-1]) and end not in title.breaks
        ):
            return 0
        if form.kind == "wide":
            return len(form.text)
        if form.kind == "bare":
            # 江苏省大学生电子设计竞赛 is the province's own, unless the title calls it a round.
            is_apart = start in title.breaks or words("before", "{}$").search(before)
            is_unowned = is_apart and not _OWNER.search(before)
            is_round = words("rounds").search(after)
            is_unique = len(words("audience").sub("", form.text)) > _UNIQUE
            return len(form.text) - 1 if is_unowned and (is_round or is_unique) else 0
        if start not in title.breaks and len(form.text) < _DISTINCT * 2 and not words("before", "{}$").search(before):
            return 0
        if form.text.endswith("赛") or (form.text.isascii() and len(form.text) > _DISTINCT):
            return 0 if after.startswith(("车", "马", "艇", "跑")) else len(form.text)
        # A sponsor gives its cup to other contests too, so what follows must be of this one, or say nothing.
        rest = words("ends").split(after, maxsplit=1)[0]
        rest = words("after").sub("", "".join(re.split("(赛(?:道|项|区)?)", rest, maxsplit=1)[:2])).rstrip("赛")
        # A + binds the next word to the name, as in 互联网+交通.
        topics = self._topics[form.series.id]
        if form.text.endswith("+") and rest and rest[:2] not in topics:
            return 0
        shared = len(_pairs(rest) & topics)
        return len(form.text) + shared if shared or not rest else 0


def _spellings(series: Series) -> set[str]:
    return {spell(name).text for name in (series.name, *series.aliases)}


@lru_cache(maxsize=256)
def _trace_of(series: Series) -> re.Pattern[str]:
    """Any two neighbouring characters of its names. Most clauses have none, and need not be spelt."""
    names = [*map(fold, (series.name, *series.aliases)), *_spellings(series)]
    return re.compile("|".join({re.escape(name[at : at + 2]) for name in names for at in range(len(name) - 1)}))


def _is_latin(character: str) -> bool:
    return character.isascii() and character.isalnum()


def _pairs(text: str) -> set[str]:
    parts = words("common").split(text.replace("赛", ""))
    return {part[at : at + 2] for part in parts for at in range(len(part) - 1) if not part[at : at + 2].isascii()}


def _forms_of(name: str, series: Series) -> Iterator[_Form]:
    name = fold(name)
    given = spell(name).text
    yield _Form(given, series, "wide" if words("wide").match(given) and given.endswith("赛") else "whole", True)
    for inside in _BRACKETED.findall(name):
        if _ABBREVIATION.fullmatch(inside):
            yield _Form(spell(inside).text, series, "whole")
            name = name.replace(f"({inside})", "")
    name = re.sub(r"\((?:大|竞|比)赛\)", "", name)
    if cup := _CUP.match(name):
        yield _Form(spell(cup[0]).text, series, "whole")
    plain = spell(re.sub(r'^(?:[“「『"][^”」』"]*[”」』"]杯?|[^“"]{2,4}杯)+(?=全国|中国)', "", name)).text
    if not (wide := words("wide").match(plain)):
        yield _Form(plain, series, "whole")
        return
    yield _Form(plain, series, "wide" if len(plain) > _DISTINCT + 1 else "whole")
    topic = words("audience", "^(?:{})").sub("", plain[wide.end() :])
    if wide[0] in ("全国", "中国") and topic.endswith("赛") and len(topic) > _DISTINCT:
        yield _Form(topic[:-1], series, "topic")
    if wide[0] in ("全国", "中国") and (who := words("audience", "(?:{}|研究生)").match(plain, wide.end())):
        yield from _variants(wide[0], who[0], plain[who.end() :], series)


def _variants(wide: str, who: str, topic: str, series: Series) -> Iterator[_Form]:
    """Of a name such as 全国 + 大学生 + 电子设计赛."""
    for audience in [who] if who == "研究生" else [who, "大学生", "高校", "高校大学生", "高等学校", "高等院校"]:
        yield from (_Form(f"{each}{audience}{topic}", series, "wide") for each in ("全国", "中国"))
    if len(topic) > _DISTINCT:
        yield _Form(f"{who}{topic}", series, "bare")
        if who != "研究生":
            yield _Form(f"{wide}{topic}", series, "wide")
            yield _Form(topic, series, "bare")


@cache
def shipped_series() -> SeriesIndex:
    """As they ship, without an office's changes: `catalog.series.listing.series_index` has those."""
    tables = tomllib.loads((files(__package__) / "series.toml").read_text(encoding="utf-8"))
    return SeriesIndex(
        Series(int(key), **each | {"aliases": tuple(each.get("aliases", ()))}) for key, each in tables.items()
    )
