import random
import re

import pytest

from racecrawl.extract.patterns import guarded, needs

EXPRESSIONS = [
    "比赛|(?:决|初)赛",
    r"^\W*a|赛b",
    r"^a",
    r"(?<!a)\d{1,2} ?b\b",
    r"a?(?:b|比)*赛",
    r"(?:a|)b",
    r"(?:a?b?)+赛",
    r"[^a]b",
    r"[a-c]赛|\sb",
    r"(?i:A)b",
    r"(a)\1",
    r"a*",
    r"(?=比)..|$",
    r"[-^\]]a",
    r"\^a|b",
]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_what_is_told_of_an_expression_holds_for_every_match(expression):
    chance, (needed, is_chinese) = random.Random(1), needs(expression)
    text = "\n".join("".join(chance.choices("ab比决赛1２ -^]", k=20)) for _ in range(200))
    matches = list(re.finditer(expression, text, re.M))
    assert matches
    assert [each.span() for each in re.finditer(guarded(expression), text, re.M)] == [each.span() for each in matches]
    assert all(needed in each[0] and (not is_chinese or each[0][0] in "比决赛") for each in matches)


def test_the_standard_parser_still_tells_us_something():
    assert guarded(r"^a|\d?b").startswith(r"(?:^|(?=[\db]))")
    assert needs("[一特]等奖 ?:") == ("等奖", True)
    assert needs(r"\d ?km") == ("km", False)
