"""A round-up in words: plain text for a group chat, and HTML for an article or an e-mail."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from importlib.resources import files
from itertools import pairwise

from babel.dates import format_date
from jinja2 import Environment

from racecrawl.catalog.editing.fields import LEVEL_LABELS
from racecrawl.catalog.later.standing import moves_to
from racecrawl.exchange.delivery.plain import plain, plain_link
from racecrawl.exchange.export import contest_link
from racecrawl.exchange.roundup import Item, Roundup
from racecrawl.extract.dates.instants import instant, zone_label
from racecrawl.scope.addresses import is_this_machine
from racecrawl.scope.urls import host_of, is_http

MAX_MESSAGES = 10  # a chat robot may send 20 a minute

_WORDS = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))
_ARTICLE = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(
    (files(__package__) / "article.html").read_text("utf-8")
)
_LONGEST_NAME, _LONGEST_FACT, _LONGEST_LINK = 80, 100, 400
_PLACE = re.compile(r"(?:https?://|www\.|@ ?)[!-~]+|[0-9]{6,}")
_CLAUSE_END = re.compile(r"[。；，\n]|[.;,] ")


@dataclass
class Fact:
    label: str
    words: str
    is_link: bool = False


@dataclass
class Entry:
    group: str
    name: str
    marks: dict[str, str]
    facts: list[Fact]  # the deadline first


class RoundupText:
    def __init__(self, roundup: Roundup, name: str | None, site_url: str | None, lang: str) -> None:
        self._is_english, self._now, self._left_out = lang == "en", roundup.now, roundup.left_out
        self._words: dict[str, str] = {key: both[self._is_english] for key, both in _WORDS.items()}
        # Students could not open a page that only this machine has, so they are led to the notice.
        self._site_url = site_url.strip() if site_url and not is_this_machine(host_of(site_url.strip())) else None
        self.has_site = bool(self._site_url)
        title = self._words["title"].format(day=self._date(self._now.date(), "date"))
        self.title = self._words["named"].format(name=plain(name), title=title) if name else title
        self.entries = [
            self._entry(plain(label[self._is_english]) if label else self._words[f"no_{roundup.by}"], item)
            for label, items in roundup.groups
            for item in items
        ]
        counts = {mark: sum(mark in each.marks for each in self.entries) for mark in ("new", "closing")}
        self._summary = self._words["summary" if self.entries else "nothing"].format(count=len(self.entries), **counts)

    def text(self) -> str:
        return f"{self.title}\n{self._body(0, len(self.entries), is_last=True)}"

    def html(self) -> str:
        """With inline styles, and addresses written out: WeChat drops style sheets and links."""
        ending = self._ending(len(self.entries))
        return _ARTICLE.render(
            title=self.title, summary=self._summary, entries=self.entries, ending=ending, line=self._words["line"]
        )

    def messages(self, fits: Callable[[str, str], bool]) -> list[tuple[str, str]]:
        """Titles and bodies that fit, parted between contests."""
        longest = self._words["numbered"].format(title=self.title, number=MAX_MESSAGES, count=MAX_MESSAGES)
        ends, count = [0], len(self.entries)
        while ends[-1] < count and len(ends) <= MAX_MESSAGES:
            end = ends[-1] + 1
            while end < count and fits(longest, self._body(ends[-1], end + 1, is_last=True)):
                end += 1
            ends.append(end)
        bodies = [self._body(start, end, is_last=end == ends[-1]) for start, end in pairwise(ends)]
        if len(bodies) == 1:
            return [(self.title, bodies[0])]
        numbered = partial(self._words["numbered"].format, title=self.title, count=len(bodies))
        return [(numbered(number=number), body) for number, body in enumerate(bodies, 1)]

    def _body(self, start: int, end: int, *, is_last: bool) -> str:
        parts, group = [] if start else [self._summary], None
        for number, entry in enumerate(self.entries[start:end], start + 1):
            lines = [self._words["heading"].format(entry.group)] if group != (group := entry.group) else []
            name = self._words["marked"].format(name=entry.name, marks=" · ".join(entry.marks.values()))
            lines += [
                f"{number}. {name}",
                *(self._words["line"].format(each.label, each.words) for each in entry.facts),
            ]
            parts.append("\n".join(lines))
        return "\n\n".join(parts + ["\n".join(self._ending(end))] * (is_last and end > 0))

    def _ending(self, shown: int) -> list[str]:
        rest = len(self.entries) - shown + self._left_out
        lines = [self._words["more"].format(rest)] if rest else []
        lines += [self._words["line"].format(self._words["site"], plain_link(self._site_url))] if self._site_url else []
        return [*lines, self._words["caution"]]

    def _entry(self, group: str, item: Item) -> Entry:
        contest, words = item.contest, self._words
        marks = {mark: words[mark] for mark, holds in (("new", item.is_new), ("closing", item.is_closing)) if holds}
        facts = [self._deadline(item)]
        if contest.eligibility:
            facts.append(Fact(words["who"], plain(contest.eligibility, _LONGEST_FACT)))
        form, page = _link(item.registration_url), _link(contest_link(contest, self._site_url))
        if way_in := form or _gist(item.how_to_enter or ""):
            facts.append(Fact(words["register"], way_in, bool(form)))
        if page and page != form:
            facts.append(Fact(words["details" if way_in else "all_details"], page, True))
        elif contest.contact:
            facts.append(Fact(words["contact"], plain(contest.contact, _LONGEST_FACT)))
        return Entry(group, plain(contest.name or contest.title or words["untitled"], _LONGEST_NAME), marks, facts)

    def _deadline(self, item: Item) -> Fact:
        if not (due := item.due):
            return Fact(self._words["due"], self._words["see_notice"])
        said = self._moment(due.date, due.time)
        if due.zone:
            local = instant(due.date, due.time or "24:00", due.zone).astimezone(self._now.tzinfo)
            if (local.date(), f"{local:%H:%M}") != (due.date, min(due.time or "24:00", "23:59")):
                own = self._moment(local.date(), f"{local:%H:%M}")
                said = f"{said} {zone_label(due.zone, due.date, due.time)}"
                said = self._words["in_zone"].format(moment=said, local=own)
        if moves := moves_to(item.contest, due.date, due.level):
            said = self._words["moved"].format(due=said, old=self._moment(moves[0].old_deadline or due.date, None))
        level = LEVEL_LABELS.get(due.level or "")
        return Fact(self._words["due_of_level"].format(level[self._is_english]) if level else self._words["due"], said)

    def _moment(self, day: date, time: str | None) -> str:
        said = self._date(day, "day" if day.year == self._now.year else "day_with_year")
        return f"{said}{' ' * self._is_english}{time}" if time else said

    def _date(self, day: date, pattern: str) -> str:
        return format_date(day, self._words[pattern], "en" if self._is_english else "zh")


def _link(url: str | None) -> str | None:
    """One that is very long would not fit in a chat's message."""
    return link if url and is_http(url) and len(link := plain_link(url)) <= _LONGEST_LINK else None


def _gist(how_to_enter: str) -> str | None:
    """Of long directions, only the clauses around a web or mail address or a group's number."""
    if len(how_to_enter) <= _LONGEST_FACT:
        return plain(how_to_enter)
    if not (place := _PLACE.search(how_to_enter)):
        return None
    breaks = [0, *(each.end() for each in _CLAUSE_END.finditer(how_to_enter)), len(how_to_enter)]
    end = min(each for each in breaks if each >= place.end())
    starts = [each for each in breaks if each <= place.start()]
    start = next((each for each in starts if end - each < _LONGEST_FACT), starts[-1])
    clauses = how_to_enter[start:end].strip().rstrip("；，;,")
    return plain("…" * bool(start) + clauses + "…" * (end < len(how_to_enter)), _LONGEST_FACT + 2)
