"""Reading and writing files that must stay inside one folder."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from racecrawl.scope.urls import identity

MAX_BODY = 64 * 1024 * 1024


class Damaged(Exception):
    """One file or record cannot be read. The rest of the archive can."""


def is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def read_file(path: Path) -> bytes:
    if path.stat().st_size > MAX_BODY:
        raise Damaged(f"it is larger than {MAX_BODY >> 20} MiB")
    return path.read_bytes()


def write_if_changed(folder: Path, name: str, data: bytes) -> bool:
    """A reader sees the old file or the new one, never a part."""
    path = folder / name
    if not is_inside(path.parent, folder):
        raise OSError(f"{path.parent} is a link to a place outside the folder")
    if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(data)
    return True


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """The file is replaced only once the new one is whole."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Ledger:
    """What a folder holds of each URL. With a small file for each, crawls can share it and need no lock."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder = folder
        self._name = name

    def _name_of(self, url: str) -> str:
        key = hashlib.sha256(identity(url).encode()).hexdigest()
        return f"{self._name}/{key[:2]}/{key[2:32]}.json"

    def get(self, url: str) -> dict[str, Any]:
        return self.read(self._folder / self._name_of(url))

    def put(self, url: str, **entry: object) -> None:
        write_if_changed(self._folder, self._name_of(url), json.dumps({"url": url, **entry}).encode())

    def paths(self) -> Iterator[Path]:
        return (path for path in (self._folder / self._name).glob("*/*.json") if is_inside(path, self._folder))

    @staticmethod
    def read(path: Path) -> dict[str, Any]:
        try:
            entry = json.loads(path.read_bytes())
        except (OSError, ValueError):
            return {}
        return entry if isinstance(entry, dict) else {}
