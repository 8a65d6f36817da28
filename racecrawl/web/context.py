"""What every view works with."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from flask import current_app, g

from racecrawl.extract.dates.instants import DEFAULT_ZONE, now_in
from racecrawl.extract.lexicon import Lexicon
from racecrawl.store.database import Database


@dataclass
class Site:
    database: Database
    lexicon: Lexicon
    name: str | None = None  # shown in place of the default
    url: str | None = None  # its public address, where a proxy stands before it
    environment: dict[str, str] = field(default_factory=dict)  # settings for the crawls that the desk starts
    zone: str = field(default=DEFAULT_ZONE, kw_only=True)  # of deadlines that name none
    clock: Callable[[str], datetime] = field(default=now_in, kw_only=True)  # the time in a zone


def site() -> Site:
    found: Site = current_app.extensions["racecrawl"]
    return found


def now() -> datetime:
    """In the site's zone. It stands still during a request, so that a page's counts and marks agree."""
    moment: datetime = g.setdefault("now", site().clock(site().zone))
    return moment
