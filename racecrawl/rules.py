"""Checks a site's rules where they are given, so that a typing mistake does not surface mid-crawl."""

import re

from racecrawl.items import InputError, Rules
from racecrawl.markup import check_selector


def check_rules(rules: Rules) -> Rules:
    for pattern in (*rules.follow, *rules.notices):
        try:
            re.compile(pattern)
        except re.error as error:
            raise InputError(f"{pattern!r} is not a regular expression: {error}.") from None
    for selector in filter(None, (rules.body_css, rules.title_css, rules.date_css)):
        check_selector(selector)
    return rules


def matches(patterns: list[str], url: str) -> bool:
    return any(re.search(pattern, url) for pattern in patterns)
