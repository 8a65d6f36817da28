"""A crawl stores its reasons in English. These are put into Chinese by their pattern: see reasons.toml."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from racecrawl.web.languages import language

_MAX_LENGTH = 3000
_MAX_NESTING = 5


@cache
def sentences() -> dict[str, str]:
    return tomllib.loads((files("racecrawl.web.desk") / "reasons.toml").read_text("utf-8"))


@cache
def _patterns() -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile("(.+?)".join(map(re.escape, key.split("{}")))), words) for key, words in sentences().items()]


def in_chinese(text: str, nesting: int = 0) -> str:
    """What matches no pattern, such as a URL or a library's own message, stays as it is."""
    if len(text) <= _MAX_LENGTH and nesting < _MAX_NESTING:
        for pattern, words in _patterns():
            if match := pattern.fullmatch(text.removesuffix(".")):
                return words.format(*(in_chinese(part, nesting + 1) for part in match.groups()))
    return text


def reason(text: object) -> str:
    lines = str(text or "").splitlines()
    if language() == "zh":
        return "\n".join(map(in_chinese, lines))
    return "\n".join(re.sub(r"^(?:it|its|the|no|not|only)\b", lambda word: word[0].title(), line) for line in lines)
