"""Replays every page under tests/fixtures through its spider, with one test for each field."""

from functools import cache
from pathlib import Path

import pytest
from scrapy.settings import Settings
from scrapy.spiderloader import get_spider_loader

from racecrawl.dryruns.fixtures import Fixture, page_path, replay

FOLDER = Path(__file__).parent / "fixtures"
SETTINGS = Settings()
SETTINGS.setmodule("racecrawl.settings", priority="project")


def by_field(output):
    fields = {"requests": output["requests"], "item_count": len(output["items"])}
    if "bodies" in output:
        fields["bodies"] = output["bodies"]
    for number, item in enumerate(output["items"]):
        fields |= {f"{number}.{name}": value for name, value in item.items()}
    return fields


@cache
def replayed(path):
    return by_field(replay(Fixture.load(path), page_path(path).read_bytes(), SETTINGS))


@pytest.mark.parametrize(
    ("path", "field", "expected"),
    [
        pytest.param(path, field, expected, id=f"{path.parent.name}/{path.stem}/{field}")
        for path in sorted(FOLDER.glob("*/*.json"))
        for field, expected in by_field(Fixture.load(path).expected).items()
    ],
)
def test_saved_page(path, field, expected):
    assert replayed(path)[field] == expected


def test_every_spider_for_one_site_has_a_fixture():
    loader = get_spider_loader(SETTINGS)
    for_one_site = {name for name in loader.list() if getattr(loader.load(name), "start_urls", None)}
    assert for_one_site <= {path.parent.name for path in FOLDER.glob("*/*.json")}
