"""Copies of an SQLite database, one for each day, of which the last few are kept."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from sqlalchemy.exc import DBAPIError

from racecrawl.items import InputError
from racecrawl.reasons import Reason
from racecrawl.settings import own_defaults
from racecrawl.store.database import Database


@dataclass(frozen=True)
class Backups:
    database: Database
    original: Path
    folder: Path
    kept: int

    def all(self) -> list[Path]:
        """The latest first. Other files in the folder are never touched."""
        name = re.compile(re.escape(self.original.stem) + r"-\d{4}-\d\d-\d\d\.db")
        return sorted((path for path in self.folder.glob("*.db") if name.fullmatch(path.name)), reverse=True)

    def make(self, day: date) -> Path:
        """Of one moment, even while a crawl writes. Older copies go only once this one is whole."""
        path = self.folder / f"{self.original.stem}-{day}.db"
        draft = self.folder / f"{self.original.stem}.unfinished"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                self._write(draft)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
            for old in [each for each in self.all() if each != path][self.kept - 1 :]:
                old.unlink()
        except (OSError, DBAPIError) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error.strerror or error
            raise InputError(Reason("backup/failed", folder=self.folder, error=cause)) from None
        return path

    def _write(self, draft: Path) -> None:
        draft.unlink(missing_ok=True)
        # A full disk would stop the database itself.
        if shutil.disk_usage(self.folder).free < 2 * self.original.stat().st_size:
            raise InputError(Reason("backup/no room", folder=self.folder))
        draft.touch(0o600)  # it holds passwords
        with self.database.engine.connect() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(draft),))


def backups_of(database: Database, settings: Mapping[Any, Any]) -> Backups | None:
    """None for MySQL, or if none are wanted."""
    kept = str(settings.get("RACECRAWL_BACKUPS", own_defaults["RACECRAWL_BACKUPS"])).strip()
    if not (kept.isdecimal() and len(kept) < 5):
        raise InputError(f"RACECRAWL_BACKUPS={kept} is not a number in digits alone, such as 7.")
    if database.url.drivername != "sqlite" or not int(kept):
        return None
    original = Path(str(database.url.database)).absolute()
    folder = Path(settings.get("RACECRAWL_BACKUP_DIR") or original.parent / "backups").expanduser().absolute()
    return Backups(database, original, folder, int(kept))
