"""Whether a page is a list or a notice, and which of its links to follow. NoticeSpider's methods can overrule it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from racecrawl.discover.parts import part_number
from racecrawl.discover.survey import Row, Survey
from racecrawl.items import Rules
from racecrawl.scope.filters import is_wechat
from racecrawl.scope.prefixes import Scope
from racecrawl.scope.rules import matches
from racecrawl.scope.urls import host_of, is_http


class Choice(NamedTuple):
    url: str
    role: str | None  # row, next or link; None for one that is left
    row: Row | None = None
    # The rows beside a link to another list page. The frontier turns the page only if some of these are new.
    listed: list[str] | None = None


class RoleOf(Protocol):
    def __call__(self, url: str, home: str, rules: Rules, *, is_row: bool, is_next: bool) -> str | None: ...


def counts_as_list(found: Survey, role: str, rules: Rules) -> bool:
    if rules.board_only and role == "row" and not rules.follow:  # another board, or an article's sidebar
        return False
    if found.is_list or role not in ("seed", "next"):
        return found.is_list
    return bool(rules.rows_css) or (len(found.rows) > (2 if role == "seed" else 0) and not found.is_article)


def counts_as_notice(url: str, role: str, found: Survey, rules: Rules) -> bool:
    if rules.notices:
        return matches(rules.notices, url)
    if role == "row":  # a poster beside a sidebar can look like a list, and must not be lost for it
        return rules.board_only or not (found.is_list and (found.next_pages or not found.links))
    if role == "next" or found.is_list or found.is_shell or rules.rows_css or (role == "seed" and found.is_bare):
        return False
    return not (rules.follow and matches(rules.follow, url))


def is_within_reach(url: str, home: str, scope: Scope) -> bool:
    return host_of(url) == host_of(home) or scope.covers(home, url)


def role_of(
    url: str, home: str, rules: Rules, scope: Scope, may_reach: Callable[[str, str], bool], is_row: bool, is_next: bool
) -> str | None:
    if not may_reach(url, home) and not (is_row and (rules.board_only or is_wechat(url))):
        return None
    if matches(rules.notices, url) if rules.notices else is_row:
        return "row"
    if rules.follow:
        is_wanted = matches(rules.follow, url)
    else:  # a source that names its rows wants no others
        is_wanted = is_next or (not (rules.rows_css or rules.board_only) and scope.covers(home, url))
    return ("next" if is_next else "link") if is_wanted else None


class LinkChooser:
    """Answers once for each link: most repeat on every page, and a request for each would cost more than all else."""

    def __init__(self, link_role: RoleOf) -> None:
        self._link_role = link_role
        self._followed: set[int] = set()
        self._left: set[int] = set()

    def choose(self, found: Survey, is_board: bool, home: str, rules: Rules, article: str | None) -> Iterator[Choice]:
        """`article` is the page's address if it is a notice, whose later pages the pipeline fetches."""
        rows = {row.url: row for row in found.rows} if is_board else {}
        listed = [*rows, *(url for url in found.links if rules.notices and matches(rules.notices, url))]
        next_pages = found.next_pages if is_board or rules.follow else []
        for url in dict.fromkeys([*rows, *next_pages, *found.links]):
            is_row, is_next, is_left = url in rows, url in next_pages, hash((home, url)) in self._left
            is_posted = is_next and found.next_form is not None  # often to the page's own address
            if (is_left and not is_row and not is_next) or (hash(url) in self._followed and not is_posted):
                continue
            near = url if found.is_declared and is_row else home
            role = self._link_role(url, near, rules, is_row=is_row, is_next=is_next) if is_http(url) else None
            if not role:
                if not is_left:
                    self._left.add(hash((home, url)))
                    yield Choice(url, None)
            elif article and part_number(found.first_part or article, url):
                continue
            elif role == "next" or (role == "link" and rules.follow):
                yield Choice(url, role, rows.get(url), listed)
            else:
                self._followed.add(hash(url))
                yield Choice(url, role, rows.get(url))
