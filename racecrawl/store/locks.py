"""Locks between processes that free themselves when their holder dies."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection, Engine, func, select

from racecrawl.store.sql import key_of


class Lock:
    """A lock file beside an SQLite database, or a named lock on a MySQL connection of its own."""

    def __init__(self, engine: Engine, name: str) -> None:
        self._engine = engine
        self._name = name
        self._file: FileLock | None = None
        self._connection: Connection | None = None

    def acquire(self) -> bool:
        """Take the lock if it is free."""
        if self._engine.dialect.name == "sqlite":
            folder = Path(f"{self._engine.url.database}-locks")
            folder.mkdir(exist_ok=True)
            self._file = FileLock(folder / self._name, thread_local=False)
            try:
                self._file.acquire(blocking=False)
            except Timeout:
                return False
            return True
        self._connection = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        # MySQL's lock names are shared by all databases of a server, and short.
        if self._connection.scalar(select(func.get_lock(key_of(f"{self._engine.url.database} {self._name}"), 0))):
            return True
        self.release()
        return False

    def release(self) -> None:
        if self._file:
            self._file.release()
        if self._connection:
            self._connection.invalidate()  # really closes it, where the pool would keep it and its lock
            self._connection.close()
        self._file = self._connection = None

    @contextmanager
    def held(self) -> Iterator[None]:
        while not self.acquire():
            time.sleep(0.05)
        try:
            yield
        finally:
            self.release()
