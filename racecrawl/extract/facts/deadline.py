"""Picks the first date that a new entrant must meet, and says how likely that is to be right.

A learnt model gives each date a chance of closing entry. A day is the deadline if it closes entry and no earlier one
does, so the probabilities of the days and of "none" add up to 1.
"""

import math
from collections import defaultdict
from dataclasses import KW_ONLY, dataclass, field
from datetime import date
from functools import lru_cache
from itertools import islice

from racecrawl.extract.dates.zones import zone_of
from racecrawl.extract.facts.candidates import MAX_DATES, Candidate, find_candidates, replaced_by
from racecrawl.extract.facts.roles import ENTRY_ROLES
from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.model import Model, probabilities
from racecrawl.items import Milestone

__all__ = ["MAX_DATES", "Candidate", "DeadlineReading", "read_deadline"]

_MAX_MILESTONES = 20
# Weights are log-odds. People read and write points: 4.5 is an even chance, and one more is 88%.
_EVEN_POINTS = 4.5
_LOG_ODDS_A_POINT = 2
# With less chance than this of there being none, the likeliest day is given even where others share the chance.
_SURELY_SOME = 0.1
# The features that the keys of [points] stand for.
_POINTS = {place: f"entering by its {place}" for place in ("clause", "sentence", "heading")}
_POINTS |= {"range": "entering, a period", "doubtful": "may be no date", "past": "already past"}


@dataclass
class DeadlineReading:
    winner: Candidate | None
    candidates: list[Candidate]
    _: KW_ONLY
    none_probability: float = 1
    model: Model = field(default_factory=Model, repr=False)

    @property
    def rival(self) -> Candidate | None:
        """The likeliest date on another day than the winner's."""
        day = self.winner and self.winner.milestone.date
        others = (each for each in self.candidates if each.probability and each.milestone.date != day)
        return max(others, key=lambda each: (each.probability, each.score), default=None)

    @property
    def schedule(self) -> list[Milestone]:
        """One milestone for each day and role. In a long schedule, those about entering are kept first."""
        ranked = sorted(
            self.candidates,
            key=lambda each: (each is not self.winner, each.milestone.role not in ENTRY_ROLES, -each.score),
        )
        distinct: dict[tuple[date, str], Milestone] = {}
        for each in ranked:
            if each.is_scheduled:
                distinct.setdefault((each.milestone.date, each.milestone.role), each.milestone)
        return sorted(islice(distinct.values(), _MAX_MILESTONES), key=lambda each: each.date)

    def points_of(self, candidate: Candidate) -> dict[str, float]:
        """What each of its own features adds, the weightiest first. "cue closes, event" counts with "cue closes"."""
        points: defaultdict[str, float] = defaultdict(float)
        for name, share in self.model.contributions(candidate.features):
            points[name.partition(",")[0]] += share / _LOG_ODDS_A_POINT
        points.pop("any date", None)
        return dict(sorted(points.items(), key=lambda each: -abs(each[1])))


def read_deadline(text: str, folded: str, published: date | None, lexicon: Lexicon) -> DeadlineReading:
    """`text` is the title, a line break and the body; `folded` is its folded copy."""
    candidates = find_candidates(text, folded, published, lexicon)
    if all(each.verdict for each in candidates):
        return DeadlineReading(None, candidates)
    reading = _choose(candidates, _model(lexicon), lexicon.section("deadline")["threshold"])
    if winner := reading.winner:
        mentions = [winner, *(each for each in candidates if _is_same_moment(each, winner))]
        winner.zone = zone_of(folded, [(each.span, each.label) for each in mentions])
    return reading


def _choose(candidates: list[Candidate], model: Model, threshold: float) -> DeadlineReading:
    """Gives each candidate its score, probability and verdict."""
    contenders = [each for each in candidates if not each.verdict]
    for each in contenders:
        each.score = _EVEN_POINTS + model.score(each.features) / _LOG_ODDS_A_POINT
    for each in replaced_by([each for each in contenders if each.extends and each.score > threshold], contenders):
        each.discard("replaced by a new date")
    days: dict[date, list[Candidate]] = {}
    for each in sorted(contenders, key=lambda each: (each.milestone.date, -each.score)):
        if not each.verdict:
            days.setdefault(each.milestone.date, []).append(each)
    none = 1.0
    for mentions in days.values():
        stays_open = probabilities([0, *((each.score - threshold) * _LOG_ODDS_A_POINT for each in mentions)])[0]
        probability, none = none * (1 - stays_open), none * stays_open
        for each in mentions:
            each.probability = probability
    likeliest = max(days.values(), key=lambda mentions: mentions[0].probability, default=[])
    is_found = likeliest and (likeliest[0].probability >= 0.5 or none < _SURELY_SOME)
    winner = _crown(likeliest, threshold) if is_found else None
    for each in contenders:
        each.verdict = each.verdict or _verdict(each, winner, threshold)
    return DeadlineReading(winner, candidates, none_probability=none, model=model)


@lru_cache(maxsize=16)
def _model(lexicon: Lexicon) -> Model:
    """The learnt weights, apart from those for which an operator gives points."""
    words = lexicon.section("deadline")
    given = {_POINTS[name]: points for name, points in words["points"].items()}
    given |= {f"cue {name}": cue["score"] for name, cue in words["cues"].items()}
    given = {name: points * _LOG_ODDS_A_POINT for name, points in given.items() if not math.isnan(points)}
    learnt = lexicon.model("deadline").columns.get("", {})
    return Model({"": {name: each for name, each in learnt.items() if name.partition(",")[0] not in given} | given})


def _crown(mentions: list[Candidate], threshold: float) -> Candidate:
    """Of the mentions of one day, the one that says most."""
    strong = [each for each in mentions if each.score >= threshold] or mentions[:1]
    winner = max(strong, key=lambda each: (bool(each.milestone.time), not each.is_in_title, each.score))
    is_new = any(each.extends for each in strong)
    winner.verdict = "it replaces another deadline" if is_new else "it is the first that an entrant must meet"
    winner.is_year_guessed = all(each.is_year_guessed for each in mentions)
    winner.is_scheduled = True
    if winner.milestone.role not in (*ENTRY_ROLES, "event"):
        winner.milestone.role = "submission"
    return winner


def _verdict(candidate: Candidate, winner: Candidate | None, threshold: float) -> str:
    if winner and candidate.milestone.date == winner.milestone.date:
        return "the same day as the deadline"
    if candidate.milestone.role == "opening":
        return "entry opens then"
    if candidate.score < threshold:
        return f"under {threshold:g} points" if candidate.milestone.role in ENTRY_ROLES else "not about entering"
    return "later than the deadline" if winner and candidate.milestone.date > winner.milestone.date else "too unlikely"


def _is_same_moment(one: Candidate, other: Candidate) -> bool:
    return one is not other and (one.milestone.date, one.milestone.time) == (other.milestone.date, other.milestone.time)
