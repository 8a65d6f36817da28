"""What every view works with."""

from dataclasses import dataclass, field

from flask import current_app

from racecrawl.extract.dates.instants import DEFAULT_ZONE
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


def site() -> Site:
    found: Site = current_app.extensions["racecrawl"]
    return found
