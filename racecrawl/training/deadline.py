"""What the deadline's model learns from: for each day up to the deadline, whether it closes entry."""

import tomllib
from collections.abc import Iterator
from datetime import date
from importlib.resources import files

from racecrawl.extract.facts.candidates import Candidate, find_candidates, replaced_by
from racecrawl.extract.facts.roles import ENTRY_ROLES
from racecrawl.extract.lexicon import Lexicon
from racecrawl.training.examples import Example
from racecrawl.training.fitting import MADE_UP, Choice, Option

_MADE_UP_WEIGHT = 2
# A label says nothing of the days after the deadline, but those that are not about entering seldom close it.
_LATER_WEIGHT = 0.3
# So it is in reports and other notices, whose labels give no deadline at all.
_UNLABELLED_WEIGHT = 0.3


def deadline_choices(example: Example, lexicon: Lexicon) -> Iterator[Choice]:
    days = _days(example, lexicon)
    if "deadline" not in example.label:
        yield from (_choice(each, False, _UNLABELLED_WEIGHT) for each in days.values() if not _is_entering(each))
        return
    answers = example.label["deadline"] or [""]
    right = [day for day in days if day in answers]
    if not right and "" not in answers:  # the grammar missed it, so the other dates' standing is misleading
        return
    weight = _MADE_UP_WEIGHT if example.institution == MADE_UP else 1
    for day, mentions in days.items():
        if not right or day < right[0]:
            yield _choice(mentions, False, weight)
        elif day not in right and not _is_entering(mentions):
            yield _choice(mentions, False, weight * _LATER_WEIGHT)
    if right and "" not in answers:
        yield _choice([each for day in right for each in days[day]], True, weight)


def made_up_sentences() -> tuple[dict[str, str], date]:
    """Each with its deadline, and the day of their notices."""
    data = tomllib.loads((files("racecrawl.training") / "deadline_sentences.toml").read_text(encoding="utf-8"))
    return data["sentences"], data["published"]


def made_up_choices(lexicon: Lexicon) -> Iterator[Choice]:
    sentences, published = made_up_sentences()
    for body, answer in sentences.items():
        yield from deadline_choices(Example({"deadline": [answer[:10]]}, MADE_UP, "通知", body, published), lexicon)


def _days(example: Example, lexicon: Lexicon) -> dict[str, list[Candidate]]:
    candidates = find_candidates(example.text, example.folded, example.published, lexicon)
    contenders = [each for each in candidates if not each.verdict]
    for each in replaced_by([each for each in contenders if each.extends], contenders):
        each.discard("replaced")
    days: dict[str, list[Candidate]] = {}
    for each in sorted(contenders, key=lambda each: each.milestone.date):
        if not each.verdict:
            days.setdefault(str(each.milestone.date), []).append(each)
    return days


def _is_entering(mentions: list[Candidate]) -> bool:
    return any(each.milestone.role in ENTRY_ROLES for each in mentions)


def _choice(mentions: list[Candidate], closes: bool, weight: float) -> Choice:
    """Between the mentions of a day and none of them."""
    options = [Option({}), *(Option(each.features) for each in mentions)]
    return Choice(options, range(1, len(options)) if closes else [0], weight)
