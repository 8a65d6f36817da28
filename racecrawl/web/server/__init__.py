"""The site on a socket, served by Waitress, with its timer."""

import json
import logging
import os
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from waitress import create_server

from racecrawl.catalog.series.listing import PUBLIC, histories
from racecrawl.items import InputError
from racecrawl.memory import collect_less
from racecrawl.operations.office import clean_url
from racecrawl.store.browse import LIVE
from racecrawl.store.database import Database
from racecrawl.store.words import current_copy
from racecrawl.web import create_app, desk
from racecrawl.web.context import Site
from racecrawl.web.server.morning import Spiders, timer_of
from racecrawl.web.server.opening import open_browser, open_browser_aside, port_lock

_THREADS = 8


def serve(
    site: Site, listener: socket.socket, say: Callable[[str], None], *, opens: bool = False, spiders: Spiders = dict
) -> None:
    """Until Ctrl+C."""
    host, port = listener.getsockname()[:2]
    (lock := port_lock(site.database, port)).acquire()
    app = create_app(site)
    site.database.read(current_copy)  # so that the first search does not wait for them
    for statuses in (PUBLIC, LIVE):  # nor the first list of series
        site.database.read(histories, statuses)
    collect_less()
    options = {"max_request_body_size": 2 * desk.MAX_REQUEST_BYTES, **(_behind_proxy(site.url) if site.url else {})}
    server = create_server(app, sockets=[listener], threads=_THREADS, ident=None, **options)
    address = _address(host, port)
    link = desk.setup_link(app, site.url or address)
    say(f"Serving on {address}")
    if link:
        say(f"Create the administrator, once, at {link}")
    say(f"The review desk is at {site.url or address}/admin. Ctrl+C stops the server.")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever one request waits
    if opens:
        open_browser_aside(link or f"{site.url or address}/admin")
    with timer_of(app, spiders).ticking():
        server.run()
    lock.discard()


def reopen(database: Database, url: str | None, host: str, port: int, say: Callable[[str], None]) -> None:
    """Opens the desk of a server that is running already."""
    base = url or _address(host, port)
    link = desk.new_setup_link(database, base) or f"{base}/admin"
    say(f"Already serving. Opening {link}")
    open_browser(link)


def _address(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def listen(host: str, port: int, *spare_ports: int) -> socket.socket:
    for each in (port, *spare_ports)[:-1]:
        with suppress(InputError):
            return listen(host, each)
    port = (port, *spare_ports)[-1]
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None) or 0
        # Windows numbers its socket errors in a way that os.strerror does not know.
        reason = str(error.args[-1]).partition(" (while")[0].rstrip(".。") if code > 0 else "No such host"
        raise InputError(f"Cannot listen on {host}, port {port}: {reason}. Choose another --port or --host.") from None


def public_url(text: str | None) -> str | None:
    try:
        return clean_url(text or "")
    except InputError:
        raise InputError(
            "RACECRAWL_SITE_URL must be an address with no path, such as https://contests.example.edu."
        ) from None


def _behind_proxy(url: str) -> dict[str, Any]:
    """Waitress takes the visitor's address from one proxy on this machine."""
    return {
        "trusted_proxy": "127.0.0.1",
        "trusted_proxy_count": 1,
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto", "x-forwarded-host"},
        "url_scheme": urlsplit(url).scheme,
    }


def environment(settings: Mapping[Any, Any], database: Database) -> dict[str, str]:
    """Our settings as they are in force here, for the crawls that the desk starts."""
    values = {name: value for name, value in settings.items() if str(name).startswith("RACECRAWL_")}
    if database.url.drivername == "sqlite":
        path = os.path.abspath(str(database.url.database))  # noqa: PTH100
        values["RACECRAWL_DATABASE_URL"] = database.url.set(database=path).render_as_string()
    return {name: _as_text(value) for name, value in values.items() if value is not None}


def _as_text(value: object) -> str:
    """As Scrapy's getlist, getdict and getbool read it back."""
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return json.dumps(value) if isinstance(value, dict) else str(value)
