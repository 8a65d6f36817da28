"""The people who may use the desk."""

from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, Row, select

from racecrawl.store.sql import update_by_id, utc_now
from racecrawl.store.tables import users


def find_user(connection: Connection, /, **wanted: object) -> Row[Any] | None:
    """The first with the given values in its columns."""
    return connection.execute(select(users).filter_by(**wanted).limit(1)).first()


def user_names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(users.c.name).order_by(users.c.id)))


def insert_user(connection: Connection, name: str, password_hash: str) -> None:
    values = {"name": name, "password_hash": password_hash, "session_key": uuid4().hex, "created_at": utc_now()}
    connection.execute(users.insert(), values)


def update_password(connection: Connection, user_id: int, password_hash: str) -> None:
    update_by_id(connection, users, {user_id: {"password_hash": password_hash, "session_key": uuid4().hex}})


def delete_user(connection: Connection, user_id: int) -> None:
    connection.execute(users.delete().where(users.c.id == user_id))
