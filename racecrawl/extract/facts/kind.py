"""Is it a call for entries, a result, or something else? A learnt model weighs its cues, words and dates."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field
from datetime import date
from functools import lru_cache
from itertools import islice

from racecrawl.extract.facts.candidates import Candidate
from racecrawl.extract.facts.ngrams import is_chinese, opening, title_words, weighed, words_of
from racecrawl.extract.lexicon import Lexicon, compile_words, fold
from racecrawl.extract.model import Model, probabilities
from racecrawl.extract.search import WordSearch

KINDS = ("contest", "result", "other")
_BODY_READ = 3000
_WORDS_READ = 600
_LEAD = 250
# A shorter body is a poster's caption or a link: that it lacks a word says nothing.
_TELLING_LENGTH = 200
_BARE, _SHORT = 20, 300
_MOST_COUNTED = 12
# A feature with a greater value is freer to take a great weight, so cues count for more than single words.
_CUE, _LEANING, _TITLE, _BODY = 0.5, 0.3, 2.2, 3.5
# What kind.toml's numbers are when they change nothing.
_NEUTRAL = {"doubt": ("other", 3.5), "has_deadline": ("contest", 1)}
_REASONS = 5
_WORD = re.compile(r"^(title )?(\S+)$")


@dataclass
class Evidence:
    features: dict[str, float]
    quotes: dict[str, str]  # the first match of each cue that was met
    given: Counter[str]  # an operator's points for each kind


@dataclass
class KindReading:
    kind: str
    scores: dict[str, float]  # probabilities
    cues: dict[str, list[str]]  # those that speak for each kind
    _: KW_ONLY
    features: dict[str, float] = field(default_factory=dict, repr=False)
    model: Model = field(default_factory=Model, repr=False)

    @property
    def reason(self) -> str:
        if cues := self.cues[self.kind]:
            return "; ".join(cues[:_REASONS])
        if self.kind == "other" and not self.cues["contest"]:
            return "nothing says that it is about a contest"
        return "; ".join(islice((name for name, share in self.weightiest if share > 0), _REASONS))

    @property
    def weightiest(self) -> list[tuple[str, float]]:
        """What each cue and word adds to the kind's lead over the next likeliest, in log-odds."""
        shares: dict[str, float] = {}
        rival = max((kind for kind in KINDS if kind != self.kind), key=self.scores.__getitem__)
        for kind, sign in ((self.kind, 1), (rival, -1)):
            for name, share in self.model.contributions(self.features, kind):
                name = _WORD.sub(lambda word: f"{word[1] or 'body '}“{word[2]}”", name.partition(",")[0])
                shares[name] = shares.get(name, 0) + sign * share
        return sorted(shares.items(), key=lambda each: -abs(each[1]))


@lru_cache(maxsize=16)
def _patterns(lexicon: Lexicon) -> dict[str, WordSearch]:
    patterns = {}
    for name, cue in lexicon.section("kind")["cues"].items():
        later = compile_words(cue.get("unless_before", ())).pattern
        patterns[name] = WordSearch(cue["words"], f"(?!.{{0,24}}{later})" if cue.get("unless_before") else "")
    return patterns


def looks_like_contest(title: str, lexicon: Lexicon) -> bool:
    return bool(_patterns(lexicon)["contest_in_title"].search(fold(title)))


def date_signs(candidates: list[Candidate], published: date | None) -> tuple[bool, set[str]]:
    """Whether a date is marked as closing entry, and what the dates are. Neither depends on the deadline's weights."""
    signs = set()
    for each in candidates:
        if each.features:
            what = "closing" if each.is_marked else "event" if "event" in each.features else "other"
            when = "" if not published else " ahead" if each.milestone.date > published else " past"
            signs.add(f"{what} date{when}")
            if each.is_marked and each.names_role:
                signs.add("closing date of entry")
    return any(each.is_marked for each in candidates), signs


def read_kind(title: str, body: str, has_deadline: bool, lexicon: Lexicon, dates: Iterable[str] = ()) -> KindReading:
    """Takes folded text."""
    evidence = kind_evidence(title, body, has_deadline, lexicon, dates)
    model, cues = lexicon.model("kind"), lexicon.section("kind")["cues"]
    learnt = zip(KINDS, model.scores(evidence.features, KINDS), strict=True)
    scores = probabilities([score + evidence.given[kind] for kind, score in learnt])
    reasons: dict[str, list[str]] = {kind: [] for kind in KINDS}
    for name, quote in sorted(evidence.quotes.items(), key=lambda each: -abs(_points(cues[each[0]]) or 0)):
        for kind in cues[name]["kinds"]:
            reasons[kind].append(name.replace("_", " ") + (f" “{quote[:20]}”" if quote else ""))
    if has_deadline:
        reasons["contest"].insert(_REASONS - 1, "has a deadline")
    kind = KINDS[scores.index(max(scores))]
    return KindReading(kind, dict(zip(KINDS, scores, strict=True)), reasons, features=evidence.features, model=model)


def kind_evidence(title: str, body: str, has_deadline: bool, lexicon: Lexicon, dates: Iterable[str] = ()) -> Evidence:
    words = lexicon.section("kind")
    # Without a headline, the first line or two usually name the thing.
    title, body = title.strip()[:_LEAD] or body[:60], body[: _BODY_READ * (1 if is_chinese(body) else 2)]
    quotes, counts = _find_cues({"title": title, "lead": body[:_LEAD], "body": body}, has_deadline, lexicon)
    given: Counter[str] = Counter()
    for key, (kind, neutral) in _NEUTRAL.items():
        given[kind] += (words[key] - neutral) * (has_deadline or key == "doubt")
    signs = dict.fromkeys(["any notice", *dates, *["has a deadline"] * has_deadline], _CUE)
    if not any(words["cues"][name].get("names_contest") for name in quotes):
        signs["no contest is named"] = _CUE
    for name, count in counts.items():
        cue = words["cues"][name]
        if (points := _points(cue)) is not None:
            given.update(dict.fromkeys(cue["kinds"], points * (name in quotes)))
            continue
        if cue["where"] == "body":
            signs[f"count of {name}"] = _CUE * math.log1p(count)
        if name in quotes:
            signs[f"cue {name}"] = _CUE
            for leaning in (f"{cue['where']} cues for {kind}" for kind in cue["kinds"]):
                signs[leaning] = signs.get(leaning, 0) + _LEANING
    features = weighed(title_words(title), _TITLE, "title ") | weighed(words_of(opening(body, _WORDS_READ)), _BODY)
    # A cue tells more in one language than in another, and more where there is little else.
    for setting in ("", ", Chinese" if is_chinese(title + body[:_LEAD]) else ", English", *_sizes(body)):
        features.update({name + setting: value for name, value in signs.items()})
    return Evidence(features, quotes, given)


def _points(cue: dict[str, float]) -> float | None:
    """An operator's, which stand in place of the cue's learnt weights."""
    return None if math.isnan(points := cue.get("score", math.nan)) else points


def _sizes(body: str) -> list[str]:
    return [name for name, size in ((", short", _SHORT), (", title only", _BARE)) if opening(body, size) == body]


def _find_cues(places: dict[str, str], has_deadline: bool, lexicon: Lexicon) -> tuple[dict[str, str], dict[str, int]]:
    cues = lexicon.section("kind")["cues"]
    quotes: dict[str, str] = {}
    counts: dict[str, int] = {}
    for name, pattern in _patterns(lexicon).items():
        cue = cues[name]
        if not cue["words"] or (cue.get("only_after") and cue["only_after"] not in quotes):
            continue
        needed, found = cue.get("at_least") or 1, pattern.finditer(places[cue["where"]])
        if cue.get("when_absent"):
            if not has_deadline and len(places["body"]) >= _TELLING_LENGTH and not next(found, None):
                quotes[name], counts[name] = "", 1
        elif hits := list(islice(found, max(needed, _MOST_COUNTED))):
            counts[name] = len(hits)
            if len(hits) >= needed:
                quotes[name] = hits[0][0]
    return quotes, counts
