"""The manual's links lead somewhere, and it names every setting and command."""

import re
from pathlib import Path

import pytest

from racecrawl import settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))
    assert [link for link in links if not resolves(link, page)] == []


def test_the_code_names_only_pages_that_exist():
    files = [each for folder in ("racecrawl", "benchmarks") for each in (ROOT / folder).rglob("*")]
    texts = [each.read_text("utf-8") for each in files if each.suffix in {".py", ".toml", ".html", ".po"}]
    links = {link for text in texts for link in re.findall(r"\bdocs/[\w.-]+\.md(?:#[\w-]+)?", text)}
    assert links
    assert [link for link in links if not resolves(link, ROOT / "README.md")] == []


def test_the_reference_has_each_of_our_settings():
    named = set(re.findall(r"`(RACECRAWL_\w+)`", prose(ROOT / "docs/reference.md")))
    assert {name for name in vars(settings) if name.startswith("RACECRAWL_")} - named == set()


def test_every_command_is_named():
    manual = " ".join(page.read_text("utf-8") for page in PAGES)
    commands = [each.stem for each in (ROOT / "racecrawl/commands").glob("[a-z]*.py")]
    assert [name for name in commands if not re.search(rf"(`|racecrawl ){name}\b", manual)] == []
