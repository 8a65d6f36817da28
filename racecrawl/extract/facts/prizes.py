"""The best prize that a notice offers, and sums of money."""

import re
from itertools import islice

from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.search import word_search

_TRIES = 20
_NUMBER = r"\d[\d,]{0,11}(?:\.\d{1,2})?"
_MONEY = re.compile(
    rf"(?:(?:us|nt|hk|au|ca)?[$£€¥￥]|\b(?:usd|eur|gbp|rmb|inr|cad|aud|rs\.?)) ?"
    rf"{_NUMBER}(?<!,)(?:k\b| million)?(?: ?元)?"
    rf"|(?:{_NUMBER}|[一二两三四五六七八九十百千]{{1,6}}) ?(?:万(?:\d[\d,]{{0,5}})?[美港欧]?元?|千?[美港欧]?元"
    r"|(?:dollars|euros?|pounds|usd|eur|gbp)\b|€)"
)
_SUMS_BEFORE = re.compile(
    r"(?: ?[、,] ?\d[\d,.]* ?万?元){0,5} ?(?:的|不等的?|现金|人民币|in |of |cash |total |worth of )*"
)
_CLAUSE_END = re.compile(r"[,。;\n]|\. ")


def find_prize(folded: str, lexicon: Lexicon) -> slice | None:
    """The first rank's sum, else any sum that is called a prize, else a prize in kind."""
    ranked, in_kind = _ranked(folded, lexicon)
    if found := ranked or _unranked(folded, lexicon) or in_kind:
        return found
    gift = word_search(lexicon, "details", "gifts").search(folded)
    return slice(*gift.span()) if gift else None


def _unranked(folded: str, lexicon: Lexicon) -> slice | None:
    lower, others = lexicon.words("details", "lower_prizes"), lexicon.words("details", "not_prizes")
    for word in islice(word_search(lexicon, "details", "prize_words").finditer(folded), _TRIES):
        start, end = word.span()
        before = _MONEY.finditer(folded, max(start - 50, 0), start)
        if money := next((each for each in before if _SUMS_BEFORE.fullmatch(folded, each.end(), start)), None):
            start = money.start()
        elif (money := money_after(folded, end, 24)) and not _CLAUSE_END.search(folded[end : money.start()].lstrip()):
            end = money.end()
        else:
            continue
        lead = _CLAUSE_END.split(folded[max(start - 20, 0) : start])[-1]
        if not lower.search(lead + folded[word.end() : end]) and not others.search(lead + folded[start:end]):
            return slice(start, end)
    return None


def _ranked(folded: str, lexicon: Lexicon) -> tuple[slice | None, slice | None]:
    """The highest rank's sum, or else what it wins in kind."""
    lower, first = lexicon.words("details", "lower_prizes"), lexicon.words("details", "first_prizes")
    in_kind = None
    for ranks in ("top_prizes", "first_prizes"):
        for rank in islice(word_search(lexicon, "details", ranks).finditer(folded), _TRIES):
            for ahead in _MONEY.finditer(folded, max(rank.start() - 20, 0), rank.start()):
                if folded[ahead.end() : rank.start()] in (" ", " for ", " for the ") and rank[0].isascii():
                    return slice(ahead.start(), rank.end()), None
            money = money_after(folded, rank.end(), 40)
            between = folded[rank.end() : money.start()] if money else ""
            if money and not lower.search(between) and not first.search(between):
                return slice(rank.start(), money.end()), None
            gift = re.match(r" ?: ?(?![\d(一二两三若 ])[^。;.\n]{4,80}", folded[rank.end() : rank.end() + 90])
            if gift and not in_kind and not lower.search(gift[0]):
                in_kind = slice(rank.start(), rank.end() + gift.end())
    return None, in_kind


def money_after(folded: str, start: int, reach: int) -> re.Match[str] | None:
    money = _MONEY.search(folded, start, start + reach + 30)
    is_near = money and money.start() <= start + reach and not re.search(r"。|\. ", folded[start : money.start()])
    return money if is_near else None
