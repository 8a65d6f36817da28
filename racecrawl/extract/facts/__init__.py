"""What a notice's text says: kind, deadline, organisers and category."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from racecrawl.extract.facts.category import score_categories
from racecrawl.extract.facts.deadline import DeadlineReading, read_deadline
from racecrawl.extract.facts.kind import KindReading, date_signs, read_kind
from racecrawl.extract.facts.organizers import read_organizers
from racecrawl.extract.lexicon import Lexicon, fold


@dataclass
class Facts:
    kind: KindReading
    deadline: DeadlineReading
    organizers: list[str]
    _score_categories: Callable[[], dict[str, float]]

    @cached_property
    def categories(self) -> dict[str, float]:
        """Scored only when asked for, since most notices are not about a contest."""
        return self._score_categories()


def read_facts(title: str | None, body: str, published: date | None, lexicon: Lexicon) -> Facts:
    text = f"{' '.join((title or '').split())}\n{body}"
    folded = fold(text)
    folded_title, _, folded_body = folded.partition("\n")
    deadline = read_deadline(text, folded, published, lexicon)
    has_deadline, dates = date_signs(deadline.candidates, published)
    return Facts(
        read_kind(folded_title, folded_body, has_deadline, lexicon, dates),
        deadline,
        read_organizers(text, folded, lexicon),
        lambda: score_categories(folded_title, folded_body, lexicon),
    )
