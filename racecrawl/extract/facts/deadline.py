"""Gives every date a role and a score, and picks the first that a new entrant must meet."""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from itertools import islice

from racecrawl.extract.dates.grammar import find_mentions
from racecrawl.extract.dates.resolve import Dated, resolve_dates
from racecrawl.extract.facts.context import Context, context_of
from racecrawl.extract.lexicon import Lexicon, compile_words
from racecrawl.items import InputError, Milestone

MAX_DATES = 400
_MAX_MILESTONES = 20
_ENTRY_ROLES = ("registration", "submission")
_PLACES = {"lead": "{}$", "next": "^{}", "label": "{}", "sentence": "{}", "heading": "{}"}
# A date this much weaker than the best is no rival to it, even if earlier.
_RIVALRY = 4.6


@dataclass
class Candidate:
    milestone: Milestone
    score: float = 0
    cues: list[str] = field(default_factory=list)
    extends: bool = False
    verdict: str = ""

    def add(self, score: float, why: str) -> None:
        self.score += score
        self.cues.append(f"{why} {score:+g}")


@dataclass
class DeadlineReading:
    winner: Candidate | None
    candidates: list[Candidate]

    @property
    def schedule(self) -> list[Milestone]:
        telling = (
            each.milestone for each in self.candidates if each.cues and each.verdict not in ("struck out", "unclear")
        )
        distinct = {(each.date, each.role): each for each in reversed(list(telling))}
        return sorted(distinct.values(), key=lambda each: each.date)[:_MAX_MILESTONES]


@dataclass
class _Cue:
    name: str
    where: str
    score: float
    pattern: re.Pattern[str]
    role: str
    extends: bool
    single: bool
    needs_title: re.Pattern[str] | None


@cache
def _cues(lexicon: Lexicon) -> list[_Cue]:
    cues = []
    for name, cue in lexicon.section("deadline")["cues"].items():
        if cue["where"] not in _PLACES:
            raise InputError(f"deadline.toml: the cue {name!r} needs `where` to be one of {', '.join(_PLACES)}.")
        pattern = compile_words(cue["words"], _PLACES[cue["where"]])
        title = compile_words(cue["needs_title"]) if cue.get("needs_title") else None
        flags = cue.get("extends", False), cue.get("single", False)
        cues.append(_Cue(name, cue["where"], cue["score"], pattern, cue.get("role", ""), *flags, title))
    return cues


def read_deadline(text: str, folded: str, published: date | None, lexicon: Lexicon) -> DeadlineReading:
    """`text` is the title, a line break and the body; `folded` is its folded copy."""
    title = folded.partition("\n")[0]
    dates, written = resolve_dates(list(islice(find_mentions(folded), MAX_DATES)), folded, title, published)
    candidates = []
    for index, dated in enumerate(dates):
        previous_end = dates[index - 1].mention.end if index else 0
        next_start = dates[index + 1].mention.start if index + 1 < len(dates) else len(folded)
        context = context_of(folded, dated.mention.start, dated.mention.end, previous_end, next_start)
        candidate = _score(dated, context, title, written, lexicon)
        candidate.milestone.evidence = _evidence(text, context)
        candidates.append(candidate)
    return DeadlineReading(_choose(candidates, lexicon.section("deadline")["threshold"]), candidates)


def _evidence(text: str, context: Context) -> str:
    start = context.start
    if context.stands_alone and context.headings and start:  # bring its label along from the line above
        above = text.rfind("\n", max(start - 62, 0), start - 1)
        start = above + 1 if above >= 0 else start
    return text[start : context.end + 1].strip()


def _score(dated: Dated, context: Context, title: str, written: date | None, lexicon: Lexicon) -> Candidate:
    points = lexicon.section("deadline")["points"]
    candidate = Candidate(Milestone("other", dated.day, "", dated.start, dated.mention.last.time))
    label = f"{context.clause_before} {context.clause_after}"
    places = {
        "lead": context.before[-70:],
        "next": context.after,
        "label": f"{context.headings[0]} {label}" if context.stands_alone and context.headings else label,
        "sentence": f"{context.before} {context.clause_after}",
        "heading": " ".join(context.headings),
    }
    fired = [
        (cue, match)
        for cue in _cues(lexicon)
        if not (cue.single and dated.start)
        and (match := cue.pattern.search(places[cue.where]))
        and (not cue.needs_title or cue.needs_title.search(title))
    ]
    looks_ahead = any(cue.where == "next" and cue.score > 0 for cue, _ in fired)
    role, word, place = _find_role(context, looks_ahead, lexicon)
    if role in _ENTRY_ROLES:
        candidate.add(points[place], f"{role} “{word}”")
    elif role:
        candidate.cues.append(f"{role} “{word}”")
    closes = any(cue.where == "label" and cue.score >= lexicon.section("deadline")["threshold"] for cue, _ in fired)
    for cue, match in fired:
        candidate.add(cue.score, f"{cue.name} “{match[0].strip()}”")
        candidate.extends |= cue.extends
        if (cue.role and role not in _ENTRY_ROLES and candidate.milestone.start) or (
            cue.role and "至" in places["lead"][-2:]
        ):
            role = cue.role
    if closes and (role in ("", "event") or (role == "other" and place != "clause")):
        role = "submission"  # "the contest closes on", or just "deadline"
    if dated.start and role in _ENTRY_ROLES:
        candidate.add(points["range"], "end of a range")
    if dated.mention.is_doubtful:
        candidate.add(points["doubtful"], "may be no date")
    if written and dated.day < written - timedelta(days=1):
        candidate.add(points["past"], "already past")
    if dated.mention.start < len(title):
        candidate.add(points["in_title"], "in the title")
    candidate.milestone.role = role or "other"
    if context.is_struck:
        candidate.verdict = "struck out"
    elif (
        not role
        or (dated.mention.is_doubtful and place != "clause")
        or (written and abs(dated.day - written).days > 730)
    ):
        candidate.verdict = "unclear"
    return candidate


def _find_role(context: Context, looks_ahead: bool, lexicon: Lexicon) -> tuple[str, str, str]:
    """The role, its word, and where that stood. After "by DATE", the words that follow say what is due."""
    ahead = [(context.clause_after, "clause", False), (context.after, "sentence", False)]
    behind = [(context.clause_before, "clause", True), (context.before, "sentence", True)]
    order = [ahead[0], behind[0], ahead[1], behind[1]] if looks_ahead else [behind[0], ahead[0], behind[1]]
    order += [(heading, "clause" if context.stands_alone else "heading", True) for heading in context.headings]
    fallback = "", "", ""
    for text, place, backwards in order:
        found = [
            (match, role)
            for role in (*_ENTRY_ROLES, "other", "event")
            for match in lexicon.words("deadline", role).finditer(text)
        ]
        # "Contest" is said everywhere, so it gives way to any word that says more.
        telling = [each for each in found if each[1] != "event"]
        if backwards and telling and not text.isascii():
            last_event = max((match.start() for match, role in found if role == "event"), default=-1)
            telling = [each for each in telling if each[0].end() + 6 > last_event or looks_ahead]
        if text.isascii() and place == "clause":  # English puts the telling word anywhere: "early bird entries"
            telling = [each for each in telling if each[1] == "other" and len(text) < 60] or telling
        if found:
            match, role = (max if backwards else min)(telling or found, key=lambda each: each[0].end())
            if role != "event" or not looks_ahead:
                return role, match[0], place
            fallback = fallback if fallback[0] else (role, match[0], place)
    return fallback


def _choose(candidates: list[Candidate], threshold: float) -> Candidate | None:
    for each in candidates:
        if not each.verdict and each.milestone.role not in _ENTRY_ROLES:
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
    same_day = [each for each in (rivals if extensions else contenders) if each.milestone.date == day]
    winner = max(same_day, key=lambda each: (bool(each.milestone.time), each.score))
    for each in contenders:
        each.verdict = (
            "the same day" if each.milestone.date == day else "later" if each.milestone.date > day else "outweighed"
        )
    winner.verdict = "chosen: an extension" if extensions else "chosen: the first that an entrant must meet"
    return winner
