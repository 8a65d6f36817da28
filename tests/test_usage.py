"""The command line calls itself by its own name."""

import re

import pytest


@pytest.mark.parametrize(
    ("arguments", "code", "expected"),
    [
        ("-h", 0, "  racecrawl <command> [options] [args]"),
        ("nonsense", 2, 'Use "racecrawl" to see available commands'),
        ("import -h", 0, "racecrawl import [options] PATH..."),
        ("import", 2, "racecrawl: error: name a folder or a file"),
        ("export --format x", 2, "racecrawl export [options]"),
        ("settings -h", 0, "racecrawl settings [options]"),
    ],
)
def test_usage_and_errors(racecrawl, arguments, code, expected):
    result = racecrawl(*arguments.split())
    printed = result.stdout + result.stderr
    assert (result.returncode, expected in printed) == (code, True), printed
    assert not re.search(r"\bscrapy\b|__main__", printed)
