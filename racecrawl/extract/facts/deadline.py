"""Gives every date a role and a score, and picks the first that a new entrant must meet."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import islice

from racecrawl.extract.dates.grammar import Mention, find_mentions, is_struck
from racecrawl.extract.dates.resolve import Dated, resolve_dates, signature_date
from racecrawl.extract.facts.context import Context, context_of
from racecrawl.extract.facts.cues import Cue, cues_for, fire
from racecrawl.extract.facts.layout import find_labels
from racecrawl.extract.facts.roles import ENTRY_ROLES, find_role, names_a_role
from racecrawl.extract.lexicon import Lexicon
from racecrawl.items import Milestone

MAX_DATES = 400
_MAX_SCANNED = 10_000
_MAX_MILESTONES = 20
_FARTHEST_DAYS = 730
# A date this much weaker than the best is no rival to it, even if earlier.
_RIVALRY = 4.6


@dataclass
class Candidate:
    milestone: Milestone
    score: float = 0
    cues: list[str] = field(default_factory=list)
    extends: bool = False
    is_in_title: bool = False
    is_scheduled: bool = True
    verdict: str = ""

    def add(self, score: float, why: str) -> None:
        self.score += score
        self.cues.append(f"{why} {score:+g}")

    def discard(self, why: str) -> None:
        self.verdict, self.is_scheduled = why, False


@dataclass
class DeadlineReading:
    winner: Candidate | None
    candidates: list[Candidate]

    @property
    def schedule(self) -> list[Milestone]:
        """One milestone for each day and role. In a long schedule, those about entering are kept first."""
        ranked = sorted(self.candidates, key=lambda each: (each is not self.winner, -each.score))
        distinct: dict[tuple[date, str], Milestone] = {}
        for each in ranked:
            if each.is_scheduled:
                distinct.setdefault((each.milestone.date, each.milestone.role), each.milestone)
        return sorted(islice(distinct.values(), _MAX_MILESTONES), key=lambda each: each.date)


def read_deadline(text: str, folded: str, published: date | None, lexicon: Lexicon) -> DeadlineReading:
    """`text` is the title, a line break and the body; `folded` is its folded copy."""
    title = folded.partition("\n")[0]
    mentions = list(islice(_worth_reading(folded, lexicon), MAX_DATES))
    dates, written = resolve_dates(mentions, folded, title, published)
    cues = cues_for(title, lexicon)

    def is_telling(words: str) -> bool:
        return names_a_role(words, lexicon) or any(cue.closes and cue.pattern.search(words) for cue in cues)

    spans = [(each.mention.start, each.mention.end) for each in dates]
    labels = find_labels(folded, spans, is_telling)
    edges = [(0, 0), *spans, (len(folded), len(folded))]
    candidates = []
    for index, dated in enumerate(dates):
        context = context_of(folded, spans[index], (edges[index][1], edges[index + 2][0]), labels[index])
        candidate = _score(dated, context, cues, written, lexicon)
        candidate.milestone.evidence = text[slice(*context.quote)].strip()
        candidate.is_in_title = dated.mention.start < len(title)
        is_stamp = lexicon.words("deadline", "stamp", r"{}\W*$").search(context.clause_before[-24:])
        if is_stamp or (signature_date(dated.mention, folded) and (not written or dated.day <= written)):
            candidate.discard("the notice's own date")
        candidates.append(candidate)
    _discard_replaced(candidates, [is_struck(folded, end) for _, end in spans])
    return DeadlineReading(_choose(candidates, lexicon.section("deadline")["threshold"]), candidates)


def _worth_reading(folded: str, lexicon: Lexicon) -> Iterator[Mention]:
    """A long table of fixtures must not use up the limit, so later dates need a word about entering beside them."""
    entering = [lexicon.words("deadline", role) for role in ENTRY_ROLES]
    for count, mention in enumerate(islice(find_mentions(folded), _MAX_SCANNED)):
        nearby = max(mention.start - 30, 0), mention.end + 30
        if count < MAX_DATES // 2 or any(words.search(folded, *nearby) for words in entering):
            yield mention


def _score(dated: Dated, context: Context, cues: list[Cue], written: date | None, lexicon: Lexicon) -> Candidate:
    points = lexicon.section("deadline")["points"]
    candidate = Candidate(Milestone("other", dated.day, "", dated.start, dated.mention.last.time))
    fired = fire(cues, context)
    is_doubtful = dated.mention.is_doubtful and not any(cue.closes for cue, _ in fired)
    ends_period = bool(dated.mention.first) or any(cue.where == "lead" and cue.score > 0 for cue, _ in fired)
    role, word, place = find_role(context, any(cue.where == "next" and cue.score > 0 for cue, _ in fired), lexicon)
    if role in ENTRY_ROLES:
        candidate.add(points[place], f"{role} “{word}”")
    elif role:
        candidate.cues.append(f"{role} “{word}”")
    for cue, words in fired:
        if cue.single and ends_period:
            continue
        candidate.add(cue.score, f"{cue.name} “{words}”")
        candidate.extends |= cue.extends
        # "The contest closes on", or just "deadline", is about entering unless its own clause says otherwise.
        is_open = role in ("", "event") or (role == "other" and place != "clause")
        if cue.role and is_open and (cue.closes or ends_period):
            role = cue.role
    if dated.mention.first and role in ENTRY_ROLES:
        candidate.add(points["range"], "end of a range")
    elif is_doubtful:
        candidate.add(points["doubtful"], "may be no date")
    if written and (written - dated.day).days > 1:
        candidate.add(points["past"], "already past")
    candidate.milestone.role = role or "other"
    if not role:
        candidate.discard("nothing says what it is for")
    elif is_doubtful and place != "clause":
        candidate.discard("may be no date")
    elif written and abs(dated.day - written).days > _FARTHEST_DAYS:
        candidate.discard("years away from the notice")
    return candidate


def _discard_replaced(candidates: list[Candidate], struck: list[bool]) -> None:
    """A struck-out date was replaced if a date of its role stands beside it. Otherwise it has only passed."""
    for index, candidate in enumerate(candidates):
        beside = (other for other in (index - 1, index + 1) if 0 <= other < len(candidates) and not struck[other])
        if struck[index] and any(candidates[other].milestone.role == candidate.milestone.role for other in beside):
            candidate.discard("struck out and replaced")


def _choose(candidates: list[Candidate], threshold: float) -> Candidate | None:
    for each in candidates:
        if not each.verdict and each.milestone.role not in ENTRY_ROLES:
            each.verdict = "not about entering"
        elif not each.verdict and each.score < threshold:
            each.verdict = f"under {threshold:g} points"
    contenders = [each for each in candidates if not each.verdict]
    if not contenders:
        return None
    best = max(each.score for each in contenders)
    rivals = [each for each in contenders if each.score > best - _RIVALRY]
    extensions = [each for each in contenders if each.extends]
    if extensions:  # an extension replaces the dates of its own role
        latest = {each.milestone.role: each for each in sorted(extensions, key=lambda each: each.milestone.date)}
        rivals = list(latest.values())
    day = min(each.milestone.date for each in rivals)
    same_day = [each for each in contenders if each.milestone.date == day]
    winner = max(same_day, key=lambda each: (bool(each.milestone.time), not each.is_in_title, each.score))
    for each in contenders:
        if each.milestone.date >= day:
            each.verdict = "the same day as the deadline" if each.milestone.date == day else "later than the deadline"
        else:
            each.verdict = "replaced by an extension" if extensions else "earlier, but far weaker"
            each.is_scheduled = not extensions
    winner.verdict = "it extends an earlier deadline" if extensions else "it is the first that an entrant must meet"
    return winner
