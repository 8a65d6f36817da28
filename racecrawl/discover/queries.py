"""Page numbers in a URL's query."""

import re

_NAME = r"(?:cur(?:r|rent)?_?)?page(?:_?(?:no|num|number|index))?|current|pn"
_PAGE = re.compile(rf"[?&]({_NAME})=\d", re.I)
_FIELD = re.compile(rf"(?:\w+\.)?(?:{_NAME})", re.I)


def is_page_name(field: str) -> bool:
    return bool(_FIELD.fullmatch(field))


def page_parameter(url: str) -> str | None:
    return match[1] if (match := _PAGE.search(url)) else None


def number_in(url: str, name: str) -> int | None:
    return int(match[1]) if (match := re.search(rf"[?&]{re.escape(name)}=(\d{{1,9}})(?:&|$)", url)) else None


def with_parameters(url: str, values: dict[str, object]) -> str:
    """The other parameters keep their order and their escapes, which may be in any encoding."""
    url, mark, fragment = url.partition("#")
    page, _, query = url.partition("?")
    pairs = [(each.partition("=")[0], each) for each in query.split("&") if each]
    kept = [f"{name}={values[name]}" if name in values else pair for name, pair in pairs]
    added = [f"{name}={value}" for name, value in values.items() if name not in dict(pairs)]
    return f"{page}?{'&'.join(kept + added)}{mark}{fragment}"
