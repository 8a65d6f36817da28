"""The extractor's reasoning about one notice, as plain text for a terminal."""

import unicodedata

from racecrawl.extract.doubts import DOUBTS
from racecrawl.extract.facts import Facts
from racecrawl.extract.facts.deadline import Candidate, DeadlineReading
from racecrawl.items import Notice

_LABEL_WIDTH = 12
_CATEGORIES_SHOWN = 3
_FEATURES_SHOWN = 4
_SHARES_SHOWN = 8


def explain(notice: Notice, facts: Facts) -> str:
    scores = sorted(facts.categories.items(), key=lambda each: -each[1])[:_CATEGORIES_SHOWN]
    ranking = ", ".join(f"{name} {score:.0f}%" for name, score in scores)
    fields = {
        "Title": notice.title,
        "Published": notice.published,
        "Kind": f"{notice.kind}: {notice.kind_reason}" if notice.kind_reason else notice.kind,
        "Chances": ", ".join(f"{kind} {chance:.0%}" for kind, chance in facts.kind.scores.items()),
        "Weightiest": "; ".join(f"{name} {share:+.1f}" for name, share in facts.kind.weightiest[:_SHARES_SHOWN]),
        "Organisers": "; ".join(notice.organizers),
        "Category": f"{notice.category or 'none'} (scores: {ranking})" if ranking else notice.category,
        "Flags": ", ".join(notice.flags),
        "Deadline": _outcome(notice, facts.deadline),
        "Sure": "yes" if notice.is_sure else " ".join(["no.", *(DOUBTS.get(each, each) for each in notice.doubts)]),
    }
    lines = [f"{name:{_LABEL_WIDTH}}{value or 'none'}" for name, value in fields.items()]
    for candidate in facts.deadline.candidates:
        lines += ["", *_describe(candidate, facts.deadline)]
    return "\n".join(map(_printable, lines)) + "\n"


def _outcome(notice: Notice, reading: DeadlineReading) -> str:
    winner = reading.winner
    if notice.deadline and (not winner or winner.milestone.date != notice.deadline):
        return f"{notice.deadline}, which did not come from this text"
    if winner:
        moment = str(notice.deadline), winner.milestone.time, winner.zone
        return f"{' '.join(filter(None, moment))}, because {winner.verdict}"
    if not reading.candidates:
        return "none, because the text has no date whose year can be told"
    return "none, because every date was ruled out"


def _describe(candidate: Candidate, reading: DeadlineReading) -> list[str]:
    milestone, is_winner = candidate.milestone, candidate is reading.winner
    verdict = "chosen" if is_winner else candidate.verdict
    start = f"{milestone.start} to " if milestone.start else ""
    when = f"{start}{milestone.date} {milestone.time or ''}".rstrip()
    standing = f"{candidate.score:.1f} points, {candidate.probability:.0%}" if candidate.features else "0%"
    lines = [f"{'>' if is_winner else ' '} {when}  {milestone.role}  {standing}: {verdict}"]
    if candidate.cues:
        lines.append(f"    cues  {', '.join(candidate.cues)}")
    if points := list(reading.points_of(candidate).items())[:_FEATURES_SHOWN]:
        lines.append(f"    most  {'; '.join(f'{name} {value:+.1f}' for name, value in points)}")
    return [*lines, f"    text  {' / '.join(milestone.evidence.splitlines())}"]


def _printable(line: str) -> str:
    """A crawled page must not send control codes to the terminal."""
    return "".join(" " if unicodedata.category(each) in ("Cc", "Cf") else each for each in line)
