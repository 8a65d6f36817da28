"""Is it a call for entries, a result, or something else?"""

import re
from dataclasses import dataclass
from functools import cache
from itertools import islice

from racecrawl.extract.lexicon import Lexicon, compile_words, fold

_BODY_READ = 3000


@dataclass
class KindReading:
    kind: str
    scores: dict[str, float]
    cues: dict[str, list[str]]

    @property
    def reason(self) -> str:
        return "; ".join(self.cues[self.kind]) or "nothing says that it is about a contest"


@cache
def _patterns(lexicon: Lexicon) -> dict[str, re.Pattern[str]]:
    return {name: compile_words(cue["words"]) for name, cue in lexicon.section("kind")["cues"].items()}


def looks_like_contest(title: str, lexicon: Lexicon) -> bool:
    return bool(_patterns(lexicon)["contest_in_title"].search(fold(title)))


def read_kind(title: str, body: str, has_deadline: bool, lexicon: Lexicon) -> KindReading:
    """Takes folded text. A tie goes to the contest, since missing one costs the most."""
    words = lexicon.section("kind")
    scores = {"contest": 0.0, "result": 0.0, "other": float(words["doubt"])}
    cues: dict[str, list[str]] = {kind: [] for kind in scores}
    # Without a headline, the first line or two usually name the thing.
    places = {"title": title.strip() or body[:60], "body": body[:_BODY_READ]}
    for name, pattern in _patterns(lexicon).items():
        cue = words["cues"][name]
        needed = cue.get("at_least") or 1
        hits = list(islice(pattern.finditer(places.get(cue["where"], places["body"])), needed))
        if len(hits) == needed:
            for kind in scores.keys() & cue["kinds"]:
                scores[kind] += cue["score"]
                cues[kind].append(f"{name.replace('_', ' ')} “{hits[0][0][:20]}”")
    if has_deadline:
        scores["contest"] += words["has_deadline"]
        cues["contest"].append("has a deadline")
    if not any(cue.startswith("contest in") for cue in cues["contest"]):  # exams and courses have entrants too
        scores["contest"] -= words["doubt"] / 2
        scores["result"] -= words["doubt"] / 2
    return KindReading(max(scores, key=scores.__getitem__), scores, cues)
