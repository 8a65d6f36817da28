"""Keeps the names of people out of the weights, even those that many institutions print.

A word is left out if it is nearly always capitalised, begins with a common Chinese surname, or mostly follows one.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from racecrawl.extract.lexicon import fold

# Characters that are seldom anything but a surname.
_SURNAMES = "李王张刘陈杨赵吴徐孙胡朱郭郑梁宋韩冯邓曹彭肖蔡潘袁蒋魏薛吕沈姚卢崔谭廖贾邱侯邵孟杜汪丁习"
_CHINESE_NAME = re.compile(rf"[{_SURNAMES}] ?[一-鿿]")
_AFTER_SURNAME = re.compile(rf"[{_SURNAMES}黄周何林罗谢唐曾许叶苏马高姜秦毛钟陆](?=([一-鿿]{{2}}))")
_PAIR = re.compile(r"(?=([一-鿿]{2}))")
_LATIN = re.compile(r"[A-Z]?[a-z]+")
_SELDOM, _MOSTLY = 0.25, 0.45


def names_in(texts: Sequence[str]) -> set[str]:
    """The Latin words that are seldom written without a capital, and the pairs of characters that follow a surname."""
    counts = Counter(word for text in texts for word in set(_LATIN.findall(text)))
    names = {word.lower() for word, count in counts.items() if counts[word.lower()] < _SELDOM * count}
    folded = list(map(fold, texts))
    given, pairs = (
        Counter(pair for text in folded for pair in set(each.findall(text))) for each in (_AFTER_SURNAME, _PAIR)
    )
    return names | {pair for pair, count in given.items() if count > pairs[pair] * _MOSTLY}


def holds_a_name(feature: str, names: Collection[str]) -> bool:
    """A feature's own words follow its colon, or are its last."""
    words = feature.partition(":")[2].split() or feature.split()[-1:]
    return any(word in names for word in words) or bool(_CHINESE_NAME.search(feature))
