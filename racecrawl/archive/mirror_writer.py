"""Keeps the latest good copy of each URL as a file."""

from pathlib import Path

from racecrawl.archive.bodies import unwrap
from racecrawl.archive.exchange import Exchange
from racecrawl.archive.files import Damaged, Ledger, write_if_changed
from racecrawl.archive.names import mirror_name

LEDGER = ".racecrawl-mirror"


class MirrorWriter:
    """The ledger keeps what a file cannot: its URL, its type and its time, and redirects and refusals."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._ledger = Ledger(folder, LEDGER)

    def holds(self, url: str) -> bool:
        return (self.folder / mirror_name(url)).is_file()

    def write(self, exchange: Exchange) -> str | None:
        """Returns a word to count it under."""
        url, status = exchange.url, exchange.status
        if exchange.method != "GET":
            return None
        if status != 200:
            if (status in (401, 403) or exchange.header("Location")) and not self.holds(url):
                self._ledger.put(url, status=status, location=exchange.header("Location"))
            return None
        try:
            body = unwrap(exchange.body, exchange.header("Content-Encoding"))
        except Damaged:
            return None  # the crawl cannot read it either, and says so
        if not body.strip():
            return None
        is_changed = write_if_changed(self.folder, mirror_name(url), body)
        if is_changed or self._ledger.get(url).get("status") != 200:
            self._ledger.put(url, status=200, type=exchange.header("Content-Type"), time=exchange.time.timestamp())
        return "written" if is_changed else "unchanged"

    def close(self) -> None:
        """Nothing stays open."""
