"""The form in which a query and a contest's words are compared."""

import re
from collections import defaultdict
from functools import cache
from importlib.resources import files

from racecrawl.extract.lexicon import fold

HAN = "\u3400-\u9fff"
LETTER = "a-zà-öø-ɏ"
QUOTES = "\"'`“”‘„‟«»‹›「」『』｢｣《》〈〉〝〞〟"
_HYPHENS = "-‐‑–"
_NEEDLESS_SPACE = re.compile(f" (?:(?<=[{HAN} ] )|(?=[{HAN}]))")


def _rarer_traditional() -> dict[str, str]:
    pairs = (files("racecrawl.search") / "traditional.txt").read_text(encoding="utf-8").partition("\n")[2].split()
    return {pair[0]: pair[1] for pair in pairs}


_REPLACED = _rarer_traditional() | dict.fromkeys(QUOTES + "\u200b\ufeff", "") | dict.fromkeys(_HYPHENS, " ")
_REPLACEABLE = re.compile(f"[{re.escape(''.join(_REPLACED))}]")


def simplified(folded: str) -> str:
    """With no quotes or hyphens, so that 第十八届蓝桥杯 is in 第十八届“蓝桥杯”."""
    for character in set(_REPLACEABLE.findall(folded)):
        folded = folded.replace(character, _REPLACED[character])
    return folded.lower()


def comparable(folded: str) -> str:
    """Spaces mean nothing beside Chinese, where pages have them in the middle of words."""
    return _NEEDLESS_SPACE.sub("", simplified(folded))


def as_written(text: str) -> str:
    """A regular expression that finds comparable text in text that is not even folded."""
    forms = _forms()
    classes = (f"[{each}{forms[each]}]" if each.isalnum() and each in forms else re.escape(each) for each in text)
    return f"[{QUOTES} -]*".join(each for each in classes if each != r"\ ")


@cache
def _forms() -> dict[str, str]:
    written = "".join(map(chr, (*range(65, 91), *range(0xC0, 0xDF), *range(0x3400, 0xA000), *range(0xFF10, 0xFF5B))))
    forms: defaultdict[str, str] = defaultdict(str)
    for character, folded in zip(written, fold(written), strict=True):
        if (plain := _REPLACED.get(folded, folded).lower()) != character:
            forms[plain] += character
    return dict(forms)
