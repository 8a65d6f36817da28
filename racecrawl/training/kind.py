"""What the models of kind and category learn from."""

import tomllib
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files

from racecrawl.extract.facts.candidates import find_candidates
from racecrawl.extract.facts.category import category_evidence
from racecrawl.extract.facts.kind import KINDS, date_signs, kind_evidence
from racecrawl.extract.lexicon import Lexicon
from racecrawl.training.examples import Example
from racecrawl.training.fitting import MADE_UP, Choice, Option

# A poster, or a row whose page was not fetched, is known by its title alone.
_TITLE_WEIGHT = 0.3
_MADE_UP_WEIGHT = 2


def kind_choices(example: Example, lexicon: Lexicon) -> Iterator[Choice]:
    if example.label["kind"] not in KINDS:
        return
    kinds = KINDS[1:] if example.is_vague else [example.label["kind"]]
    acceptable = list(map(KINDS.index, kinds))
    for version, weight in _versions(example):
        title, _, body = version.folded.partition("\n")
        candidates = find_candidates(version.text, version.folded, version.published, lexicon)
        has_deadline, dates = date_signs(candidates, version.published)
        evidence = kind_evidence(title, body, has_deadline, lexicon, dates)
        yield Choice([Option(evidence.features, kind, evidence.given[kind]) for kind in KINDS], acceptable, weight)


def category_choices(example: Example, lexicon: Lexicon) -> Iterator[Choice]:
    for version, weight in _versions(example) if example.label.get("category") else ():
        title, _, body = version.folded.partition("\n")
        words, listed = category_evidence(title, body, lexicon)
        acceptable = [at for at, key in enumerate(listed) if key in example.label["category"]]
        yield Choice([Option(words, key, own=each) for key, each in listed.items()], acceptable, weight)


def made_up_kinds(lexicon: Lexicon) -> Iterator[Choice]:
    return (choice for example in _made_up() for choice in kind_choices(example, lexicon))


def made_up_categories(lexicon: Lexicon) -> Iterator[Choice]:
    return (choice for example in _made_up() for choice in category_choices(example, lexicon))


def _versions(example: Example) -> Iterator[tuple[Example, float]]:
    weight = _MADE_UP_WEIGHT if example.institution == MADE_UP else 1
    yield example, weight
    if example.title and example.body:
        yield replace(example, body=""), weight * _TITLE_WEIGHT


def _made_up() -> Iterator[Example]:
    data = tomllib.loads((files("racecrawl.training") / "kind_notices.toml").read_text(encoding="utf-8"))
    for key, notices in data.items():
        label = {"kind": key} if key in KINDS else {"kind": "contest", "category": [key.removeprefix("contest_")]}
        for notice in notices:
            title, _, body = notice.partition("\n")
            yield Example(label, MADE_UP, title, body, None)
