"""Rules as they are typed, and which redirects count as a move."""

from dataclasses import fields, make_dataclass

import pytest

from racecrawl.discover.health import redirect_trouble
from racecrawl.items import InputError, Rules
from racecrawl.scope.rules import RULE_NAMES, rules_from
from racecrawl.store.sql import key_of


def test_every_rule_can_be_given():
    assert set(RULE_NAMES) == {field.name for field in fields(Rules)}


def test_rules_keep_the_keys_that_the_first_release_stored_even_with_a_new_field():
    grown = make_dataclass("Rules", [("added", int, 0)], bases=(Rules,))
    given = {"follow": ["/列表_\\d+"], "notices": ["it's"], "json_fields": {"items": "a"}, "render": True}
    given |= {"body_css": ".b", "title_css": "h1", "date_css": ".d", "rows_css": "ul"}
    for kind in (Rules, grown):
        assert key_of(kind(strip=["x"], delay=2, insecure=True).reading) == "9e684931a6aee28f0218f830b437232c"
        assert key_of(kind(**given).reading) == "707319676d46d5043f1200e68d4fe394"


def test_text_becomes_the_right_types():
    typed = {"render": "1", "insecure": "False", "delay": "2.5", "strip": r"\d{1,3}次", "follow": []}
    typed["json_fields"] = "items=data.list, url=/c/{id}?tabs=1,2,title=name"
    places = {"items": "data.list", "url": "/c/{id}?tabs=1,2", "title": "name"}
    assert rules_from(typed) == Rules(render=True, delay=2.5, strip=[r"\d{1,3}次"], json_fields=places)
    assert rules_from({"delay": 0, "render": "是"}) == Rules(delay=0, render=True)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("delay", each) for each in ("-1", "nan", "1e9", "99999", "1,000", "slow")),
        *(("json_fields", each) for each in ("name=title", "url", 7, "keep=phase", "order=newest")),
        *(("post", each) for each in ('{"page": 1', "page", "a=1\nb=2", 7)),
        ("render", "maybe"),
        ("strip", "a{99999999999999999999}"),
        ("rows_css", "ul >>> ["),
        ("follow", "a" * 5000),
    ],
)
def test_a_mistake_names_its_rule(name, value):
    with pytest.raises(InputError, match=f"^{name}: "):
        rules_from({name: value})


@pytest.mark.parametrize(
    ("target", "state"),
    [
        ("https://a.cn/news?id=1", None),
        ("http://www.a.cn/news/?id=1", None),
        ("http://a.cn/news/index.jsp;jsessionid=A1?id=1&lang=zh", None),
        ("http://a.cn/news?id=2", "moved"),
        ("http://a.cn:8080/news?id=1", "moved"),
        ("http://b.cn/news?id=1", "moved"),
        ("http://a.cn/", "moved"),
        ("https://sso.a.cn/login?next=news", "login"),
    ],
)
def test_redirects(target, state):
    trouble = redirect_trouble("http://a.cn/news?id=1", target)
    assert (trouble and trouble.state) == state
