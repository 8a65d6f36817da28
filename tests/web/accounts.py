"""Logging a Flask test client in, through the real form."""

from functools import cache

from werkzeug.security import generate_password_hash

from racecrawl.extract.markup import parse
from racecrawl.operations.users import add_user, hash_password
from racecrawl.store.users import find_user

NAME = "editor"
PASSWORD = "plum rain in june"

_hashed = cache(hash_password)
# The real method is slow by design, and the tests that only need to be logged in are many.
_QUICK_HASH = generate_password_hash(PASSWORD, "pbkdf2:sha256:1")


def make_user(database, name=NAME, password_hash=None):
    if not database.read(find_user, name=name):
        database.write(add_user, name, password_hash or _hashed(PASSWORD), "test")


def csrf_token(client, path="/admin/login"):
    return parse(client.get(path).text).css_first("input[name=csrf_token]").attributes["value"]


def try_login(client, name=NAME, password=PASSWORD, path="/admin/login", **options):
    return client.post(path, data={"name": name, "password": password, "csrf_token": csrf_token(client)}, **options)


def log_in(client, name=NAME):
    """Creates the user if need be. From then on the client sends its CSRF token with every request."""
    make_user(client.application.extensions["racecrawl"].database, name, _QUICK_HASH)
    assert try_login(client, name).status_code == 303
    client.environ_base["HTTP_X_CSRFTOKEN"] = csrf_token(client, "/admin/password")
    return client
