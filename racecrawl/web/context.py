"""What every view works with."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime

from flask import current_app, g

from racecrawl.extract.dates.instants import DEFAULT_ZONE, now_in
from racecrawl.extract.lexicon import Lexicon
from racecrawl.operations.office import SETTINGS, Office, office_of, read_office
from racecrawl.store.database import Database, StoreError


@dataclass
class Site:
    database: Database
    lexicon: Lexicon
    name: str | None = None  # shown in place of the default
    url: str | None = None  # its public address, where a proxy stands before it
    environment: dict[str, str] = field(default_factory=dict)  # settings for the crawls that the desk starts
    zone: str = field(default=DEFAULT_ZONE, kw_only=True)  # of deadlines that name none
    clock: Callable[[str], datetime] = field(default=now_in, kw_only=True)  # the time in a zone

    @property
    def given(self) -> dict[str, str]:
        """The settings that the server was started with. They win over those saved at the desk."""
        own = {"name": self.name, "url": self.url, "zone": None if self.zone == DEFAULT_ZONE else self.zone}
        return {**self.environment, **{SETTINGS[name]: value for name, value in own.items() if value}}


def office() -> Office:
    """Read once in a request."""
    if "office" not in g:
        started: Site = current_app.extensions["racecrawl"]
        try:
            g.office = started.database.read(read_office, started.given)
        except StoreError:  # the page that says so needs a name too
            g.office = office_of(started.given)
    found: Office = g.office
    return found


def site() -> Site:
    """With the name, address and zone that are in force."""
    if "site" not in g:
        g.site = replace(current_app.extensions["racecrawl"], name=office().name, url=office().url, zone=office().zone)
    found: Site = g.site
    return found


def now() -> datetime:
    """In the site's zone. It stands still during a request, so that a page's counts and marks agree."""
    moment: datetime = g.setdefault("now", site().clock(site().zone))
    return moment
