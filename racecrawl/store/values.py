"""The few named values that must outlast a process."""

from typing import Any

from sqlalchemy import Connection, select

from racecrawl.store.sql import upsert
from racecrawl.store.tables import keepsakes


def get_value(connection: Connection, name: str, *, lock: bool = False) -> Any:
    """None if there is none."""
    query = select(keepsakes.c.value).where(keepsakes.c.name == name)
    return connection.scalar(query.with_for_update() if lock else query)


def set_value(connection: Connection, name: str, value: Any) -> None:
    upsert(connection, keepsakes, [{"name": name, "value": value}], ["name"], ["value"])


def first_value(connection: Connection, name: str, value: Any) -> Any:
    """The one that is kept already, or else this one."""
    upsert(connection, keepsakes, [{"name": name, "value": value}], ["name"])
    return get_value(connection, name)


def delete_value(connection: Connection, name: str) -> None:
    connection.execute(keepsakes.delete().where(keepsakes.c.name == name))
