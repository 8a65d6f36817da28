"""Why something happened, as a code with its arguments. reasons.toml has the words for each code."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, Self


@cache
def _wordings() -> dict[str, dict[str, str]]:
    return tomllib.loads((files("racecrawl") / "reasons.toml").read_text("utf-8"))


class Reason(str):
    """As text it is the English, which is what logs, signals and records give."""

    code: str
    arguments: dict[str, Any]

    def __new__(cls, code: str, /, **arguments: Any) -> Self:
        reason = super().__new__(cls, _wordings()[code]["en"].format(**arguments))
        reason.code, reason.arguments = code, arguments
        return reason

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.code,), self.arguments
