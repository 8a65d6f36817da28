"""The call that gives a page of a list: its address and, for a POST, its body."""

import re
from datetime import date
from typing import NamedTuple

EMPTY_BODY = "empty"  # as a rule's value, where '' would clear the rule

_MONTH = re.compile(r"(?:\{|%7B)(month|yyyy|mm|m)(?:\}|%7D)", re.I)


class Call(NamedTuple):
    url: str
    body: str | None = None  # None is a GET


def first_call(url: str, post: str | None, month: date) -> Call:
    """From a source's address and its rule `post`, either of which may hold a month's placeholders."""
    values = {"month": f"{month:%Y-%m}", "yyyy": str(month.year), "mm": f"{month:%m}", "m": str(month.month)}

    def filled(text: str) -> str:
        return _MONTH.sub(lambda match: values[match[1].lower()], text)

    return Call(filled(url), None if not post else "" if post == EMPTY_BODY else filled(post))


def is_json(body: str) -> bool:
    return body.startswith(("{", "["))


def content_type(body: str) -> str:
    return "application/json" if is_json(body) else "application/x-www-form-urlencoded"
