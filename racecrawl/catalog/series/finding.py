"""Finds series by a part of any of their names. No database or clock."""

from collections.abc import Iterable

from racecrawl.catalog.matching.series import Series
from racecrawl.catalog.matching.spelling import spell
from racecrawl.catalog.series.listing import History
from racecrawl.extract.lexicon import fold

_RANKS = str.maketrans("特一二三四五六甲乙丙丁", "01234561234")


def matching(found: Iterable[History], query: str | None) -> list[History]:
    """Each word must occur in one of the names. A year or an edition's number is ignored, and 比赛 finds 大赛."""
    if not (typed := fold(query or "").split()):
        return list(found)
    words = [word for each in typed if (word := spell(each).text)] or typed
    return [each for each in found if _has(each.series, words)]


def _has(series: Series, words: list[str]) -> bool:
    names = " ".join(spell(name).text for name in (series.name, *series.aliases))
    return all(word in names for word in words)


def grade_rank(grade: str | None) -> tuple[bool, str]:
    """To sort by: 一类 before 二类, and no grade last."""
    return not grade, (grade or "").translate(_RANKS)


def in_order(found: Iterable[History]) -> list[History]:
    """By grade. Within one, those that have an edition come first, and the national list before the others."""
    return sorted(found, key=lambda each: (grade_rank(each.series.grade), not each.editions, each.series.id))
