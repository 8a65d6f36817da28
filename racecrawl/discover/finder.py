"""The search for a site's boards: which page to ask for next, and which of those read are boards."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from racecrawl.discover.columns import Outline, worth_of
from racecrawl.discover.links import counts_as_list
from racecrawl.discover.survey import Row, Survey
from racecrawl.extract.facts.kind import looks_like_contest, read_kind
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.items import Rules, to_record
from racecrawl.scope.domains import domain_of
from racecrawl.scope.urls import host_of, identity, origin_of, split

_HOME = re.compile(r"/(?:(?:index|default|main|home)\.\w+)?", re.IGNORECASE)
_BARE_NAME = re.compile(
    r"(?:[赛賽杯]|contest|competition|challenge)[\W\d]*$|(?:\.\.\.|…)$", re.IGNORECASE
)  # or one cut short
_AT_ONCE = 100.0
_MAX_DEPTH = 6
_SPLASH_LINKS = 5
_EXAMPLES = 3


@dataclass
class Lead:
    url: str
    name: str = ""
    worth: float = _AT_ONCE
    depth: int = 0
    shown_at: str | None = None  # the page whose frame it is
    is_more: bool = False


@dataclass
class Found:
    url: str
    name: str
    rows: list[Row]
    contests: list[Row]
    has_next: bool
    is_front: bool
    aliases: list[str] = field(default_factory=list)

    @property
    def rank(self) -> tuple[int, float, bool, int]:
        return len(self.contests), worth_of(self.name, self.url), self.has_next, len(self.rows)

    def is_same(self, other: "Found") -> bool:
        """By title, since each address of a board may give its rows addresses of its own."""
        ours, theirs = ({(row.title or row.url, row.date) for row in each.rows} for each in (self, other))
        return len(ours & theirs) >= 0.8 * len(ours | theirs)


def is_front_page(url: str, found: Survey, outline: Outline) -> bool:
    """One that shows the first rows of several boards."""
    _, _, _, path, query = split(url)
    more = {each.url for each in outline.columns if each.is_more} - {row.url for row in found.rows}
    is_root = bool(_HOME.fullmatch(path)) and not query
    return not (found.next_pages or found.has_more or found.is_declared) and (is_root or len(more) > 1)


class Search:
    """Best first, since a university has far more pages than may be asked for."""

    def __init__(self, url: str, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._leads: dict[str, Lead] = {}
        self._asked = {identity(url)}
        self._hosts = {host_of(url)}
        self._spent: Counter[str] = Counter()
        self._sites: dict[str, str] = {}  # the title of each host's first page
        self._found: list[Found] = []

    def next_lead(self) -> Lead | None:
        if not self._leads:
            return None
        key = max(self._leads, key=lambda key: self._promise(self._leads[key]))
        self._asked.add(key)
        self._spent[host_of(self._leads[key].url)] += 1
        return self._leads.pop(key)

    def _promise(self, lead: Lead) -> float:
        """No other host of the domain may take all the requests."""
        host = host_of(lead.url)
        return lead.worth - 0.5 * lead.depth - (0 if host in self._hosts else 0.5 + 0.3 * self._spent[host])

    def read(self, lead: Lead, url: str, found: Survey, outline: Outline) -> None:
        """`url` is where the lead ended, after redirects."""
        self._asked.add(identity(url))
        self._leads.pop(identity(url), None)
        if lead.depth == 0:
            self._hosts.add(host_of(url))
            self._offer(Lead(origin_of(url) + "/", worth=3, depth=1))
        elif not self._is_within(url):
            return
        if outline.title:
            self._sites.setdefault(host_of(url), outline.title)
        for target in found.frames or filter(None, [found.redirect]):
            shown_at = (lead.shown_at or url) if found.frames and lead.depth else None
            self._offer(Lead(target, lead.name, _AT_ONCE, lead.depth, shown_at), anywhere=lead.depth == 0)
        is_front = is_front_page(url, found, outline)
        if found.rows and counts_as_list(found, "seed", Rules()) and not (found.is_later_page and lead.depth):
            # A 更多 link may stand under the heading of a whole section.
            is_titled = is_front or not lead.name or (lead.is_more and worth_of(outline.heading) > 0)
            name = (outline.heading or url) if is_titled else lead.name
            contests = [row for row in found.rows if self._is_contest(row.title or "")]
            has_next = bool(found.next_pages or found.has_more)
            self._keep(Found(lead.shown_at or url, name, found.rows, contests, has_next, is_front))
        if lead.depth >= _MAX_DEPTH:
            return
        is_splash = len(outline.columns) <= _SPLASH_LINKS and not found.rows
        for column in outline.columns:
            worth = worth_of(column.name, column.url) + 1.5 * column.is_more + 2 * is_splash
            # The columns under 学科竞赛 may be called only 国家级 and 省级.
            inherited = lead.worth / 2 if lead.worth < _AT_ONCE and identity(column.url) not in self._leads else 0
            self._offer(
                Lead(
                    column.url,
                    column.name,
                    max(worth, inherited) if worth >= 0 else worth,
                    lead.depth + 1,
                    is_more=column.is_more,
                )
            )

    def _is_contest(self, title: str) -> bool:
        """A call for entries, and not the news of who won."""
        if not looks_like_contest(title, self._lexicon):
            return False
        kind = read_kind(fold(title), "", False, self._lexicon).kind
        return kind == "contest" or (kind == "other" and bool(_BARE_NAME.search(title)))

    def _is_within(self, url: str) -> bool:
        return domain_of(host_of(url)) in map(domain_of, self._hosts)

    def _offer(self, lead: Lead, anywhere: bool = False) -> None:
        key = identity(lead.url)
        if key in self._asked or lead.worth < -1 or not (anywhere or self._is_within(lead.url)):
            return
        known = self._leads.setdefault(key, lead)
        if lead.worth > known.worth:
            known.worth = lead.worth
        if lead.name and (not known.name or (known.is_more and not lead.is_more)):
            known.name, known.is_more = lead.name, lead.is_more

    def _keep(self, board: Found) -> None:
        twin = next((each for each in self._found if each.is_front == board.is_front and each.is_same(board)), None)
        if not twin:
            self._found.append(board)
        elif board.url != twin.url:
            # A menu's heading shows its first column, for as long as that is the first.
            if split(board.url)[3].count("/") > split(twin.url)[3].count("/"):
                twin.url, twin.name, board.url = board.url, board.name, twin.url
            twin.aliases.append(board.url)

    @property
    def has_leads(self) -> bool:
        return bool(self._leads)

    def boards(self) -> list[dict[str, Any]]:
        """Best first. A front page stands in for the boards of a host on which none was found."""
        hosts = {host_of(each.url) for each in self._found if not each.is_front}
        kept = [each for each in self._found if not each.is_front or host_of(each.url) not in hosts]
        return [self._record(each) for each in sorted(kept, key=lambda each: each.rank, reverse=True)]

    def _record(self, board: Found) -> dict[str, Any]:
        return {
            "url": board.url,
            "name": board.name[:80],
            "site": self._sites.get(host_of(board.url)),
            "rows": len(board.rows),
            "contests": len(board.contests),
            "latest": to_record(max((row.date for row in board.rows if row.date), default=None)),
            "has_next_page": board.has_next,
            "examples": [row.title for row in (board.contests or board.rows)[:_EXAMPLES] if row.title],
            "aliases": board.aliases,
        }
