"""The cues of words/deadline.toml: words near a date that make it more or less likely to be the deadline."""

import re
from dataclasses import KW_ONLY, dataclass
from functools import cache

from racecrawl.extract.facts.context import Context
from racecrawl.extract.lexicon import CUE_PLACES, Lexicon, compile_words

_LONGEST_LEAD = 48


@dataclass
class Cue:
    name: str
    where: str
    score: float  # nan where it is learnt
    pattern: re.Pattern[str]
    needs_title: re.Pattern[str] | None
    role: str
    closes: bool
    extends: bool
    single: bool
    _: KW_ONLY
    ends: bool = False
    opens: bool = False
    former: bool = False
    aside: bool = False
    advances: bool = False


@cache
def _cues(lexicon: Lexicon) -> list[Cue]:
    cues = []
    for name, cue in lexicon.section("deadline")["cues"].items():
        pattern = compile_words(cue["words"], CUE_PLACES[cue["where"]])
        title = compile_words(cue["needs_title"]) if cue.get("needs_title") else None
        flags = (cue.get(flag, False) for flag in ("closes", "extends", "single"))
        where, score = cue["where"], cue["score"]
        ends = cue.get("ends", score > 0 and where in ("lead", "next"))
        marks = {"ends": ends} | {mark: cue.get(mark, False) for mark in ("opens", "former", "aside", "advances")}
        cues.append(Cue(name, where, score, pattern, title, cue.get("role", ""), *flags, **marks))
    return cues


def cues_for(title: str, lexicon: Lexicon) -> list[Cue]:
    return [cue for cue in _cues(lexicon) if not cue.needs_title or cue.needs_title.search(title)]


def fire(cues: list[Cue], context: Context) -> list[tuple[Cue, str]]:
    """The cues that apply to a date, each with the words that set it off."""
    places = {
        "lead": (context.before if context.before.strip() else context.label)[-_LONGEST_LEAD:],
        "next": context.after if context.after.strip() or not context.is_latin else context.label,
        "label": f"{context.label} {context.clause_before} {context.clause_after}",
        "sentence": f"{context.label} {context.before} {context.clause_after}",
        "heading": " ".join(context.headings),
    }
    return [(cue, match[0].strip()) for cue in cues if (match := cue.pattern.search(places[cue.where]))]
