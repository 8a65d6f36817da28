"""What a notice's text says: kind, deadline, organisers and category."""

from dataclasses import dataclass
from datetime import date

from racecrawl.extract.facts.category import score_categories
from racecrawl.extract.facts.deadline import DeadlineReading, read_deadline
from racecrawl.extract.facts.kind import KindReading, read_kind
from racecrawl.extract.facts.organizers import read_organizers
from racecrawl.extract.lexicon import Lexicon, fold


@dataclass
class Facts:
    kind: KindReading
    deadline: DeadlineReading
    organizers: list[str]
    categories: dict[str, float]


def read_facts(title: str | None, body: str, published: date | None, lexicon: Lexicon) -> Facts:
    text = f"{' '.join((title or '').split())}\n{body}"
    folded = fold(text)
    folded_title, _, folded_body = folded.partition("\n")
    deadline = read_deadline(text, folded, published, lexicon)
    return Facts(
        read_kind(folded_title, folded_body, deadline.winner is not None, lexicon),
        deadline,
        read_organizers(text, folded, lexicon),
        score_categories(folded_title, folded_body, lexicon),
    )
