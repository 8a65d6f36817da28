"""Pages of an application that differ only in their fragment, as in /#/detail/7.

A fragment is no part of a notice's identity, so such an address repeats its route in the query.
"""

import re
from urllib.parse import unquote

from racecrawl.extract.markup import base_url, parse
from racecrawl.scope.urls import resolve, route_of, with_route

_PARAMETER = re.compile(r"[?&]route=((?:/|%21)[^&#]*)(?:#.*)?$")


def as_shown(url: str) -> str:
    """As a browser's address bar has it."""
    return f"{url[: match.start()]}#{unquote(match[1])}" if (match := _PARAMETER.search(url)) else url


def link_routes(html: str, url: str) -> tuple[str, dict[str, str]]:
    """The page with each route in its link's query, where a survey keeps it, and those links' whole addresses."""
    if "#/" not in html and "#!" not in html:
        return html, {}
    tree, whole = parse(html), {}
    base = base_url(tree, url)
    for link in tree.css("a[href*='#']"):
        href = link.attributes["href"] or ""
        if (route := route_of(href)) and (page := resolve(base, href)):
            target = with_route(page.partition("#")[0], route)
            link.attrs["href"] = short = target.partition("#")[0]
            whole[short] = target
    return (tree.html or html, whole) if whole else (html, {})
