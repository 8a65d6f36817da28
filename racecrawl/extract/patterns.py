"""What every match of a regular expression must begin with, or hold. `re` tries most of them at every character."""

import re
from itertools import groupby
from re import _parser  # type: ignore[attr-defined]
from typing import Any

CHINESE = re.compile(r"[\u4e00-\u9fff]")
_ANYTHING, _START = "", "^"


def _firsts(items: Any) -> set[str]:
    """As members of a character class."""
    for index, (operator, value) in enumerate(items):
        match operator.name, value:
            case "LITERAL", code:
                return {re.escape(chr(code))}
            case "CATEGORY", _parser.CATEGORY_DIGIT:
                return {r"\d"}
            case "AT", _parser.AT_BEGINNING:
                return {_START}
            case "IN", members:
                return {first for member in members for first in _firsts([member])}
            case "BRANCH", (_, branches):
                return {first for branch in branches for first in _firsts(branch)}
            case "MAX_REPEAT", (least, _, repeated):
                return _firsts(repeated) | (set() if least else _firsts(items[index + 1 :]))
            case name, _ if name not in ("AT", "ASSERT", "ASSERT_NOT"):
                break
    return {_ANYTHING}


def guarded(expression: str) -> str:
    """The same expression, which gives up after one test where it cannot begin."""
    firsts = _firsts(_parser.parse(expression))
    if _ANYTHING in firsts or firsts == {_START}:
        return f"(?:{expression})"
    return f"(?:{'^|' * (_START in firsts)}(?=[{''.join(sorted(firsts - {_START}))}]))(?:{expression})"


def needs(expression: str) -> tuple[str, bool]:
    """A string that each match holds, which may be empty, and whether each begins with a Chinese character."""
    items = _parser.parse(expression)
    runs = (run for is_literal, run in groupby(items, lambda item: item[0].name == "LITERAL") if is_literal)
    longest = max(("".join(chr(code) for _, code in run) for run in runs), key=len, default="")
    return longest, all(map(CHINESE.match, _firsts(items)))
