"""Accounts, for the command line and the web desk alike. Hashing is slow, so it stays outside transactions."""

import re
import secrets
import unicodedata
from functools import cache
from typing import Any

from sqlalchemy import Connection, Row
from werkzeug.security import check_password_hash, generate_password_hash

from racecrawl.items import InputError
from racecrawl.store import users, values
from racecrawl.store.actions import record_action
from racecrawl.store.database import Database
from racecrawl.store.sql import key_of

MIN_PASSWORD = 10
MAX_PASSWORD = 256
MAX_NAME = 64
MAX_LOGINS = 100  # of one user at a time; the oldest ends first

_NAME = re.compile(rf"\w[\w.@+-]{{0,{MAX_NAME - 1}}}")
_SETUP = "setup token"


def plain_name(typed: str) -> str:
    """A phone's capital letter or a full-width keyboard names the same user."""
    return unicodedata.normalize("NFKC", typed[: 4 * MAX_NAME]).strip().lower()


def read_name(typed: str) -> str:
    if not _NAME.fullmatch(name := plain_name(typed)):
        raise InputError(f"A user name is up to {MAX_NAME} letters or digits, and may hold . _ - + or @.")
    return name


def hash_password(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise InputError(f"A password has {MIN_PASSWORD} to {MAX_PASSWORD} characters.")
    return generate_password_hash(unicodedata.normalize("NFKC", password))


@cache
def _decoy_hash() -> str:
    return generate_password_hash(secrets.token_hex())


def authenticate(database: Database, name: str, password: str) -> Row[Any] | None:
    """It takes as long for a name that nobody has."""
    decoy = _decoy_hash()
    if len(password) > MAX_PASSWORD:
        return None
    user = database.read(users.find_user, name=plain_name(name))
    is_right = check_password_hash(user.password_hash if user else decoy, unicodedata.normalize("NFKC", password))
    return user if is_right else None


def begin_login(connection: Connection, user_id: int) -> str:
    """Returns what the browser's cookie must carry."""
    login = secrets.token_hex(16)
    values.set_value(connection, f"logins {user_id}", [*_logins(connection, user_id, lock=True), login][-MAX_LOGINS:])
    return login


def end_login(connection: Connection, user_id: int, login: str) -> None:
    others = [each for each in _logins(connection, user_id, lock=True) if each != login]
    values.set_value(connection, f"logins {user_id}", others)


def logged_in_user(connection: Connection, session_key: str, login: str) -> Row[Any] | None:
    user = users.find_user(connection, session_key=session_key)
    return user if user and login in _logins(connection, user.id) else None


def _logins(connection: Connection, user_id: int, *, lock: bool = False) -> list[str]:
    """The cookies of 0.1.0 name no login. They count as one, so an upgrade logs nobody out."""
    if lock:
        values.first_value(connection, f"logins {user_id}", [""])
    found = values.get_value(connection, f"logins {user_id}", lock=lock)
    return [""] if found is None else list(found)


def named_user(connection: Connection, name: str) -> Row[Any]:
    if not (user := users.find_user(connection, name=read_name(name))):
        raise InputError(f"There is no user {name!r}. See: racecrawl users list")
    return user


def unused_name(connection: Connection, typed: str) -> str:
    if users.find_user(connection, name=(name := read_name(typed))):
        raise InputError(f"There is a user {name!r} already. To set a new password: racecrawl users passwd {name}")
    return name


def add_user(connection: Connection, name: str, password_hash: str, by: str) -> Row[Any]:
    users.insert_user(connection, unused_name(connection, name), password_hash)
    values.delete_value(connection, _SETUP)
    record_action(connection, by, "user added", {"subject": plain_name(name)})
    return named_user(connection, name)


def set_password(connection: Connection, name: str, password_hash: str, by: str) -> Row[Any]:
    """It ends the user's sessions."""
    users.update_password(connection, named_user(connection, name).id, password_hash)
    record_action(connection, by, "password changed", {"subject": plain_name(name)})
    return named_user(connection, name)


def remove_user(connection: Connection, name: str, by: str) -> None:
    users.delete_user(connection, named_user(connection, name).id)
    record_action(connection, by, "user removed", {"subject": plain_name(name)})


def new_setup_token(connection: Connection) -> str | None:
    """Only while there is no user. It replaces any earlier one, and only its hash is kept."""
    if users.find_user(connection):
        return None
    token = secrets.token_urlsafe(24)
    values.set_value(connection, _SETUP, key_of(token))
    return token


def is_setup_token(connection: Connection, token: str, *, lock: bool = False) -> bool:
    return bool(values.get_value(connection, _SETUP, lock=lock) == key_of(token)) and not users.find_user(connection)


def add_first_user(connection: Connection, token: str, name: str, password_hash: str) -> Row[Any] | None:
    """None if the token is wrong or used."""
    if not is_setup_token(connection, token, lock=True):
        return None
    return add_user(connection, name, password_hash, read_name(name))
