"""Every date of a notice as a candidate for its deadline: what it is for, and what the model is to weigh."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from datetime import date
from itertools import islice

from racecrawl.extract.dates.grammar import Mention, find_mentions, is_struck
from racecrawl.extract.dates.resolve import Dated, resolve_dates, signature_date
from racecrawl.extract.facts.context import Context, context_of
from racecrawl.extract.facts.cues import Cue, cues_for, fire
from racecrawl.extract.facts.date_features import (
    Standing,
    distance_feature,
    own_features,
    purpose_of,
    standing_features,
    word_features,
)
from racecrawl.extract.facts.layout import Span, find_labels
from racecrawl.extract.facts.roles import ENTRY_ROLES, find_role, names_a_role
from racecrawl.extract.lexicon import Lexicon
from racecrawl.items import Milestone

MAX_DATES = 400
_MAX_SCANNED = 10_000
_FARTHEST_DAYS = 730
_SLIP_DAYS = 120


@dataclass
class Candidate:
    milestone: Milestone
    score: float = 0  # points for closing entry, whether or not an earlier date does too
    cues: list[str] = field(default_factory=list)
    extends: bool = False
    is_in_title: bool = False
    is_scheduled: bool = True
    verdict: str = ""
    _: KW_ONLY
    probability: float = 0  # that its day is the deadline
    is_year_guessed: bool = False
    zone: str | None = None  # read for the winner only
    features: dict[str, float] = field(default_factory=dict)
    span: Span = (0, 0)
    label: str = ""
    is_marked: bool = False  # as Standing's
    advances: bool = False  # it `extends` to an earlier day
    is_former: bool = False  # the notice says that it was the date before a change
    names_role: bool = False  # a bare "deadline" does not

    def add(self, score: float, why: str) -> None:
        self.score += score
        self.cues.append(f"{why} {score:+g}")

    def discard(self, why: str) -> None:
        self.verdict, self.is_scheduled = why, False


def find_candidates(text: str, folded: str, published: date | None, lexicon: Lexicon) -> list[Candidate]:
    """Those that cannot be the deadline have a verdict, and the others have features."""
    title = folded.partition("\n")[0]
    mentions = list(islice(_worth_reading(folded, lexicon), MAX_DATES))
    if not mentions:
        return []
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
        milestone = Milestone("other", dated.day, text[slice(*context.quote)].strip(), dated.start)
        milestone.time = dated.mention.last.time
        candidate = Candidate(milestone, span=spans[index], label=context.label, is_year_guessed=dated.is_year_guessed)
        candidate.is_in_title = dated.mention.start < len(title)
        is_stamp = lexicon.words("deadline", "stamp", r"{}\W*$").search(context.clause_before[-24:])
        if is_stamp or (signature_date(dated.mention, folded) and (not written or dated.day <= written)):
            candidate.discard("the notice's own date")
        elif written and abs(dated.day - written).days > _FARTHEST_DAYS and not _is_titled(dated, written, title):
            candidate.discard("years away from the notice")
        else:
            _describe(candidate, dated, context, fire(cues, context), lexicon)
            if written and candidate.is_marked and _is_slip(dated, written, folded):
                _mend_year(candidate)
        candidates.append(candidate)
    _discard_struck(candidates, [is_struck(folded, end) for _, end in spans])
    standing = [each for each in candidates if not each.verdict]
    places = [Standing(each.milestone.date, purpose_of(_role_of(each)), each.is_marked) for each in standing]
    for candidate, features in zip(standing, standing_features(places), strict=True):
        candidate.features |= dict.fromkeys([*features, distance_feature(candidate.milestone.date, written)], 1)
    return candidates


def replaced_by(extensions: list[Candidate], candidates: list[Candidate]) -> list[Candidate]:
    """An extension replaces the earlier dates of its own role, and of any role if either names none."""
    return [
        each
        for each in candidates
        if any(
            each.milestone.date != new.milestone.date
            and (
                each.is_former
                or ((each.milestone.date > new.milestone.date) == new.advances and _share_role(each, new))
            )
            for new in extensions
        )
    ]


def _share_role(old: Candidate, new: Candidate) -> bool:
    is_open = not (old.names_role and new.names_role)
    return old.milestone.role in ENTRY_ROLES and (is_open or old.milestone.role == new.milestone.role)


def _role_of(candidate: Candidate) -> str:
    return candidate.milestone.role if candidate.is_scheduled else ""


def _is_titled(dated: Dated, written: date, title: str) -> bool:
    """A page that is reused for the next edition may keep its first date of publication."""
    return dated.day > written and str(dated.day.year) in title


def _worth_reading(folded: str, lexicon: Lexicon) -> Iterator[Mention]:
    """A long table of fixtures must not use up the limit, so later dates need a word about entering beside them."""
    entering = [lexicon.words("deadline", role) for role in ENTRY_ROLES]
    for count, mention in enumerate(islice(find_mentions(folded), _MAX_SCANNED)):
        nearby = max(mention.start - 30, 0), mention.end + 30
        if count < MAX_DATES // 2 or any(words.search(folded, *nearby) for words in entering):
            yield mention


def _is_slip(dated: Dated, written: date, folded: str) -> bool:
    """A notice that was copied from last year's may keep that year in one place, and have this year in another."""
    year = dated.day.year
    would_be_near = 0 <= (dated.day - written).days + 365 <= _SLIP_DAYS
    return would_be_near and str(year + 1) in folded and str(year) not in folded.partition("\n")[0]


def _mend_year(candidate: Candidate) -> None:
    def later(day: date) -> date:
        return date(day.year + 1, day.month, min(day.day, 28) if day.month == 2 else day.day)

    milestone = candidate.milestone
    milestone.date, milestone.start = later(milestone.date), milestone.start and later(milestone.start)
    candidate.is_year_guessed = True
    candidate.cues.append("last year's number, taken for a slip")


def _describe(
    candidate: Candidate, dated: Dated, context: Context, fired: list[tuple[Cue, str]], lexicon: Lexicon
) -> None:
    ends = {cue.where for cue, _ in fired if cue.ends}
    ends_period = bool(dated.mention.first) or "lead" in ends
    fired = [(cue, words) for cue, words in fired if not (cue.single and ends_period)]
    closes = any(cue.closes for cue, _ in fired)
    is_aside = any(cue.aside for cue, _ in fired)
    found = find_role(context, "next" in ends, lexicon)
    role = found.name
    if role:
        candidate.cues.append(f"{role} “{found.word}”")
    for cue, words in fired:
        candidate.cues.append(f"{cue.name} “{words}”")
        # "The contest closes on", or just "deadline", is about entering unless its own clause says otherwise.
        is_open = role in ("", "event") or (role == "other" and found.place != "clause")
        if cue.role and is_open and (cue.closes or ends_period):
            role = cue.role
    if role in ENTRY_ROLES and any(cue.opens for cue, _ in fired) and not ends:
        role = "opening"
    candidate.milestone.role = role or "other"
    candidate.is_scheduled = bool(role)
    candidate.extends = role in ENTRY_ROLES and any(cue.extends for cue, _ in fired) and not is_aside
    candidate.advances = any(cue.advances for cue, _ in fired)
    candidate.is_former = any(cue.former for cue, _ in fired)
    candidate.names_role = found.name in ENTRY_ROLES and found.place == "clause"
    candidate.is_marked = role in ENTRY_ROLES and (closes or ends_period or bool(ends)) and not is_aside
    if dated.mention.is_doubtful and not closes and found.place != "clause" and not candidate.is_marked:
        candidate.discard("may be no date")
        return
    if role not in ENTRY_ROLES and not (fired or dated.start):  # most dates, and not worth weighing
        candidate.verdict = "not about entering" if role else "nothing says what it is for"
        return
    names = [cue.name for cue, _ in fired] + ["aside"] * is_aside
    candidate.features = dict.fromkeys(own_features(dated, found, purpose_of(role), names), 1)
    candidate.features |= word_features(context, found)


def _discard_struck(candidates: list[Candidate], struck: list[bool]) -> None:
    """A struck-out date was replaced if a date of its role stands beside it. Otherwise it has only passed."""
    for index, candidate in enumerate(candidates):
        beside = (other for other in (index - 1, index + 1) if 0 <= other < len(candidates) and not struck[other])
        if struck[index] and any(candidates[other].milestone.role == candidate.milestone.role for other in beside):
            candidate.discard("struck out and replaced")
