"""Locks between processes that free themselves when their holder dies."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection, Engine, func, select

from racecrawl.store.sql import key_of

_SILENCE_SECONDS = 120


class Lock:
    """A lock file beside an SQLite database, or a named lock on a MySQL connection of its own."""

    def __init__(self, engine: Engine, name: str) -> None:
        self._engine = engine
        self._path = Path(f"{engine.url.database}-locks", name)
        self._key = key_of(f"{engine.url.database} {name}")  # MySQL's names are short, and shared by all databases
        self._file: FileLock | None = None
        self._connection: Connection | None = None

    def acquire(self) -> bool:
        """Take the lock if it is free."""
        if self._engine.dialect.name == "sqlite":
            self._path.parent.mkdir(exist_ok=True)
            self._file = FileLock(self._path, thread_local=False)
            try:
                self._file.acquire(blocking=False)
            except Timeout:
                return False
            return True
        self._connection = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        if self._connection.scalar(select(func.get_lock(self._key, 0))):
            return True
        self.release()
        return False

    def keep_alive(self) -> None:
        """From now on, MySQL frees the lock if this is not called again in time: a dead machine closes nothing."""
        if self._connection:
            self._connection.exec_driver_sql(f"SET SESSION wait_timeout = {_SILENCE_SECONDS}")

    def is_taken(self, connection: Connection) -> bool:
        if connection.dialect.name != "sqlite":
            return connection.scalar(select(func.is_used_lock(self._key))) is not None
        is_free = not self._path.exists() or self.acquire()
        self.release()
        return not is_free

    def discard(self) -> None:
        """For a name that is never used again."""
        self.release()
        if self._engine.dialect.name == "sqlite":
            with suppress(OSError):
                self._path.unlink()

    def release(self) -> None:
        if self._file:
            self._file.release()
        if self._connection:
            self._connection.invalidate()  # really closes it, where the pool would keep it and its lock
            self._connection.close()
        self._file = self._connection = None

    def wait(self) -> None:
        while not self.acquire():
            time.sleep(0.05)

    @contextmanager
    def held(self) -> Iterator[None]:
        self.wait()
        try:
            yield
        finally:
            self.release()
