"""Why something happened, as a code with its arguments. reasons.toml has the words for each code."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, Self

CODE_KEY = "$reason"
_MAX_STORED_LENGTH = 4096


@cache
def wordings() -> dict[str, dict[str, str]]:
    return tomllib.loads((files("racecrawl") / "reasons.toml").read_text("utf-8"))


class Reason(str):
    """As text it is the English, which is what logs, signals and records give. An argument may be a Reason."""

    code: str
    arguments: dict[str, Any]

    def __new__(cls, code: str, /, **arguments: Any) -> Self:
        arguments = {name: each if isinstance(each, int | float) else str(each) for name, each in arguments.items()}
        reason = super().__new__(cls, wordings()[code]["en"].format(**arguments))
        reason.code, reason.arguments = code, arguments
        return reason

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.code,), self.arguments

    def __str__(self) -> Self:
        """So that `str(error)` keeps the code of an exception that was raised with a Reason."""
        return self


def in_words(text: Any, language: str) -> str:
    """In `en`, `zh` or `desk`. What has no code, such as a library's own message, stays as it is."""
    if language == "en" or not isinstance(text, Reason):
        return str(text)
    arguments = {name: in_words(each, language) for name, each in text.arguments.items()}
    words = wordings()[text.code]
    return words.get(language, words["en"]).format(**arguments)


def without_stop(sentence: str) -> str:
    if not isinstance(sentence, Reason):
        return sentence.rstrip(".")
    clause = str.__new__(Reason, sentence.rstrip("."))
    vars(clause).update(vars(sentence))
    return clause


def pack(value: Any) -> Any:
    """For JSON: each Reason in `value` as its code and arguments, and all text fit to store."""
    if isinstance(value, Reason):
        return {CODE_KEY: value.code, **pack(value.arguments)}
    if isinstance(value, str):
        return value[:_MAX_STORED_LENGTH].encode(errors="replace").decode()
    if isinstance(value, dict):
        return {name: pack(each) for name, each in value.items()}
    return list(map(pack, value)) if isinstance(value, list | tuple) else value


def unpack(value: Any) -> Any:
    if not isinstance(value, dict):
        return list(map(unpack, value)) if isinstance(value, list) else value
    found = {name: unpack(each) for name, each in value.items() if name != CODE_KEY}
    if not isinstance(code := value.get(CODE_KEY), str):
        return found
    # A node that shares the database may run a later version, with more codes.
    return Reason(code, **found) if code in wordings() else f"{code} {found}"
