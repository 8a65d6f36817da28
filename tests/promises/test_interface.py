"""What a release offered keeps working. interface.json is the record of 0.1.0."""

import json
from pathlib import Path
from pkgutil import resolve_name

import pytest

from tests.promises.offered import LISTS, parameters

RELEASED = json.loads(Path(__file__).with_name("interface.json").read_text())


def takes_every_call(old, new):
    """Both as `parameters` writes them."""
    if old is None or new is None:
        return True
    before, now = (each.partition("*")[0].replace("=", "").split() for each in (old, new))
    old, new = ({*each.split()} - {"*"} for each in (old, new))
    keeps_names = all(name in new or f"{name}=" in new for name in old)
    return now[: len(before)] == before and keeps_names and all(name.endswith("=") for name in new - old)


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("a b= * c=", True),
        ("a= b= c= d=", True),
        ("a b * c=", False),
        ("b= a * c=", False),
        ("a * b= c=", False),
        ("a b=", False),
        ("a b= * c= d", False),
    ],
)
def test_which_changes_of_parameters_break_a_call(new, expected):
    assert takes_every_call("a b= * c=", new) is expected


def _breaks(module, offered):
    for name, old in offered.items():
        try:
            new = parameters(resolve_name(f"{module}:{name}"))
        except (ImportError, AttributeError):
            yield f"{module}:{name} is gone"
        else:
            if not takes_every_call(old, new):
                yield f"{module}:{name} took ({old}), and now takes ({new})"


def test_functions_and_classes_import_and_take_their_arguments():
    assert [each for module in sorted(RELEASED.keys() - LISTS) for each in _breaks(module, RELEASED[module])] == []


@pytest.mark.parametrize("kind", LISTS)
def test_nothing_is_withdrawn(kind):
    assert set(RELEASED[kind]) - set(LISTS[kind]()) == set()


def test_components_load_by_their_released_paths():
    for line in RELEASED["components"]:
        assert isinstance(resolve_name(":".join(line.split()[1].rsplit(".", 1))), type), line
