"""Opens the database, creating and migrating it as needed, and runs transactions on it."""

import json
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError, OperationalError, StatementError

from racecrawl.items import InputError
from racecrawl.store import migrations
from racecrawl.store.address import describe, parse_url
from racecrawl.store.locks import Lock

P = ParamSpec("P")
T = TypeVar("T")

_UNKNOWN_DATABASE = 1049
# MySQL's lock timeout, deadlock and duplicate key: another process got there first, and a second try sees its rows.
_CONFLICTS = (1205, 1213, 1062)
# PyMySQL calls these operational, but one value is at fault: it is over max_allowed_packet, or is not valid JSON.
_BAD_VALUES = (1153, 1301, 3140, 4025)
_ATTEMPTS = 8
_BUSY_SECONDS = 60


class StoreError(InputError):
    """The database refused, or cannot be reached."""

    def __init__(self, message: str, *, outage: bool = False) -> None:
        super().__init__(message)
        self.outage = outage


class Database:
    def __init__(self, url: str | URL | None) -> None:
        self.url = url if isinstance(url, URL) else parse_url(url)
        self.name = describe(self.url)
        with self.plain_errors("open"):
            self.engine = _open_engine(self.url)
            self._migrate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.plain_errors("read"), self.engine.connect() as connection:
            yield connection

    def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self.reading() as connection:
            return query(connection, *args, **kwargs)

    def write(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` as one transaction. After a conflict with another process, it is run again."""
        attempt = 1
        with self.plain_errors("write to"):
            while True:
                try:
                    with self._transaction() as connection:
                        return work(connection, *args, **kwargs)
                except DBAPIError as error:
                    if _code(error) not in _CONFLICTS or attempt == _ATTEMPTS:
                        raise
                time.sleep(random.uniform(0, 0.05 * attempt))
                attempt += 1

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            if connection.dialect.name == "sqlite":
                # A transaction that begins by reading cannot wait for the write lock later: it would fail at once.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def _migrate(self) -> None:
        with self.engine.connect() as connection:
            if migrations.is_current(connection):
                return
        with Lock(self.engine, "migration").held(), self._transaction() as connection:
            migrations.upgrade(connection)

    @contextmanager
    def plain_errors(self, action: str) -> Iterator[None]:
        try:
            yield
        except (StatementError, OSError, UnicodeError) as error:
            cause = getattr(error, "orig", error)  # the driver's own words hold no statement, values or password
            reason = cause.args[-1] if isinstance(error, DBAPIError) and cause.args else cause
            raise StoreError(f"Cannot {action} the database {self.name}: {reason}", outage=_is_outage(error)) from None


def _is_outage(error: Exception) -> bool:
    if not isinstance(error, DBAPIError) or _code(error) in _BAD_VALUES:
        return False
    return isinstance(error, OperationalError) or error.connection_invalidated


def _code(error: DBAPIError) -> object:
    return error.orig.args[0] if error.orig and error.orig.args else None


_engine = partial(create_engine, json_serializer=partial(json.dumps, ensure_ascii=False), hide_parameters=True)


def _open_engine(url: URL) -> Engine:
    try:
        return _sqlite_engine(url) if url.drivername == "sqlite" else _mysql_engine(url)
    except (TypeError, ValueError):
        if not (given := ", ".join(name for name in url.query if name != "charset")):
            raise
        raise InputError(f"RACECRAWL_DATABASE_URL has an unknown option, or a wrong value, among: {given}") from None


def _sqlite_engine(url: URL) -> Engine:
    Path(str(url.database)).parent.mkdir(parents=True, exist_ok=True)
    engine = _engine(url, connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None})
    # Many rows in one INSERT. A row at a time, the writer would wait for Python's lock after each.
    engine.dialect.use_insertmanyvalues_wo_returning = True

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.execute("PRAGMA synchronous=NORMAL")
        # Keys are hashes, so every batch changes index pages all over. These are read and copied back less often.
        connection.execute("PRAGMA cache_size=-16000")
        connection.execute("PRAGMA wal_autocheckpoint=8000")

    # In WAL mode the site reads while a crawl writes. Changing the mode does not wait its turn, hence the lock.
    with engine.connect() as connection:
        if connection.exec_driver_sql("PRAGMA journal_mode").scalar() != "wal":
            with Lock(engine, "migration").held():
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
    return engine


def _mysql_engine(url: URL) -> Engine:
    options: dict[str, Any] = {
        "connect_timeout": 10,
        "read_timeout": 10 * _BUSY_SECONDS,
        "write_timeout": _BUSY_SECONDS,
    }
    if url.password:
        options["password"] = url.password.encode()  # PyMySQL would encode text as Latin-1
    engine = _engine(url, connect_args=options, isolation_level="READ COMMITTED", pool_pre_ping=True)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        # MySQL sorts JSON with its row, and needs room for 15 rows. It takes only what it uses. MariaDB skips this.
        connection.query("/*!80012 SET SESSION sort_buffer_size = 268435456 */")

    try:
        engine.connect().close()
    except OperationalError as error:
        if _code(error) != _UNKNOWN_DATABASE:
            raise
        server = _engine(url.set(database=""), connect_args=options)
        name = server.dialect.identifier_preparer.quote_identifier(str(url.database))
        with server.begin() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE IF NOT EXISTS {name} CHARACTER SET utf8mb4")
        server.dispose()
    return engine
