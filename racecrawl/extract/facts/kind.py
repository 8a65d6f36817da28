"""Is it a call for entries, a result, or something else?"""

from dataclasses import dataclass
from functools import cache
from itertools import islice

from racecrawl.extract.lexicon import Lexicon, compile_words, fold
from racecrawl.extract.search import WordSearch

_BODY_READ = 3000
_LEAD = 250
# A shorter body is a poster's caption or a link: that it lacks a word says nothing.
_TELLING_LENGTH = 200


@dataclass
class KindReading:
    kind: str
    scores: dict[str, float]
    cues: dict[str, list[str]]

    @property
    def reason(self) -> str:
        return "; ".join(self.cues[self.kind]) or "nothing says that it is about a contest"


@cache
def _patterns(lexicon: Lexicon) -> dict[str, WordSearch]:
    patterns = {}
    for name, cue in lexicon.section("kind")["cues"].items():
        later = compile_words(cue.get("unless_before", ())).pattern
        patterns[name] = WordSearch(cue["words"], f"(?!.{{0,24}}{later})" if cue.get("unless_before") else "")
    return patterns


def looks_like_contest(title: str, lexicon: Lexicon) -> bool:
    return bool(_patterns(lexicon)["contest_in_title"].search(fold(title)))


def read_kind(title: str, body: str, has_deadline: bool, lexicon: Lexicon) -> KindReading:
    """Takes folded text. A tie goes to the contest, since missing one costs the most."""
    words = lexicon.section("kind")
    scores = {"contest": 0.0, "result": 0.0, "other": float(words["doubt"])}
    cues: dict[str, list[str]] = {kind: [] for kind in scores}
    title, body = title.strip()[:_LEAD], body[: 2 * _BODY_READ]
    if len(body.encode(errors="replace")) > 1.5 * len(body):  # Chinese says as much in half the length
        body = body[:_BODY_READ]
    # Without a headline, the first line or two usually name the thing.
    places = {"title": title or body[:60], "lead": body[:_LEAD], "body": body}
    applied: list[str] = []
    for name, pattern in _patterns(lexicon).items():
        cue = words["cues"][name]
        if cue.get("only_after") and cue["only_after"] not in applied:
            continue
        needed = cue.get("at_least") or 1
        hits = list(islice(pattern.finditer(places[cue["where"]]), needed))
        if cue.get("when_absent"):
            applies = not hits and not has_deadline and len(body) >= _TELLING_LENGTH
        else:
            applies = len(hits) == needed
        if applies:
            applied.append(name)
            for kind in scores.keys() & cue["kinds"]:
                scores[kind] += cue["score"]
                cues[kind].append(name.replace("_", " ") + (f" “{hits[0][0][:20]}”" if hits else ""))
    if has_deadline:
        scores["contest"] += words["has_deadline"]
        cues["contest"].append("has a deadline")
    if not any(words["cues"][name].get("names_contest") for name in applied):
        # Exams have entrants too, and lectures also end in success.
        scores["contest"] -= words["doubt"] / 2
        scores["result"] -= words["doubt"] * 2
    scores = {kind: round(score, 2) for kind, score in scores.items()}
    return KindReading(max(scores, key=scores.__getitem__), scores, cues)
