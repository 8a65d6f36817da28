"""TRS WCM draws its pager with a script, whose arguments give the next page."""

import re

from racecrawl.discover.pagers import Pager
from racecrawl.discover.scripts import ARGUMENTS, Scripts, evaluate_all
from racecrawl.scope.urls import resolve, split

_MARKERS = ("createPageHTML", "pageControl", "countPage")
_CALL = re.compile(rf"(?<!function )(createPageHTML|pageControl)\s*+{ARGUMENTS}")
_ARGUMENTS = re.compile(r"(?:([^\n]*[^\d\n][^\n]*)\n)??(\d{1,6})\n(\d{1,6})\n([\w-]+)\n\.?(\w+)(?:\n|$)")
_FILE = re.compile(r"/([\w-]+?)(?:_\d+)?\.(s?html?)$")
_WRITTEN_SUFFIX = re.compile(r"""["'.](s?html?)\\?["']""")


def read_pager(html: str, url: str, scripts: Scripts, pager: Pager, counts_from: int | None) -> None:
    """`counts_from` is the first page's number, where an earlier page showed it."""
    if pager.next or not any(marker in html for marker in _MARKERS):
        return
    if not (found := _from_call(scripts, counts_from) or _from_variables(scripts, url)):
        return
    total, current, name, suffix, first = found
    if current <= 1 and not split(url)[3].endswith(f"_1.{suffix}"):  # the first page has no number in its address
        first = current
    pager.counts_from, pager.is_later_page = first, current > first
    pager.number, pager.count = current - first + 1, total
    if current + 1 < total + first and (following := resolve(url, f"{name}_{current + 1}.{suffix}")):
        pager.next = following
        pager.links.add(following)


def _from_call(scripts: Scripts, counts_from: int | None) -> tuple[int, int, str, str, int] | None:
    for function, arguments in _CALL.findall(scripts.code):
        values = evaluate_all(arguments, scripts.variables)
        if match := _ARGUMENTS.match("\n".join((each or "")[:100] for each in values)):
            # The variant that takes an element's id counts from 1. Guessing 1 costs a 404 at worst, and 0 a page.
            usual = 1 if match[1] or function == "pageControl" else 0
            return int(match[2]), int(match[3]), match[4], match[5], usual if counts_from is None else counts_from
    return None


def _from_variables(scripts: Scripts, url: str) -> tuple[int, int, str, str, int] | None:
    """Older templates hold the function's body in the page."""
    total, current = (scripts.variables.get(name, "")[:6] for name in ("countPage", "currentPage"))
    if not (total.isdecimal() and current.isdecimal()):
        return None
    if file := _FILE.search(split(url)[3]):
        return int(total), int(current), file[1], file[2], 0
    suffix = _WRITTEN_SUFFIX.search(scripts.code, scripts.code.find("countPage"))
    return int(total), int(current), "index", suffix[1] if suffix else "html", 0
