"""Opens the desk in the user's browser, and finds a server that is running already."""

import os
import platform
import sys
import threading
import webbrowser
from collections.abc import Iterable

from racecrawl.store.database import Database
from racecrawl.store.locks import Lock


def open_browser(url: str) -> None:
    """Not without a display, where Python would give the terminal to a text browser."""
    if sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        webbrowser.open(url)


def open_browser_aside(url: str) -> None:
    """Some browsers return only when they are closed."""
    threading.Thread(target=open_browser, args=(url,), daemon=True).start()


def port_lock(database: Database, port: int) -> Lock:
    """Held by the server of this database that listens on that port of this machine."""
    return Lock(database.engine, f"serve-{platform.node()}-{port}")


def running_port(database: Database, ports: Iterable[int]) -> int | None:
    with database.reading() as connection:
        return next((port for port in ports if port_lock(database, port).is_taken(connection)), None)
