"""A small grammar of dates, ranges and times in Chinese and English, and their place in the calendar."""

from datetime import date

from racecrawl.extract.dates.grammar import find_mentions
from racecrawl.extract.lexicon import fold


def find_full_date(text: str) -> date | None:
    """The first date that states its year."""
    for mention in find_mentions(fold(text)):
        if day := (mention.first or mention.last).complete():
            return day
    return None
