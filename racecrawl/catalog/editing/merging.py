"""The edits of contests that become one. No database or clock."""

from collections.abc import Iterable, Mapping
from typing import Any

Edits = Mapping[str, Any]

# These mean something only together, so they stay or go with the field that they belong to.
_BELONGS_TO = {"deadline_time": "deadline", "deadline_zone": "deadline", "deadline_basis": "deadline", "html": "text"}


def by_field(edits: Edits) -> dict[str, dict[str, Any]]:
    parts: dict[str, dict[str, Any]] = {}
    for name, value in edits.items():
        parts.setdefault(_BELONGS_TO.get(name, name), {})[name] = value
    return parts


def joined(parts: Iterable[Edits]) -> dict[str, Any]:
    return {name: value for part in parts for name, value in part.items()}


def clashes(edits: Mapping[int, Edits]) -> dict[str, list[int]]:
    """For each field that was edited to different values, the first contest that has each."""
    found: dict[str, dict[int, Edits]] = {}
    for race_id, own in edits.items():
        for name, part in by_field(own).items():
            said = {key: value for key, value in part.items() if value and key != "deadline_basis"}
            if said not in found.setdefault(name, {}).values():
                found[name][race_id] = said
    return {name: list(values) for name, values in found.items() if len(values) > 1}


def merged_edits(edits: Mapping[int, Edits], choices: Mapping[str, int]) -> dict[str, Any]:
    """Each field from the contest that was chosen for it, or else from the first that has edited it."""
    parts: dict[str, Edits] = {}
    for race_id, own in edits.items():
        for name, part in by_field(own).items():
            if name not in parts or choices.get(name) == race_id:
                parts[name] = part
    return joined(parts.values())
