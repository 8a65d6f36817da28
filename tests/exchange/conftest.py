from datetime import date

import pytest

from racecrawl.catalog.ingest import ingest
from racecrawl.exchange.contest_files import SheetImport
from racecrawl.exchange.contest_rows import RowReader
from racecrawl.exchange.export import contest_records
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.store.browse import Filters
from tests.exchange import stand_ins


class Portal:
    """A database, and the messages of the imports into it."""

    def __init__(self, database, folder):
        self.database, self.folder = database, folder
        self.warnings, self.refusals = [], []

    def load(self, content, name="contests.csv", encoding="utf-8", order=None):
        path = self.folder / name
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        rows = RowReader(load_lexicon(), order, self.warnings.append, self.refusals.append).read(path)
        return SheetImport(self.database, path.parent, load_lexicon(), "new", self.warnings.append).run(rows)["added"]

    def crawl(self, *notices):
        self.database.write(ingest, list(notices))

    def contests(self, *names):
        with self.database.reading() as connection:
            return [tuple(each[name] for name in names) for each in contest_records(connection, Filters(date.today()))]


@pytest.fixture
def portal(new_database, database_url, tmp_path):
    with new_database(database_url) as database:
        yield Portal(database, tmp_path)


@pytest.fixture
def local_portal(new_database, racecrawl):
    """The one that the `racecrawl` fixture uses."""
    with new_database(racecrawl.database_url) as database:
        yield Portal(database, racecrawl.folder)


@pytest.fixture
def servers(monkeypatch):
    with stand_ins.running(monkeypatch) as started:
        yield started
