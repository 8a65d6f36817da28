"""How far the first run's steps have come. It is kept in the database, so they can be left and resumed."""

from sqlalchemy import Connection

from racecrawl.store.values import delete_value, get_value, set_value

STEPS = ("name", "sources", "time", "crawl")

_SAVED = "first run"


def current_step(connection: Connection) -> str | None:
    """None where they were finished, or never begun."""
    step: str | None = get_value(connection, _SAVED)
    return step


def go_to(connection: Connection, step: str) -> None:
    set_value(connection, _SAVED, step)


def finish(connection: Connection) -> None:
    delete_value(connection, _SAVED)
