"""The file that `racecrawl train` writes. It holds changes to the shipped weights, so it outlasts an upgrade."""

import json
from dataclasses import dataclass
from pathlib import Path

from racecrawl.extract.model import Model
from racecrawl.items import InputError

MODELS = ("deadline", "kind", "category")


@dataclass
class Trained:
    changes: dict[str, Model]
    seen: list[str]  # digests of the notices that it learnt from, on which it cannot be scored

    def dumps(self) -> str:
        changes = {name: each.columns for name, each in self.changes.items()}
        return json.dumps({"changes": changes, "seen": self.seen}, ensure_ascii=False, sort_keys=True) + "\n"


def read_trained(path: Path) -> Trained:
    try:
        data = json.loads(path.read_bytes())
        changes = {name: Model.checked(data["changes"][name]) for name in MODELS}
        return Trained(changes, list(map(str, data["seen"])))
    except OSError as error:
        raise InputError(f"RACECRAWL_WEIGHTS: {path} cannot be read: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"RACECRAWL_WEIGHTS: {path} is not as `racecrawl train` writes it. Delete it, or name another file."
        ) from None
