import argparse
import json
import logging
import os
import socket
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand
from racecrawl.items import InputError

if TYPE_CHECKING:
    from racecrawl.store.database import Database

_THREADS = 8


def _port(text: str) -> int:
    if not (text.isdecimal() and len(text) < 6 and int(text) < 2**16):
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535")
    return int(text)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None) or 0
        reason = os.strerror(code) if code > 0 else "No such host"
        raise InputError(f"Cannot listen on {host}, port {port}: {reason}. Choose another --port or --host.") from None


def _public_url(text: str | None) -> str | None:
    from racecrawl.scope.urls import is_http, origin_of, resolve

    if not text:
        return None
    url = resolve(text.strip(), text.strip())
    if not url or not is_http(url) or url != f"{origin_of(url)}/":
        raise InputError("RACECRAWL_SITE_URL must be an address with no path, such as https://contests.example.edu.")
    return url.rstrip("/")


def _behind_proxy(url: str) -> dict[str, Any]:
    """Waitress takes the visitor's address from one proxy on this machine."""
    return {
        "trusted_proxy": "127.0.0.1",
        "trusted_proxy_count": 1,
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto", "x-forwarded-host"},
        "url_scheme": urlsplit(url).scheme,
    }


class Command(PlainCommand):
    def short_desc(self) -> str:
        return "Serve the public site, and the review desk at /admin"

    def syntax(self) -> str:
        return "[--port N] [--host H]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--port", type=_port, default=8000, metavar="N", help="default 8000; 0 picks a free one")
        parser.add_argument("--host", default="127.0.0.1", metavar="H", help="default 127.0.0.1: this machine only")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from waitress import create_server

        from racecrawl.extract.lexicon import load_lexicon
        from racecrawl.store.words import current_copy
        from racecrawl.web import create_app, desk
        from racecrawl.web.context import Site

        if args:
            raise UsageError(f"unknown argument: {args[0]}")
        url = _public_url(self.settings["RACECRAWL_SITE_URL"])
        lexicon = load_lexicon(self.settings["RACECRAWL_WORDS_DIR"])
        with _listen(opts.host.strip("[]"), opts.port) as listener, self.database() as database:
            name = self.settings["RACECRAWL_SITE_NAME"]
            app = create_app(Site(database, lexicon, name, url, self._environment(database)))
            database.read(current_copy)  # so that the first search does not wait for them
            options = _behind_proxy(url) if url else {}
            server = create_server(
                app,
                sockets=[listener],
                threads=_THREADS,
                max_request_body_size=2 * desk.MAX_REQUEST_BYTES,
                ident=None,
                **options,
            )
            host, port = listener.getsockname()[:2]
            host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
            address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
            link = desk.setup_link(app, url or address)
            print(f"Serving on {address}")
            if link:
                print(f"Create the administrator, once, at {link}")
            print(f"The review desk is at {url or address}/admin. Ctrl+C stops the server.", flush=True)
            logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever one request waits
            server.run()

    def _environment(self, database: "Database") -> dict[str, str]:
        """Our settings as they are in force here, for the crawls that the desk starts."""
        values = {name: value for name, value in self.settings.items() if str(name).startswith("RACECRAWL_")}
        if database.url.drivername == "sqlite":
            path = os.path.abspath(str(database.url.database))  # noqa: PTH100
            values["RACECRAWL_DATABASE_URL"] = database.url.set(database=path).render_as_string()
        return {str(name): _as_text(value) for name, value in values.items() if value is not None}


def _as_text(value: object) -> str:
    """As Scrapy's getlist, getdict and getbool read it back."""
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return json.dumps(value) if isinstance(value, dict) else str(value)
