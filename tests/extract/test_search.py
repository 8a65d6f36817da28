import random

import pytest

from racecrawl.extract.lexicon import compile_words, fold
from racecrawl.extract.search import WordSearch

WORDS = [
    "art",
    "Art prize",
    "c++",
    "3d",
    "e-mail",
    "比赛",
    "比赛规则",
    "ai设计",
    r"re:\b\d\d?k\b",
    "re:(?:参|决)赛",
    "re:赛+",
]
PIECES = [*"赛参决比 s,\né5k", "art", "prize", "c++", "3d", "e-mail", "规则", "ai", "设计", "比赛", " "]


@pytest.mark.parametrize("followed_by", ["", ",", "(?!.{0,5}赛)"])
@pytest.mark.parametrize("words", [WORDS, WORDS[:3], WORDS[-2:], []])
def test_a_search_finds_just_what_the_pattern_finds(words, followed_by):
    chance = random.Random(1)
    search, pattern = WordSearch(words, followed_by), compile_words(words, "{}" + followed_by)
    found = 0
    for length in range(0, 400, 4):
        text = "".join(chance.choices(PIECES, k=length))
        expected = [match.span() for match in pattern.finditer(text)]
        assert [match.span() for match in search.finditer(text)] == expected
        found += len(expected)
    assert bool(found) == bool(words)


def test_a_long_text_folds_as_its_characters_do():
    text = "".join(map(chr, range(0x10010)))
    assert fold(text) == "".join(fold(f"{each}é")[0] for each in text)
    assert fold(text[:128]) == fold(text)[:128]
