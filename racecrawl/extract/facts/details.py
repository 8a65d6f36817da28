"""What a notice says beyond its dates: who may enter, level, fee, top prize, place, registration link."""

from dataclasses import dataclass

from racecrawl.extract.lexicon import Lexicon


@dataclass(frozen=True)
class Details:
    """Each value is None unless the notice states it."""

    eligibility: str | None = None
    level: str | None = None
    fee: str | None = None
    prize: str | None = None
    place: str | None = None
    registration_url: str | None = None


def read_details(
    title: str | None, text: str, links: list[tuple[str, str]], organizers: list[str], lexicon: Lexicon
) -> Details:
    return Details()
