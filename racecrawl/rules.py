"""Checks a site's rules where they are given, so that a typing mistake does not surface mid-crawl."""

import re
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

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


def rules_from(values: Mapping[str, Any]) -> Rules:
    """From a spider's attributes, which `-a` gives as text."""
    rules = Rules()
    for field in fields(Rules):
        if value := values.get(field.name):
            is_one_pattern = isinstance(value, str) and isinstance(getattr(rules, field.name), list)
            setattr(rules, field.name, [value] if is_one_pattern else value)
    return check_rules(rules)


def rules_for(spider: object, source: str | None) -> Rules:
    """A plain Scrapy spider has none."""
    rules_of = getattr(spider, "rules_of", None)
    return rules_of(source) if rules_of else Rules()


def matches(patterns: list[str], url: str) -> bool:
    return any(re.search(pattern, url) for pattern in patterns)
