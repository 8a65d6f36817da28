"""Reads a database URL, and speaks of it without its password."""

from pathlib import Path
from urllib.parse import quote

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from racecrawl.items import InputError

DEFAULT_URL = "sqlite:///data/racecrawl.db"
_EXAMPLES = f"Use {DEFAULT_URL} or mysql://USER:PASSWORD@HOST:3306/DATABASE."


def parse_url(text: str | None) -> URL:
    try:
        url = make_url(_escape_password((text or DEFAULT_URL).strip()))
    except (ArgumentError, ValueError):
        raise InputError(f"RACECRAWL_DATABASE_URL is not a database URL. {_EXAMPLES}") from None
    backend = url.get_backend_name().lower()
    if backend not in ("sqlite", "mysql", "mariadb"):
        raise InputError(f"RACECRAWL_DATABASE_URL must name SQLite, MySQL or MariaDB. {_EXAMPLES}")
    if not url.database or url.database == ":memory:":
        raise InputError(f"RACECRAWL_DATABASE_URL names no database or file. {_EXAMPLES}")
    if backend == "sqlite":
        return url.set(drivername="sqlite", database=str(Path(url.database).expanduser()))
    if url.port is not None and not 0 < url.port < 2**16:
        raise InputError(f"RACECRAWL_DATABASE_URL has a port outside 1 to 65535. {_EXAMPLES}")
    return url.set(drivername="mysql+pymysql").update_query_dict({"charset": "utf8mb4"})


def describe(url: URL) -> str:
    if url.drivername == "sqlite":
        return str(url.database)
    return f"mysql://{url.host or 'localhost'}:{url.port or 3306}/{url.database}"


def _escape_password(text: str) -> str:
    """A password typed with a bare @ would otherwise end up, and be printed, as part of the host."""
    login, at, place = text.rpartition("@")
    return text if text.lower().startswith("sqlite") else login.replace("@", quote("@")) + at + place
