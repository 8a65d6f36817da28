"""The last few pages that each host sent in the place of what was expected, and where it sent them."""

from typing import Any

from sqlalchemy import Connection

from racecrawl.extract.versions.faults import asked_url, copies_that_prove, likeness
from racecrawl.items import Notice
from racecrawl.scope.urls import identity
from racecrawl.store.sql import key_of
from racecrawl.store.values import get_value, set_value

_PAGES = 4
_ADDRESSES = 10


class Sightings:
    """For one transaction."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._hosts: dict[str, list[dict[str, Any]]] = {}

    def note(self, notice: Notice) -> dict[str, Any]:
        """Returns its page's entry: `likeness`, `is_fault`, and the `copies` seen until that was known."""
        url, mark = asked_url(notice), likeness(notice)
        name = f"strays/{key_of(identity(url).partition('/')[0])}"
        if name not in self._hosts:
            self._hosts[name] = get_value(self._connection, name) or []
        known = self._hosts[name]
        entry = next((each for each in known if each["likeness"] == mark), None)
        entry = entry or {"likeness": mark, "is_fault": False, "copies": []}
        known[:] = [entry, *(each for each in known if each is not entry)][:_PAGES]
        if not entry["is_fault"]:
            others = [each for each in entry["copies"] if identity(each["url"]) != identity(url)]
            entry["is_repeat"] = len(others) < len(entry["copies"])
            page = notice.page
            row = {"title": page and page.row_title, "date": page and page.row_date and page.row_date.isoformat()}
            entry["copies"] = [*others, {"url": url, "source": notice.source, **row}][-_ADDRESSES:]
            promised = {each["title"] or each["url"] for each in entry["copies"]}
            entry["is_fault"] = len(promised) >= copies_that_prove(notice)
        return entry

    def save(self) -> None:
        for name, entries in sorted(self._hosts.items()):
            set_value(self._connection, name, entries)


def is_confirmed(connection: Connection, notice: Notice) -> bool:
    """Whether this page has come before at its address, and at no other."""
    sightings = Sightings(connection)
    entry = sightings.note(notice)
    sightings.save()
    return not entry["is_fault"] and entry["is_repeat"] and len(entry["copies"]) == 1
