"""Page numbers in a URL's query."""

import re

from racecrawl.scope.urls import with_parameters as with_parameters

_NAME = r"(?:cur(?:r|rent)?_?)?page(?:_?(?:no|num|number|index))?|current|pn"
_PAGE = re.compile(rf"[?&]({_NAME})=\d", re.I)
_FIELD = re.compile(rf"(?:\w+\.)?(?:{_NAME})", re.I)


def is_page_name(field: str) -> bool:
    return bool(_FIELD.fullmatch(field))


def page_parameter(url: str) -> str | None:
    return match[1] if (match := _PAGE.search(url)) else None


def number_in(url: str, name: str) -> int | None:
    return int(match[1]) if (match := re.search(rf"[?&]{re.escape(name)}=(\d{{1,9}})(?:&|$)", url)) else None
